import pytest

from webapp.database import preferences
from webapp.errors import Refusal


def test_typed_numbers_are_saved_and_outlive_a_restart(reopen):
    preferences.update({"value_mib": "7"})
    reopen()
    assert preferences.current().value_mib == 7


@pytest.mark.parametrize("wrong", ["", "many", "1.5", 0, 501])
def test_one_wrong_value_saves_none_and_is_named(wrong):
    with pytest.raises(Refusal, match=r"Size of one value.*1 to 500"):
        preferences.update({"keep_days": 5, "value_mib": wrong})
    assert preferences.current() == preferences.Preferences()
