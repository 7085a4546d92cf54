"""The views that only the Hotspots page uses."""
