"""The default method: an ensemble of short searches and plain models."""
