"""scikit-learn estimators and the fast SVM scorer."""
