"""The accounts, devices or sites that workflows run for, and their variables."""

from collections.abc import Callable
from typing import Any

from webapp.database import db, vault
from webapp.database.tables import InstanceRow
from webapp.engine.settings import check_variable_name
from webapp.errors import Conflict, NotFound, Refusal, did_you_mean
from webapp.memory import erase
from webapp.memory.address import DEFAULT_COLLECTION, DEFAULT_INSTANCE, INSTANCE_VARIABLES, Address, locate
from webapp.memory.browse import Selection
from webapp.memory.store import Memory, by_hand, look_at
from webapp.values import Object, quoted

MAX_NAME = 100

BEFORE_DELETING: list[Callable[[str], None]] = []  # for what else keeps something for each instance: the browser


def names() -> list[str]:
    return sorted((row.name for row in InstanceRow.select()), key=lambda name: (name != DEFAULT_INSTANCE, name))


def require(name: str) -> None:
    if name != DEFAULT_INSTANCE and not db.run("SELECT 1 FROM instance WHERE name = ?", (name,)).fetchone():
        advice = did_you_mean(name, names()) or " Add it under Settings → Instances."
        raise NotFound(f"There is no instance named {quoted(name)}.{advice}")


def check_name(name: str) -> None:
    if not 0 < len(name) <= MAX_NAME or name != name.strip() or not name.isprintable():
        raise Refusal(f"An instance's name needs 1 to {MAX_NAME} printable characters, with no space at either end.")


def create(name: str, variables: Object | None = None) -> None:
    check_name(name)
    with db.writing():
        if name in names():
            raise Conflict(f"There is already an instance named {quoted(name)}.")
        InstanceRow.insert(name=name).execute()
        for variable, value in (variables or {}).items():
            set_variable(name, variable, value)


def delete(name: str) -> None:
    """Its memory, variables and secrets go with it."""
    require(name)
    if name == DEFAULT_INSTANCE:
        raise Refusal("The default instance cannot be deleted.")
    for forget in BEFORE_DELETING:
        forget(name)
    erase.clear(Selection(instance=name, with_hidden=True))
    vault.delete_secrets_of(name)
    with db.writing():
        InstanceRow.delete().where(InstanceRow.name == name).execute()


def variables_address(name: str) -> Address:
    return locate(INSTANCE_VARIABLES, DEFAULT_COLLECTION, instance=name)


def variables(name: str) -> Object:
    return {entry.key: entry.value for entry in look_at(variables_address(name)).scan("")}


def variables_for_run(memory: Memory, name: str) -> Object:
    """With the run's own writes, and without taking the write turn just to read."""
    if (address := variables_address(name)) not in memory.collections:
        return variables(name)
    return {entry.key: entry.value for entry in memory.collections[address].entries()}


def set_variable(instance: str, name: str, value: Any) -> None:
    require(instance)
    with by_hand("Settings") as memory:
        memory.collection(variables_address(instance)).set(check_variable_name(name), value)


def delete_variable(instance: str, name: str) -> None:
    with by_hand("Settings") as memory:
        if not memory.collection(variables_address(instance)).delete(name):
            raise NotFound(f"The instance {quoted(instance)} has no variable named {quoted(name)}.")
