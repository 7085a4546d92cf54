"""The commands, each as thin as a page."""
