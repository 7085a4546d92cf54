"""The views that only the Review page uses."""
