"""Scikit-learn-style estimators, one method per file."""
