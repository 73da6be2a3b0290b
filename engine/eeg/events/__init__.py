"""Timed events: reading their files, what their labels mean, and writing them as BIDS."""
