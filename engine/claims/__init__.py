"""Reading a claims file, and knowing what is in it."""
