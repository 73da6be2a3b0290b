"""Samples, data sets, labels, grouped folds, and the one reader of text tables and sheets."""
