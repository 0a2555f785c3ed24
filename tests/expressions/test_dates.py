from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.evaluating import fault_of, value_of

PARIS = {"timezone": "Europe/Paris"}


@pytest.mark.parametrize(
    "zone", ["UTC", "Europe/Paris", "America/St_Johns", "Australia/Lord_Howe", "Africa/Casablanca"]
)
def test_formatting_agrees_with_the_zone_database(zone):
    moments = list(range(1_700_000_000, 1_830_000_000, 250_007))
    source = "input.moments.map(moment => formatDate(moment * 1000, 'YYYY-MM-DD[T]HH:mm:ssZ'))"
    expected = [datetime.fromtimestamp(moment, ZoneInfo(zone)).isoformat() for moment in moments]
    assert value_of(source, {"moments": moments}, timezone=zone) == expected


def test_today_is_the_workflows():
    assert value_of("today()", timezone="Pacific/Kiritimati") > value_of("today()", timezone="Pacific/Pago_Pago")


@pytest.mark.parametrize(
    ("source", "moment"),
    [
        ("parseDate('2027-07-01')", "2027-06-30T22:00"),
        ("parseDate('2027-07-01T10:00:00Z')", "2027-07-01T10:00"),
        ("parseDate('Thu, 01 Jul 2027 10:00:00 -0400')", "2027-07-01T14:00"),
        ("parseDate('July 1st, 2027 12:30 am')", "2027-06-30T22:30"),
        ("parseDate('02/01/27', 'DD/MM/YY')", "2027-01-01T23:00"),
        ("addTime('2027-03-27 12:00', '1d')", "2027-03-28T10:00"),
        ("addTime('2027-03-27 12:00', '24h')", "2027-03-28T11:00"),
        ("addTime('2027-01-31 12:00', 1, 'month')", "2027-02-28T11:00"),
        ("addTime('2027-01-02 12:00', '-1h 30m')", "2027-01-02T09:30"),
        ("addTime('2027-01-02 12:00', 60)", "2027-01-02T11:01"),
    ],
)
def test_dates_are_read_and_added_in_the_workflows_zone(source, moment):
    assert value_of(source, **PARIS) == f"{moment}:00.000Z"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("parseDate('01/02/2027')", "day first or month first"),
        ("parseDate('2027-02-30')", "not a date that exists"),
        ("formatDate(input.gone)", "not a date"),
        ("addTime('2027-01-01', 'soon')", "not a duration"),
    ],
)
def test_a_doubtful_date_is_refused(source, cause):
    assert cause in fault_of(source, **PARIS)
