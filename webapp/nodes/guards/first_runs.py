"""Whether a run is Remove Duplicates' first. The marks lie among its keys, so clearing those starts it afresh."""

from collections.abc import Iterable

from webapp.memory.collection import Collection

_MARK = "(first run)"
_GROUP_MARK = f"{_MARK} "


def among(collection: Collection, groups: Iterable[str], run: int) -> set[str]:
    """The groups whose first run this is, also on its later pages or Sub Flow calls. With no groups, "" is the one."""
    marks = {group: _GROUP_MARK + group if group else _MARK for group in groups}
    found = {group: collection.get(mark) for group, mark in marks.items()}
    first = {group for group, entry in found.items() if entry and entry.run == run and entry.value}
    if unmarked := [group for group, entry in found.items() if entry is None]:
        # A guard that has already run, on nothing or with other settings, must not swallow what is new since.
        is_first = _is_unused(collection) or ("" not in marks and _has_groups(collection))
        for group in unmarked:
            collection.set(marks[group], is_first)
        first.update(unmarked if is_first else ())
    return first


def note_empty(collection: Collection) -> None:
    if _is_unused(collection):
        collection.set(_MARK, True)


def _is_unused(collection: Collection) -> bool:
    return collection.count() == 0 and not collection.claimed_keys()


def _has_groups(collection: Collection) -> bool:
    following = next(collection.entries(after=_GROUP_MARK), None)
    return following is not None and following.key.startswith(_GROUP_MARK)
