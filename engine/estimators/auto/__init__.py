"""The default method: a committee of short searches and plain models."""
