"""State, jobs, charts, lists and controls that several pages use."""
