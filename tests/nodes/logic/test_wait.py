from tests.support.building import line, node


def test_the_items_wait_together_for_the_longest(clock):
    assert line(node("Wait", "wait", seconds="{{ input.value }}")).output([5, "2m"]) == [{"value": 5}, {"value": "2m"}]
    assert clock.sleeps == [120]


def test_what_is_no_duration_fails(clock):
    assert "not a duration" in line(node("Wait", "wait", seconds="{{ input.gone }}")).failure()
