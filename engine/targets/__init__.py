"""What a model can predict: classes, a quantity, the components of a mixture, or timed events."""
