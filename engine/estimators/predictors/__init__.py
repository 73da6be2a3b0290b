"""Fitted models as plain arrays. Nothing here imports scikit-learn, so it cannot change a verdict."""
