"""The files that Scrubjay reads and writes: workflows, ServFlow configurations, store exports and backups."""
