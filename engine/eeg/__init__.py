"""EEG: readers, features, seizure scanning, alpha typing and simulators."""
