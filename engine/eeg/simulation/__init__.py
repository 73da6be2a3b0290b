"""Simulated EEG for demonstrations and tests."""
