from tests.support.building import graph, line, node, stored
from webapp import clock as real_clock


def watcher(deliver=None, **settings):
    return graph(
        node("Start", "manual", next="Down"),
        node("Down", "alert", condition="!input.up", next={"raised": "Bad", "recovered": "Good"}, **settings),
        node("Bad", "set", keep=True, fields={"is": "down"}, next="Deliver"),
        node("Good", "set", keep=True, fields={"is": "back"}, next="Deliver"),
        deliver or node("Deliver", "set", keep=True),
    )


def said(watch, readings):
    """A + is a reading that is well."""
    outputs = [watch.run({"up": reading == "+"}).output for reading in readings]
    return "".join(output[0]["is"][0] if output else "." for output in outputs)


def test_it_speaks_once_each_way_and_keeps_nothing_while_all_is_well():
    assert said(watcher(), "++--+-++") == "..d.bdb."
    assert stored() == {}


def test_what_is_already_wrong_is_reported():
    assert said(watcher(), "--") == "d."


def test_confirming_ignores_a_blip_either_way():
    watch = watcher(confirm=2)
    assert said(watch, "-+-+--+-++-") == ".....d...b."
    assert "reading 1 of the 2" in watch.step("Down").skips[0].why


def test_since_is_the_first_bad_reading(clock):
    watch, began = watcher(confirm=2), real_clock.iso(clock.time)
    found = []
    for up in (False, False, True, True):
        found += [item["since"] for item in watch.output({"up": up})]
        clock.advance(60)
    assert found == [began, began]


def test_an_alert_that_was_not_delivered_comes_with_the_next_reading(site):
    watch = watcher(site.delivery(), confirm=2)
    for readings, expected in (("--", "d."), ("++", "b.")):
        site.rejects = lambda item: True
        assert said(watch, readings) == ".."
        site.rejects = lambda item: False
        assert said(watch, readings) == expected


def test_counting_a_later_reading_does_not_settle_an_undelivered_alert(site):
    watch = watcher(site.delivery(), confirm=2, key="'site'")
    site.rejects = lambda item: True
    watch.failure([{"up": up} for up in (False, False, True)])
    site.rejects = lambda item: False
    assert said(watch, "--") == ".d"


def test_each_key_has_its_own_state_and_several_items_need_one():
    readings = [{"id": "a", "up": False}, {"id": "b", "up": True}]
    assert "no Key" in watcher().failure(readings)
    watch = watcher(key="input.id")
    assert [item["id"] for item in watch.output(readings)] == ["a"]
    assert [item["id"] for item in watch.output([reading | {"up": False} for reading in readings])] == ["b"]


def test_an_entry_that_it_did_not_write_is_named():
    line(node("Set", "data-store", operation="set", scope="persist", collection="down", key="alert", value="x")).run()
    assert "did not write" in watcher(scope="persist").failure({"up": True})
