"""From a recording to rows: the montage, windows, their quality, and the feature sets."""
