"""Wrapper methods: an optimiser picks features and parameters by cross-validating a classifier."""
