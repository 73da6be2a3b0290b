"""Watching a search, live or afterwards, from its real history."""
