"""The views that only the Clusters page uses."""
