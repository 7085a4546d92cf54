"""The views that only the Classifiers page uses."""
