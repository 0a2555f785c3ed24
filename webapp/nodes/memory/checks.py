"""Warnings for a node that reads memory which nothing writes where it looks."""

from collections.abc import Iterator
from itertools import islice

from webapp.engine.node import MemoryUse, Node, Problem
from webapp.engine.survey import Survey
from webapp.errors import did_you_mean
from webapp.memory.address import SCOPES
from webapp.nodes.memory.writers import Writer, own_writers, writers_of, written_names
from webapp.values import quoted

_MOST_NAMES_COMPARED = 50


def unwritten(node: Node, survey: Survey) -> Iterator[Problem]:
    """`memory-never-written` or `scope-mismatch`, for the collection of the node's `memory_use`."""
    use = node.memory_use()
    if not use or not use.collection or any(is_seen for _, is_seen in writers_of(use, survey)):
        return
    if mismatch := list(out_of_scope(node, survey)):
        yield from mismatch
        return
    advice = _similar(use.collection, survey) or " Add a node that does, or correct the name."
    yield node.warning("memory-never-written", f"No workflow writes to “{use.collection}”, so it stays empty.{advice}")


def out_of_scope(node: Node, survey: Survey, key: str | None = None) -> Iterator[Problem]:
    """`scope-mismatch`, if its collection, or this key of it, is written only where the node cannot see it."""
    use, unseen = node.memory_use(), None
    if not use or not use.collection:
        return
    for writer, is_seen in writers_of(use, survey, key):
        if is_seen:
            return
        if writer.use.collection and (key is None or writer.key):
            unseen = unseen or writer
    if unseen:
        yield node.warning("scope-mismatch", _mismatch(quoted(key or use.collection), use, unseen, survey))


def _mismatch(what: str, use: MemoryUse, writer: Writer, survey: Survey) -> str:
    is_own = writer in own_writers(survey)
    who = f"“{writer.node.spec.name}”" + ("" if is_own else f" in “{writer.workflow}”")
    is_private = not is_own and writer.use.scope in ("run", "workflow")
    fix = f"Give both the scope “{SCOPES['persist']}”." if is_private else "Give both the same scope."
    theirs = "that workflow's own" if writer.use.scope == use.scope else f"the scope “{SCOPES[writer.use.scope]}”"
    return f"It looks for {what} in the scope “{SCOPES[use.scope]}”, but {who} writes to {theirs}. {fix}"


def _similar(name: str, survey: Survey) -> str:
    own = {writer.use.collection for writer in own_writers(survey) if writer.use.collection}
    # Comparing is slow, so of all the other workflows' names only a few that begin alike are tried.
    alike = (other for other in written_names(survey) if other[:3].lower() == name[:3].lower())
    return did_you_mean(name, own) or did_you_mean(name, islice(alike, _MOST_NAMES_COMPARED))
