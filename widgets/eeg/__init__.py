"""The EEG viewer, and the views of EEG runs and verdicts."""
