"""What training and classifying return: runs, models and verdicts."""
