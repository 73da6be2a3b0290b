"""Estimators that predict a quantity, each with a prediction interval."""
