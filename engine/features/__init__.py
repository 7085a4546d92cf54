"""From columns to ranked, encoded features."""
