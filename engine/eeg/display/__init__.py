"""What the EEG viewer draws, as arrays. Nothing here changes what is analysed."""
