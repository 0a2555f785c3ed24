"""Turns a ServFlow configuration into an ordinary workflow, all of it or nothing."""
