"""Settings → Preferences → Data store."""

from webapp.web.store import entries, transfer
from webapp.web.store.overview import blueprint

__all__ = ["blueprint", "entries", "transfer"]
