"""The views that only the Compare page uses."""
