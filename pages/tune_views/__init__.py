"""The views that only the Tune page uses."""
