import pytest

from tests.support.building import line, node, stored
from tests.support.evaluating import fault_of
from webapp.database import vault
from webapp.engine import instances
from webapp.errors import Conflict, NotFound, Refusal


def test_a_run_sees_its_own_instances_name_variables_and_secrets():
    instances.create("shop", {"region": "eu"})
    vault.set_secret("KEY", "general")
    vault.set_secret("KEY", "its own", "shop")
    text = "{{ instance.name }}/{{ instance.variables.region }}/{{ secrets.KEY }}/{{ run.id }}"
    workflow = line(node("Look", "set", fields={"is": text}))
    assert workflow.output(instance="shop") == [{"is": f"shop/eu/its own/{workflow.last.id}"}]
    assert workflow.output() == [{"is": f"default//general/{workflow.last.id}"}]


@pytest.mark.parametrize("source", ["secrets.GONE", "'Bearer ' + secrets.GONE"])
def test_a_missing_secret_is_named(source):
    assert "no secret named GONE" in fault_of(source)


def test_a_run_on_an_unknown_instance_is_refused():
    instances.create("shop")
    with pytest.raises(NotFound, match="Did you mean “shop”"):
        line(node("All", "aggregate")).run(instance="shopp")


@pytest.mark.parametrize(("name", "refusal"), [("default", Conflict), ("", Refusal), (" a", Refusal), ("a\n", Refusal)])
def test_a_taken_or_unusable_name_is_refused(name, refusal):
    with pytest.raises(refusal):
        instances.create(name)


def test_deleting_one_takes_its_memory_variables_and_secrets_and_no_others():
    instances.create("../shop", {"region": "eu"})
    vault.set_secret("KEY", "its own", "../shop")
    for scope in ("workflow", "persist", "shared"):
        for instance in instances.names():
            key = f"{scope} {{{{ instance.name }}}}"
            line(node("Set", "data-store", operation="set", scope=scope, key=key)).output(instance=instance)
    instances.delete("../shop")
    assert stored(with_hidden=True).keys() == {
        "workflow default",
        "persist default",
        "shared default",
        "shared ../shop",
    }
    assert vault.read().secrets_for("../shop") == {}
