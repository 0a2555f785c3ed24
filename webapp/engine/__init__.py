"""Saved workflows, what a node is, and the runner with its journal. It knows no node by name."""
