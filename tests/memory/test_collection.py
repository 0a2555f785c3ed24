import pytest

from tests.support.building import stored
from webapp.database import preferences
from webapp.errors import Refusal
from webapp.memory.address import as_key, locate
from webapp.memory.store import by_hand
from webapp.values import MIB, UNDEFINED


@pytest.fixture(params=["shared", "run"])
def kept(request):
    preferences.update({"scope_entries": 3, "scope_mib": 2, "value_mib": 1})
    with by_hand("Test") as memory:
        yield memory.collection(locate(request.param, "things"))


@pytest.mark.parametrize("value", [float("nan"), [float("inf")], {"a": float("-inf")}, UNDEFINED, "\ud800"])
def test_what_json_cannot_hold_is_refused(kept, value):
    kept.set("k", 1)
    with pytest.raises(Refusal):
        kept.set("k", value)
    assert kept.get("k").value == 1


def test_a_number_as_a_key_is_its_text():
    assert as_key(1) == as_key(1.0) == as_key("1") == "1"
    assert as_key(2**64) == "18446744073709551616"


@pytest.mark.parametrize("key", ["", None, UNDEFINED, "k" * 2049])
def test_a_blank_or_long_key_is_refused(key):
    with pytest.raises(Refusal, match="key"):
        as_key(key)


def test_an_entry_is_absent_from_the_moment_that_it_expires(kept, clock):
    kept.set("k", 1, ttl=10)
    clock.advance(9.5)
    assert kept.get("k")
    clock.advance(0.5)
    assert (kept.get("k"), kept.count(), list(kept.entries()), kept.delete("k")) == (None, 0, [], False)


def test_increment_is_exact_or_refused(kept):
    kept.set("k", 2**63 - 1)
    assert kept.increment("k", 1.0) == 2**63
    with pytest.raises(Refusal, match="round"):
        kept.increment("k", 0.5)
    kept.set("k", 1e308)
    with pytest.raises(Refusal, match="Infinity"):
        kept.increment("k", 1e308)
    assert kept.get("k").value == 1e308


def test_a_value_is_measured_in_bytes(kept):
    kept.set("k", "x" * (MIB - 2))
    with pytest.raises(Refusal, match="limit is 1 MiB"):
        kept.set("k", "é" * (MIB // 2))


def test_a_full_scope_evicts_nothing_and_says_where_to_free_space(kept):
    for key in "abc":
        kept.set(key, 1)
    with pytest.raises(Refusal, match=r"3 entries.*Data store"):
        kept.set("d", 1)
    kept.set("a", "may still change")
    assert [entry.key for entry in kept.entries()] == ["a", "b", "c"]


def test_a_scope_that_is_full_of_bytes_still_takes_a_smaller_value(kept):
    for key in "ab":
        kept.set(key, "x" * (MIB - 10))
    with pytest.raises(Refusal, match="2 MiB"):
        kept.set("c", "x" * 100)
    kept.set("a", "")
    kept.set("c", "x" * 100)


def test_a_claim_is_no_entry_until_it_is_settled(kept):
    claim = kept.claim("k", 1)
    assert (kept.get("k"), kept.latest("k"), kept.unseen(["k", "other"], 60)) == (None, 1, {"other"})
    kept.settle(claim)
    assert (kept.get("k").value, kept.claimed_keys()) == (1, set())


def test_a_claim_that_is_handed_back_leaves_nothing(kept):
    kept.hand_back(kept.claim("k", 1))
    assert (kept.latest("k"), kept.unseen(["k"], 60)) == (UNDEFINED, {"k"})


@pytest.mark.parametrize("newer", [lambda kept: kept.set("k", 2), lambda kept: kept.settle(kept.claim("k", 2))])
def test_an_older_claim_never_overwrites_a_newer_value(kept, newer):
    older = kept.claim("k", 1)
    newer(kept)
    kept.settle(older)
    assert kept.get("k").value == 2


def test_claims_count_towards_the_limit_before_their_items_are_delivered(kept):
    claims = [kept.claim(key, 1) for key in "abc"]
    with pytest.raises(Refusal, match="3 entries"):
        kept.claim("d", 1)
    kept.hand_back(claims[0])
    kept.claim("d", 1)


def test_a_change_by_hand_is_whole_or_not_at_all():
    with pytest.raises(Refusal), by_hand("Test") as memory:
        memory.collection(locate("shared", "things")).set("first", 1)
        memory.collection(locate("shared", "things")).set("", 2)
    assert stored() == {}
