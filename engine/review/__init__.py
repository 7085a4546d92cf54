"""The analyst's week: fit a model, test it on the past, score new claims, work the queue."""
