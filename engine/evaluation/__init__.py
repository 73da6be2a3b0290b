"""Nested validation, intervals, the permutation test and the learning curve."""
