from tests.support.building import line, node, stored
from tests.support.unattended import rows


def add(**settings):
    return node("Add", "digest", operation="add", scope="persist", **settings)


def release(**settings):
    return node("Release", "digest", operation="release", scope="persist", **settings)


def test_it_releases_in_order_of_arrival_whatever_the_clock_does(clock):
    adding, sending = line(add(line="#{{ input.id }}")), line(release())
    assert adding.output(rows(*range(300, 0, -1))) == rows(*range(300, 0, -1))
    clock.advance(-3600)
    adding.output(rows(0, 0))
    numbers = [*range(300, -1, -1), 0]
    text = "\n".join(f"#{number}" for number in numbers)
    assert sending.output(rows("many", "triggers")) == [{"items": rows(*numbers), "count": 302, "text": text}]
    assert (sending.output(), stored()) == ([], {})


def test_the_line_may_be_given_at_the_release_or_not_at_all():
    items = [{"title": "News", "link": "https://example.com/1"}, {"tags": ["a"]}]
    line(add()).output(items)
    assert line(release()).output(dry=True)[0]["text"] == 'News https://example.com/1\n{"tags":["a"]}'
    assert line(release(line="{{ input.tags[0] }}!")).output()[0]["text"] == "News https://example.com/1\na!"


def test_it_keeps_its_items_until_delivered_and_later_ones_wait_for_the_next(site):
    adding, sending = line(add()), line(release(), site.delivery())
    adding.output(rows(1, 2))
    site.rejects = lambda digest: True
    sending.failure()
    site.rejects = lambda digest: not adding.output(rows("meanwhile"))
    sending.output()
    site.rejects = lambda digest: False
    sending.output()
    assert [digest["items"] for digest in site.delivered] == [rows(1, 2), rows("meanwhile")]


def test_two_releases_never_share_an_item(site):
    line(add()).output(rows(1))
    other, taken = line(release()), []
    site.rejects = lambda digest: taken.extend(other.output())
    line(release(), site.delivery()).output()
    assert (len(site.delivered), taken) == (1, [])


def test_a_release_warns_if_nothing_adds_where_it_looks():
    sending = line(release())
    assert sending.codes == {"memory-never-written"}
    line(node("Add", "digest", operation="add", scope="shared"))
    assert sending.codes == {"scope-mismatch"}
    line(add())
    assert sending.codes == set()
