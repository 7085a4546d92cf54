"""What pages share: session state, background jobs, controls, charts and safe text."""
