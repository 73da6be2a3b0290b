"""Views that show what they are given and emit signals. They start no work and read no files."""
