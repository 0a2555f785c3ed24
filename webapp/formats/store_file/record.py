"""One entry, as both kinds of file have it."""

import msgspec


class Record(msgspec.Struct, rename="camel", kw_only=True, forbid_unknown_fields=True, gc=False):
    scope: str
    workflow: str | None = None  # an ID
    workflow_name: str | None = None  # finds the workflow where it has another ID
    instance: str | None = None
    collection: str | None = None
    key: str | int
    value: msgspec.Raw  # JSON
    last_modified: str | None = None
    expires: str | None = None
