import pytest

from tests.support.building import line, node
from tests.support.site import Answer, Site

ALL = [{"id": 1}, {"id": 2}, {"id": 3}]


@pytest.fixture
def paged(site):
    """`page(number, next number or None)` gives each of three answers."""

    def build(page, **settings):
        def answer(call):
            number = int(call.query.get("page") or (call.body and call.json.get("page")) or 1)
            return page(number, number + 1 if number < 3 else None)

        site.routes["/x"] = answer
        return line(node("Call", "http", url=f"{site.url}/x", **settings))

    return build


def with_next(number, following):
    return {"rows": [{"id": number}], "next": following and f"/x?page={following}", "cursor": following}


def with_link(number, following):
    link = '</x?page=1>; rel="first"' + (f', </x?a=1,2&page={following}>; title="On"; rel=next' if following else "")
    return Answer([{"id": number}], headers={"Link": link})


@pytest.mark.parametrize(
    "next_page",
    [
        "response.next",
        "response.body.next",
        "{page: response.cursor}",
        "response.cursor && '?page=' + response.cursor",
        {"page": "{{ response.cursor }}"},
    ],
)
def test_pages_are_followed_by_address_or_parameters(paged, next_page):
    assert paged(with_next, list="response.rows", next_page=next_page).output() == ALL


@pytest.mark.parametrize(
    "next_page",
    ["response.links.next", "response.headers.link", "response.at(-1).id < 3 && {page: response[0].id + 1}"],
)
def test_a_bare_list_is_paged_by_its_link_header_or_its_elements(paged, next_page):
    assert paged(with_link, next_page=next_page).output() == ALL


def test_parameters_keep_the_rest_of_the_query_or_of_a_json_body(paged, site):
    settings = {"list": "response.rows", "next_page": "{page: response.cursor}"}
    paged(with_next, query={"size": 1}, **settings).output()
    assert site.calls[-1].query == {"size": "1", "page": "3"}
    assert paged(with_next, method="POST", body={"size": 1}, **settings).output() == ALL
    assert site.calls[-1].json == {"size": 1, "page": 3}


def test_the_bodys_own_fields_come_before_the_answers(paged):
    assert paged(lambda *_: {"status": [1], "links": {}}, list="response.status").output() == [{"value": 1}]


def test_a_list_that_is_not_there_names_the_fields_that_are(paged):
    assert '["rows","next","cursor"]' in paged(with_next, list="response.orders").failure()


def test_most_pages_stops_early_and_a_pause_comes_between_pages(paged, clock):
    assert paged(with_next, list="response.rows", next_page="response.next", max_pages=2, pause=1).output() == ALL[:2]
    assert clock.sleeps == [1]


def test_a_failing_page_gives_none_of_the_others(paged):
    workflow = paged(lambda n, on: Answer("", 404) if n == 3 else with_link(n, on), next_page="response.links.next")
    assert "Page 3" in workflow.failure()
    assert not workflow.step("Call").ports


@pytest.mark.parametrize(
    ("page", "cause", "most_calls"),
    [
        (lambda n, on: with_next(n, on or 2), "already read", 3),
        (lambda n, on: {"rows": [1], "next": "?page=7"}, "already read", 2),
        (lambda n, on: {"rows": [], "next": f"?page={n + 1}"}, "empty pages", 50),
        (lambda n, on: {"rows": [], "next": 2}, "{page: 2}", 1),
        (lambda n, on: {"rows": [], "next": "file:///notes.txt"}, "not a web address", 1),
    ],
)
def test_paging_that_would_never_end_or_leads_nowhere_fails(paged, site, page, cause, most_calls):
    assert cause in paged(page, list="response.rows", next_page="response.next").failure()
    assert len(site.calls) == most_calls


def test_an_empty_page_that_repeats_its_cursor_is_the_end(paged):
    def page(number, following):
        return {"rows": [1] if number == 1 else [], "next": "?page=2"}

    assert paged(page, list="response.rows", next_page="response.next").output() == [{"value": 1}]


def test_a_next_page_on_another_site_gets_no_credentials(paged):
    other = Site()
    other.routes["/y"] = {}
    paged(lambda *_: {"next": f"{other.url}/y"}, next_page="response.next", auth="abc").output()
    other.close()
    assert "authorization" not in other.calls[0].headers


@pytest.mark.parametrize("pages", [1, 3])
@pytest.mark.parametrize(
    "next_page", ["{cursor: response.next, limit: 9} // more", {"cursor": "{{ response.next }}", "limit": 9}]
)
def test_a_cursor_that_is_left_out_ends_the_paging_also_beside_other_parameters(site, next_page, pages):
    def answer(call):
        number = int(call.query.get("cursor", 1))
        return {"rows": [{"id": number}]} | ({"next": number + 1} if number < pages else {})

    site.routes["/rows"] = answer
    workflow = line(node("Fetch", "http", url=f"{site.url}/rows", list="response.rows", next_page=next_page))
    assert workflow.output() == [{"id": number + 1} for number in range(pages)]
