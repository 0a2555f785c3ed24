"""Warnings for the pattern match → remember → act."""

from collections.abc import Iterator

from webapp.engine.graph import reachable
from webapp.engine.node import MemoryUse, Node, Problem, Trait
from webapp.engine.plan import Place
from webapp.engine.survey import Survey
from webapp.errors import did_you_mean
from webapp.memory.address import SCOPES
from webapp.nodes.memory.base import MemoryNode
from webapp.nodes.memory.runtime_memory import RuntimeMemory
from webapp.nodes.memory.writers import called_by, own_writers, writers_of


def misordered(match: MemoryNode, survey: Survey) -> Iterator[Problem]:
    remembers = {
        survey.place(writer.node)
        for writer in own_writers(survey)
        if isinstance(writer.node, RuntimeMemory)
        and (writer.node.scope, writer.node.typed("memory")) == (match.scope, match.typed("memory"))
    }
    if not remembers:
        return
    if earlier := remembers & survey.upstream(match):
        yield match.warning(
            "remember-before-match",
            f"“{_first(earlier).name}” remembers before this tests, so every run matches its own entry. "
            "Move it after this node, to the unmatched port.",
        )
    if actions := _actions_before(remembers, survey.place(match), survey):
        action = _first(actions)
        remember = _first(remembers & survey.downstream(action.node))
        yield match.warning(
            "act-before-remember",
            f"“{action.name}” comes before “{remember.name}”, so a crash or a second run between them does the work "
            f"twice. Move “{remember.name}” in front of it: match, remember, act.",
        )
    if match.scope == "run":
        yield match.warning(
            "run-scope-guard",
            f"It and “{_first(remembers).name}” use the scope “{SCOPES['run']}”, so the next run knows nothing of "
            f"this one. Give both the scope “{SCOPES['persist']}”.",
        )


def _first(places: set[Place]) -> Place:
    return min(places, key=lambda place: place.number)


def _actions_before(remembers: set[Place], match: Place, survey: Survey) -> set[Place]:
    """On the way from `unmatched` to the first remember. A later one only notes how the work went."""
    starts = {place for place in match.wires.get("unmatched", ()) if place.number > match.number}
    after = starts | reachable(starts, lambda place: () if place in remembers else place.targets())
    on_the_way = after - remembers
    between = reachable(after & remembers, lambda place: on_the_way.intersection(place.sources))
    return {place for place in between if _reaches_outside(place, survey)}


def _reaches_outside(place: Place, survey: Survey) -> bool:
    if not called_by(place.node):
        return Trait.OUTSIDE in place.traits
    plans = {plan.name: plan.places for plan in survey.others}
    inside = reachable([place], lambda caller: (p for name in called_by(caller.node) for p in plans.get(name, ())))
    return any(Trait.OUTSIDE in inner.traits for inner in inside)


def unknown_fields(match: Node, use: MemoryUse, survey: Survey) -> Iterator[Problem]:
    missing = {str(path[1]) for path in match.paths() if path[0] == "item" and len(path) > 1} - {"key", "value"}
    if not missing or not use.collection:
        return
    known: set[str] | None = None
    for writer, is_seen in writers_of(use, survey):
        if is_seen:
            if writer.use.fields is None or not (missing := missing - writer.use.fields):
                return
            known = (known or set()) | writer.use.fields
    if known is None:
        return  # nothing writes it, which has a warning of its own
    for field in sorted(missing):
        advice = did_you_mean(field, known) or (
            f" Use one of {', '.join(sorted(known))}, or add it to the Fields that are remembered."
            if known
            else " They hold one value, which is item.value. Remember its parts as Fields instead."
        )
        yield match.warning(
            "unknown-field", f"It reads item.{field}, which no entry of “{use.collection}” has.{advice}"
        )
