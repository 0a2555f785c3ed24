"""The value of a template or an expression, as a run computes it."""

from tests.support.building import line, node
from webapp.values import UNDEFINED


def _filling(typed, **fields):
    return line(node("Fill", "set", fields={"result": typed}), **fields)


def filled(typed, input=UNDEFINED, **fields):
    (item,) = _filling(typed, **fields).output(input)
    return item.get("result", UNDEFINED)


def value_of(source, input=UNDEFINED, **fields):
    return filled(f"{{{{ {source} }}}}", input, **fields)


def fault_of(source, input=UNDEFINED, **fields):
    return _filling(f"{{{{ {source} }}}}", **fields).failure(input)


def holds(condition, input=UNDEFINED, **fields):
    return bool(line(node("Test", "filter", condition=condition), **fields).output(input))
