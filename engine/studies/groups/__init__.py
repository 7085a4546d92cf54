"""The BPW paper's experiment on groups of claims."""
