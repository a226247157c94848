"""Rule learners as scikit-learn estimators."""
