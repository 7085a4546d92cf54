"""The queue, the analyst's decisions, and learning from them."""
