"""Which clusters and claims are suspicious, and why."""
