"""The SVM learners, as scikit-learn estimators."""
