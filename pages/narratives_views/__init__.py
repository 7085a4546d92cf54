"""The views that only the Narratives page uses."""
