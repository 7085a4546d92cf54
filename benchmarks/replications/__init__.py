"""The papers' experiments, rerun on public files."""
