"""Clustering methods on the same folds."""
