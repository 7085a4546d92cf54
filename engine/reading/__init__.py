"""From bytes to cells to typed columns. It knows nothing of fraud."""
