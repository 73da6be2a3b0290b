"""The command line and the main window."""
