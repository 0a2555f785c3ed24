"""Scrubjay: workflows that remember between runs."""
