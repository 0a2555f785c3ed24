import pytest

from tests.support.building import line, node, stored

ROW = {"ID": 7, "Order number": "A1", "shop": "north", "buyer": {"email": "jo@a.example"}}


def fresh(key):
    return line(node("New", "remove-duplicates", key=key))


@pytest.mark.parametrize(
    ("key", "nearest"),
    [
        ("input.id", "ID"),
        ('input["order number"]', "Order number"),
        ("input.buyer?.emial", "email"),
        ("[input.shop, input.id]", "ID"),
        ("[input.shop, input.orderNumber]", "Order number"),
        ("[input.shopp, input.colour]", ""),
    ],
)
def test_a_mistyped_field_is_refused_and_the_nearest_is_named(key, nearest):
    message = fresh(key).failure([ROW, ROW | {"ID": 8}])
    assert "has no field" in message and (not nearest or f"Did you mean “{nearest}”?" in message)
    assert not stored()


@pytest.mark.parametrize(
    ("type", "settings"),
    [
        ("changed", {"value": "input.id"}),
        ("alert", {"condition": "true", "key": "input.id"}),
        ("cooldown", {"seconds": 5, "key": "input.id"}),
    ],
)
def test_every_guard_names_it(type, settings):
    assert "Did you mean “ID”?" in line(node("Guard", type, **settings)).failure(ROW)


@pytest.mark.parametrize(
    "key", ["[input.ID, input.variant]", "[input.id ?? input.ID, input.variant]", "input.id ?? input.ID"]
)
def test_a_part_of_a_key_may_be_absent(key):
    assert fresh(key).output([ROW, ROW, ROW | {"ID": 8}]) == [ROW, ROW | {"ID": 8}]
