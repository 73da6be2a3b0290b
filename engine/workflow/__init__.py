"""Load, train, compare and classify: all that the window and the command line call."""
