"""HTTP, for every node that speaks it. Only `client`, `connections` and `trust` are slow to import."""
