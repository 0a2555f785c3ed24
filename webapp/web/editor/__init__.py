"""The editor. Each action answers with the parts of the page that it changed."""

from webapp.web.editor import actions, dialogs
from webapp.web.editor.view import blueprint

__all__ = ["actions", "blueprint", "dialogs"]
