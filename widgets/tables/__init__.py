"""The views of wide tables, and the dialog that corrects how one is read."""
