"""Cross-validation, the tests that question its result, and the records of runs."""
