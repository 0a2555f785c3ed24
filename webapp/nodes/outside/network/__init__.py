"""HTTP, for every node that speaks it. Only `client` and `connections` are slow to import."""
