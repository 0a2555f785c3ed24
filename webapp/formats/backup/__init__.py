"""A backup is a copy of the database, made and put back while Scrubjay runs. Secrets and the token are not in it."""

from webapp.formats.backup.restoring import inspect_backup, restore_backup
from webapp.formats.backup.writing import suggested_name, write_backup

__all__ = ["inspect_backup", "restore_backup", "suggested_name", "write_backup"]
