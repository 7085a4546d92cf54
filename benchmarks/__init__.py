"""Speed as same-run ratios to the fastest peers. See docs/performance.md."""
