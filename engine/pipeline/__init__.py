"""The one path from samples to answers: a `Pipeline` is fitted, and the `Model` that comes of it predicts."""
