"""The frozen `Analysis`: the one place that wires the parts above it and remembers results."""
