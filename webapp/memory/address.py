"""Where an entry lives: scope → collection → key."""

from typing import Any, NamedTuple

from webapp.database import processes
from webapp.errors import Refusal
from webapp.values import as_text, is_blank, quoted

SCOPES = {
    "run": "This run",
    "session": "Until Scrubjay quits",
    "workflow": "This workflow only",
    "persist": "This instance",
    "shared": "Shared with all workflows",
}
# The app's own state is kept as entries too, so that claims, dry runs and undo cover it. No node offers these scopes.
INSTANCE_VARIABLES = "instance-variables"
TRIGGER_STATE = "trigger-state"

DEFAULT_INSTANCE = "default"
DEFAULT_COLLECTION = "default"
MAX_KEY = 2_048
MAX_COLLECTION = 100


class Address(NamedTuple):
    """A collection's place. Its first three fields are its owner, to whom the limits apply."""

    scope: str
    holder: str  # the workflow or session, for scopes that have one
    instance: str
    collection: str


def locate(scope: str, collection: str, *, workflow: str = "", instance: str = DEFAULT_INSTANCE) -> Address:
    """The collection that this workflow, on this instance, means by a scope and a name."""
    if not 0 < len(collection) <= MAX_COLLECTION:
        raise Refusal(f"A collection's name needs 1 to {MAX_COLLECTION} characters, and this has {len(collection):,}.")
    if scope in ("workflow", TRIGGER_STATE):
        return Address(scope, workflow, instance, collection)
    if scope == "session":
        return Address(scope, processes.session(), instance, collection)
    return Address(scope, "", "" if scope == "shared" else instance, collection)


def as_key(value: Any) -> str:
    if is_blank(value):
        raise Refusal(f"A key cannot be {'empty' if value == '' else quoted(value)}.")
    key = as_text(value)
    if len(key) > MAX_KEY:
        raise Refusal(f"The key has {len(key):,} characters, and the limit is {MAX_KEY:,}.")
    return key
