"""Words, topics and copied stories."""
