import pytest

from tests.support.building import graph, node
from tests.support.unattended import Host, moment, notices, statuses
from webapp.engine import instances, workflows
from webapp.values import from_json

HOUR, DAY = 3600, 86_400


@pytest.fixture(autouse=True)
def monday(clock):
    clock.time = moment("2027-01-04 10:07:30")


def scheduled(timezone="UTC", **settings):
    tell = node("Tell", "notify", title="{{ instance.name }}", message="{{ input }}")
    return graph(node("Tick", "schedule", next="Tell", **settings), tell, enabled=True, timezone=timezone)


def fired():
    return [(tick["scheduledFor"][5:16], tick["missed"]) for tick in (from_json(one.message) for one in notices())]


def times():
    return [time for time, _ in fired()]


@pytest.mark.parametrize(
    ("settings", "summary", "coming"),
    [
        ({"every": "15m"}, "Every 15 minutes", ["Mon 04 Jan 2027, 10:15", "10:30", "10:45"]),
        ({"every": "hour"}, "Every hour", ["11:00", "12:00", "13:00"]),
        ({"every": 90}, "Every 90 seconds", ["10:09:00", "10:10:30", "10:12:00"]),
        ({"at": "5:30 pm and 8"}, "Daily at 08:00, 17:30", ["04 Jan 2027, 17:30", "05 Jan 2027, 08:00", "17:30"]),
        ({"at": ["12am"], "days": "weekends"}, "Sat, Sun at 00:00", ["Sat 09", "Sun 10", "Sat 16"]),
        ({"at": "noon", "days": ["Fri-Mon"]}, "Mon, Fri, Sat, Sun at 12:00", ["Mon 04", "Fri 08", "Sat 09"]),
        ({"at": "10:07:45", "days": "Monday to Friday"}, "Weekdays at 10:07:45", ["Mon 04", "Tue 05", "10:07:45"]),
        ({"cron": "0 9 L * *"}, "0 9 L * *", ["31 Jan", "28 Feb", "31 Mar"]),
    ],
)
def test_it_is_set_in_plain_words_and_shows_its_next_three_times(settings, summary, coming):
    trigger = scheduled(**settings).plan.triggers[0].node
    assert trigger.summary() == summary
    assert all(part in remark for part, remark in zip(coming, trigger.remarks("UTC"), strict=True))


def test_the_next_run_is_by_the_workflows_zone():
    trigger = scheduled(at="08:00").plan.triggers[0].node
    assert trigger.next_run("", "Asia/Tokyo") == moment("2027-01-05 08:00", "Asia/Tokyo")
    assert trigger.next_run("", "Mars/Olympus") is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "Say when"),
        ({"every": 0}, "too small"),
        ({"every": "{{ 5 }}"}, "not a duration"),
        ({"every": 60, "at": "8"}, "Clear one"),
        ({"every": 60, "days": "mon"}, "Days go with"),
        ({"at": "24:00"}, "not a time of day"),
        ({"at": "13 pm"}, "not a time of day"),
        ({"at": ","}, "not a time of day"),
        ({"at": "8", "days": "t"}, "not a day"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": "daily"}, "number of fields"),
    ],
)
def test_a_wrong_setting_is_a_problem_and_starts_nothing(clock, settings, cause):
    workflow = scheduled(**settings)
    assert [cause in problem.message for problem in workflow.problems] == [True]
    assert list(workflow.plan.triggers[0].node.remarks("UTC")) == []
    Host(clock).jump(DAY)
    assert statuses(workflow) == []


def test_it_fires_at_each_time_and_not_again_after_a_restart(clock, reopen):
    scheduled(every="1m")
    Host(clock).live(150, step=10)
    reopen()
    Host(clock).live(30, step=10)
    assert fired() == [("01-04T10:08", 0), ("01-04T10:09", 0), ("01-04T10:10", 0)]


def test_times_missed_while_asleep_or_closed_give_one_run(clock):
    scheduled(at="08:00")
    Host(clock).jump(3 * DAY)
    clock.advance(2 * DAY)
    Host(clock).jump(DAY)
    assert fired() == [("01-07T08:00", 2), ("01-09T08:00", 1), ("01-10T08:00", 0)]


def test_it_catches_up_even_if_it_never_ran_and_years_went_by(clock):
    scheduled(cron="* * * * * *")
    clock.advance(3650 * DAY)
    Host(clock)
    assert fired() == [("01-01T10:07", 9_999)]


def test_the_time_that_it_was_switched_off_is_not_made_up_for(clock):
    workflow, host = scheduled(every="1h"), Host(clock)
    host.jump(HOUR)
    workflows.switch(workflow.id, enabled=False)
    host.jump(5 * HOUR)
    workflows.switch(workflow.id, enabled=True)
    host.jump(HOUR)
    assert fired() == [("01-04T11:00", 0), ("01-04T17:00", 0)]


@pytest.mark.parametrize("settings", [{"at": "02:30"}, {"cron": "30 2 * * *"}])
@pytest.mark.parametrize(
    ("eve", "expected"),
    [
        ("2027-03-27", ["03-28T01:00", "03-29T00:30"]),  # 02:30 is skipped, so at 03:00
        ("2027-10-30", ["10-31T00:30", "11-01T01:30"]),  # 02:30 comes twice
    ],
)
def test_a_daily_time_fires_once_on_both_clock_change_days(clock, settings, eve, expected):
    clock.time = moment(f"{eve} 23:00")
    scheduled("Europe/Berlin", **settings)
    for _ in range(12):  # a launch in every quarter of an hour of the change
        Host(clock).jump(HOUR / 4)
    Host(clock).live(DAY, step=HOUR)
    assert times() == expected


def test_an_interval_keeps_its_pace_through_a_clock_change(clock):
    clock.time = moment("2027-10-30 23:30")
    scheduled("Europe/Berlin", every="1h")
    Host(clock).live(3 * HOUR, step=HOUR / 2)
    assert times() == ["10-31T00:00", "10-31T01:00", "10-31T02:00"]


def test_a_clock_set_back_repeats_no_daily_time(clock):
    scheduled(at="10:30, 10:45")
    host = Host(clock)
    host.live(HOUR, step=300)
    host.jump(-2 * HOUR)
    host.live(3 * HOUR, step=300)
    assert times() == ["01-04T10:30", "01-04T10:45"]


def test_a_clock_set_back_stalls_no_interval(clock):
    scheduled(every="1m")
    host = Host(clock)
    host.jump(60)
    host.jump(-HOUR)
    host.jump(60)
    assert times() == ["01-04T10:08", "01-04T09:09"]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_clock_that_was_a_year_ahead_stalls_nothing(clock, restarts):
    scheduled(at="08:00")
    host = Host(clock)
    host.jump(365 * DAY)
    clock.advance(-365 * DAY)
    (Host(clock) if restarts else host).jump(DAY)
    assert fired()[1:] == [("01-05T08:00", 0)]


def test_it_runs_for_each_of_its_instances(clock):
    instances.create("home")
    scheduled(every="1h", instances="all")
    host = Host(clock)
    host.jump(HOUR)
    instances.create("work")
    host.settle()
    assert sorted(notice.title for notice in notices())[:2] == ["default", "home"]
    host.jump(HOUR)
    assert sorted(notice.title for notice in notices()[-3:]) == ["default", "home", "work"]


def test_an_unknown_instance_is_warned_of_and_announced(clock):
    assert scheduled(every="1h", instances=["gone"]).codes == {"unknown-instance"}
    Host(clock).live(3 * HOUR, step=HOUR)
    assert [(notice.kind, "no instance named" in notice.message) for notice in notices()] == [("failing", True)]
