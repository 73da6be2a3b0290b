"""Vector network analysers: readers, scans, features and a simulated head phantom."""
