"""The database, saved analyses and model files."""
