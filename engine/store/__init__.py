"""The project file, the model file, exports and reports."""
