"""The one store: entries, scopes, expiry, limits, claims and history."""
