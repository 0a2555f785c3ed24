from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.building import line, node
from tests.support.unattended import moment, rows
from webapp.engine import workflows


def calm(**settings):
    return node("Calm", "cooldown", **settings)


def ids(items):
    return [item["id"] for item in items]


def test_each_key_cools_down_by_itself_and_counts_what_it_held(clock):
    alert = line(calm(key="input.id", seconds="1m"))
    assert alert.output(rows("a", "b", "a")) == [{"id": "a", "heldBack": 0}, {"id": "b", "heldBack": 0}]
    began = clock.time
    clock.advance(59)
    assert alert.output(rows("a")) == []
    assert [(skip.since, skip.until) for skip in alert.step("Calm").skips] == [(began, began + 60)]
    clock.advance(1)
    assert alert.output(rows("a")) == [{"id": "a", "heldBack": 2}]
    clock.advance(60)
    assert alert.output(rows("a")) == [{"id": "a", "heldBack": 0}]


def test_overlapping_runs_never_exceed_the_allowance():
    limited = line(calm(seconds=3600, allow=5), overlap=True)
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(lambda number: limited.run(rows(number)).output, range(40)))
    assert sum(map(len, outputs)) == 5


@pytest.mark.parametrize(
    ("per", "zone", "passed", "again"),
    [
        ("hour", "Asia/Kolkata", "2027-01-05 10:40", "2027-01-05 11:00"),
        ("day", "Europe/Berlin", "2027-03-28 00:30", "2027-03-29 00:00"),
        ("day", "America/New_York", "2027-11-07 00:30", "2027-11-08 00:00"),
        ("week", "Pacific/Auckland", "2027-01-04 00:00", "2027-01-11 00:00"),
        ("month", "UTC", "2027-01-31 23:00", "2027-02-01 00:00"),
        ("month", "UTC", "2027-12-01 00:00", "2028-01-01 00:00"),
    ],
)
def test_a_calendar_period_ends_by_the_workflows_clock(clock, per, zone, passed, again):
    limited, counts = line(calm(per=per), timezone=zone), []
    for clock.time in (moment(passed, zone), moment(again, zone) - 1, moment(again, zone)):
        counts.append(len(limited.output()))
    assert counts == [1, 0, 1]


def test_a_held_item_comes_again_through_an_earlier_guard(clock):
    paced = line(node("New", "remove-duplicates", key="input.id"), calm(seconds=10, allow=2))
    passed = []
    for _ in range(3):
        passed.append(ids(paced.output(rows(1, 2, 3))))
        clock.advance(10)
    assert passed == [[1, 2], [3], []]


def test_work_that_fails_counts(site):
    limited = line(calm(seconds=60), site.delivery())
    site.rejects = lambda item: True
    limited.failure(rows(1))
    assert limited.output(rows(1)) == []


def test_release_on_failure_gives_back_only_the_places_of_what_failed(site):
    limited = line(calm(seconds=60, allow=3, release_on_failure=True), site.delivery())
    site.rejects = lambda item: item["id"] == 2
    limited.failure(rows(1, 2, 3, 4))
    limited.output(rows(5, 6))
    limited.output(rows(7))
    assert ids(site.delivered) == [1, 3, 5]


def test_after_a_release_the_time_counts_from_the_work_that_succeeded(site, clock):
    limited = line(calm(seconds=60, release_on_failure=True), site.delivery())
    site.rejects = lambda item: item["id"] == 1
    for number in (1, 2, 3, 4):
        limited.run(rows(number))
        clock.advance(40)
    assert ids(site.delivered) == [2, 4]


def test_shortening_the_time_takes_effect_at_once(clock):
    limited = line(calm(seconds="7d"))
    limited.output()
    document = workflows.get(limited.id).document()
    document.node("Calm").settings["seconds"] = 60
    workflows.save(limited.id, document)
    assert limited.output() == []
    clock.advance(60)
    assert (len(limited.output()), len(limited.output())) == (1, 0)


@pytest.mark.parametrize("settings", [{}, {"seconds": 1, "per": "day"}, {"seconds": "soon"}, {"per": "year"}])
def test_it_needs_one_length_of_time(settings):
    assert line(calm(**settings)).codes == {"invalid-setting"}
