"""Which β, partition and k do best on held-out claims."""
