"""Network-analyser sweeps: readers, scans, features and a head phantom."""
