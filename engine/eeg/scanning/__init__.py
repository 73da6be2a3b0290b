"""Scanning long recordings for events, and scoring a scan against the true ones."""
