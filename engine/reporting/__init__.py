"""Every sentence, table and report. Results are data, and are put into words only here."""
