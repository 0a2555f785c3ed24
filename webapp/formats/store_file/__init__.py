"""Entries as a file, JSON or CSV, exact there and back."""

from webapp.formats.store_file.exporting import FORMATS, export_entries
from webapp.formats.store_file.importing import ImportPreview, import_entries, preview_import

__all__ = ["FORMATS", "ImportPreview", "export_entries", "import_entries", "preview_import"]
