"""Readable rules for what a mixture holds, evolved by genetic programming, and scanning with them."""
