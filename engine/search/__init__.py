"""Optimisers: they are asked for candidates and told their scores, and know nothing of SVMs."""
