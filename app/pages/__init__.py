"""The start page, and the four steps."""
