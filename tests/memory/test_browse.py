import pytest

from tests.support.building import stored
from webapp.memory import browse, erase
from webapp.memory.address import locate
from webapp.memory.browse import Selection
from webapp.memory.store import by_hand

PLACES = {
    "mine": locate("workflow", "c", workflow="w1"),
    "mine elsewhere": locate("workflow", "c", workflow="w1", instance="other"),
    "theirs": locate("workflow", "c", workflow="w2"),
    "persisted": locate("persist", "d"),
    "shared": locate("shared", "c"),
    "hidden": locate("trigger-state", "c", workflow="w1"),
}


def put(address, entries):
    with by_hand("Test") as memory:
        for key, value in entries.items():
            memory.collection(address).set(key, value)


@pytest.mark.parametrize(
    ("selection", "keys"),
    [
        ({}, {"mine", "mine elsewhere", "theirs", "persisted", "shared"}),
        ({"workflow": "w1"}, {"mine", "mine elsewhere"}),
        ({"instance": "other"}, {"mine elsewhere"}),
        ({"scope": "shared", "instance": "other"}, {"shared"}),
        ({"collection": "d"}, {"persisted"}),
        ({"key": "theirs"}, {"theirs"}),
    ],
)
def test_clearing_takes_what_the_same_selection_lists_and_no_more(selection, keys):
    for key, address in PLACES.items():
        put(address, {key: 1})
    assert stored(**selection).keys() == keys
    assert erase.clear(Selection(**selection)) == len(keys)
    assert stored(with_hidden=True).keys() == PLACES.keys() - keys


@pytest.mark.parametrize("size", [1, 2, 7, 14, 15])
def test_pages_give_each_entry_once_across_collections(size):
    for name in "cd":
        put(locate("shared", name), dict.fromkeys(["a", "B", "abcd", "é", "\uffff", "😀", "10"], name))
    seen, cursor = [], ""
    while cursor is not None:
        found, cursor = browse.page(Selection(), size, after=cursor)
        seen += [(one.address.collection, one.entry.key) for one in found]
    assert seen == sorted(set(seen)) and len(seen) == 14


@pytest.mark.parametrize("after", ["abcd", "5b5d", "b", "12"])
def test_a_key_may_stand_for_the_cursor(after):
    put(PLACES["shared"], {"1": 1, "c": 1})
    assert [one.entry.key for one in browse.entries(Selection(), after=after)] == ["c"]


@pytest.mark.parametrize(("search", "keys"), [("%", ["100%"]), ("_", ["a_b"]), ('"HI"', ["said"]), (":\\", ["path"])])
def test_search_takes_its_text_literally(search, keys):
    put(PLACES["shared"], {"100%": 1, "a_b": 1, "axb": 1, "said": 'say "hi"', "path": "c:\\d"})
    found = [one.entry.key for one in browse.entries(Selection(), search=search)]
    assert found == keys


def test_wiping_leaves_no_trace_in_the_folders_bytes(data):
    put(PLACES["shared"], {"k": "a private matter" * 1000})
    erase.clear(Selection())
    erase.wipe_traces()
    assert not [
        file for file in data.glob("*.db*") if not file.name.endswith("shm") and b"private" in file.read_bytes()
    ]
