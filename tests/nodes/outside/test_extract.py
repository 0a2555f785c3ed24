import pytest

from tests.support.building import line, node
from tests.support.site import Answer

SHOP = """<title>Shop</title><meta name="updated" content="today"><h1> The
  <b>tea</b>&nbsp;shop </h1><script>let hidden = 1</script>
<ul><li data-id="007"><a href="green"><b>Green</b></a> <span class="price"><del>$9</del> $4.50</span>
<i>hot</i><i>new</i>
<li data-id="008"><a href="/black"><b>Black</b></a> <span class="price">1.299,00 €</span></ul>"""


def extract(**settings):
    return line(node("Pick", "extract", **settings))


def picked(html, **settings):
    return extract(**settings).output({"html": html})


def test_fields_give_one_item():
    fields = {"name": "h1", "title": "title", "when": "meta", "first": "li @data-id", "code": "script"}
    assert picked(SHOP, fields=fields) == [
        {"name": "The tea shop", "title": "Shop", "when": "today", "first": "007", "code": "let hidden = 1"}
    ]


def test_each_gives_an_item_for_each_match():
    fields = {"id": "@data-id", "price": ".price as price", "tags": {"selector": "i", "all": True, "optional": True}}
    assert picked(SHOP, each="li", fields=fields) == [
        {"id": "007", "price": 4.5, "tags": ["hot", "new"]},
        {"id": "008", "price": 1299, "tags": []},
    ]


def test_without_fields_it_gives_the_text_a_line_for_each_block():
    assert picked("<style>p {}</style><p>a<b>b</b>\n c<p>d<br>e<pre>f\ng</pre>") == [{"text": "ab c\nd\ne\nf\ng"}]
    assert picked(SHOP, each="li b, a b") == [{"text": "Green"}, {"text": "Black"}]
    assert picked("<span>" * 5000 + "deep") == [{"text": "deep"}]


def test_a_field_is_sought_inside_its_match_and_then_on_it():
    assert picked("<div class=a>x<div>y</div></div>", each=".a", fields={"in": "div", "on": ".a"}) == [
        {"in": "y", "on": "x\ny"}
    ]


def test_links_are_made_absolute_by_where_the_page_came_from(site):
    site.routes |= {"/old": Answer("", 301, {"Location": "/shop/"}), "/shop/": SHOP}
    workflow = line(
        node("Fetch", "http", url=f"{site.url}/old"),
        node("Pick", "extract", html="{{ input.text }}", each="li", fields={"link": "b as link"}),
    )
    assert workflow.output() == [{"link": f"{site.url}/shop/green"}, {"link": f"{site.url}/black"}]


def test_links_follow_the_items_address_the_setting_and_the_pages_base():
    fields, html = {"link": {"selector": "img", "type": "link"}}, '<img src="a.png">'
    assert extract(fields=fields).output({"html": html, "url": "https://a.example/x/"}) == [
        {"link": "https://a.example/x/a.png"}
    ]
    assert picked('<base href="/y/">' + html, fields=fields, base="https://b.example") == [
        {"link": "https://b.example/y/a.png"}
    ]
    unknown = extract(fields=fields)
    assert unknown.output({"html": html}) == [{"link": "a.png"}] and unknown.step("Pick").notes


@pytest.mark.parametrize(
    ("settings", "cause", "otherwise"),
    [
        ({"each": ".gone"}, "“.gone”", []),
        ({"table": True}, "No table", []),
        ({"fields": {"x": ".gone"}}, "Field “x”", [{"x": None}]),
        ({"fields": {"x": "h1 @id"}}, "has no id", [{"x": None}]),
        ({"fields": {"x": "h1 as price"}}, "holds no price", [{"x": None}]),
        ({"each": "li", "fields": {"x": "i"}}, "Match 2", [{"x": "hot"}, {"x": None}]),
    ],
)
def test_no_match_fails_unless_optional(settings, cause, otherwise):
    assert cause in extract(**settings).failure({"html": SHOP})
    assert picked(SHOP, optional=True, **settings) == otherwise


def test_a_doubtful_number_fails_even_if_optional():
    assert "more than one" in extract(fields={"p": "p as price"}, optional=True).failure({"html": "<p>$19<sup>99"})


def test_the_decimal_mark_settles_what_the_pages_language_leaves_open():
    html = '<html lang="de-AT"><p>1,799 €'
    assert "1799 or 1.799" in extract(fields={"p": "p as price"}).failure({"html": html})
    assert picked(html, fields={"p": "p as price"}, decimal="comma") == [{"p": 1.799}]


@pytest.mark.parametrize(
    "settings",
    [
        {"each": "li["},
        {"fields": {"x": "a >> b"}},
        {"fields": {"x": "a as prize"}},
        {"fields": {"x": {"selecter": "a"}}},
        {"fields": {"x": {"selector": ["a"]}}},
        {"table": "table", "each": "tr"},
    ],
)
def test_a_wrong_setting_is_a_problem_before_any_run(settings):
    assert extract(**settings).codes == {"invalid-setting"}


def test_an_item_without_a_page_fails():
    assert "holds no page" in extract().failure({"id": 1})
    assert "no text" in extract(html="{{ input.page }}", optional=True).failure({"id": 1})


@pytest.mark.parametrize(
    ("rows", "items"),
    [
        ("<tr><th>ID<th>Name<tr><td>007<td>Tea<tr><td><td><tr><th>ID<th>Name<tr><td>8", [("007", "Tea"), ("8", "")]),
        ("<tr><th colspan=2>Stock<tr><th>ID<th>Name<tr><th>1<td>Tea<tfoot><tr><td>Sum<td>1", [("1", "Tea")]),
        ("<thead><tr><td>ID<td>Name<tbody><tr><td rowspan=2>1<td>a<tr><td>b", [("1", "a"), ("1", "b")]),
        ("<tr><th>ID<th>Name<tr><td>1<td><table><tr><td>a<td>b</table>", [("1", "a b")]),
    ],
)
def test_a_table_gives_an_item_for_each_row(rows, items):
    found = picked(f"<div id=stock><table>{rows}</table></div>", table="#stock")
    assert found == [{"ID": id, "Name": name} for id, name in items]


def test_every_column_gets_a_name_of_its_own():
    assert picked("<table><tr><td>a<td>b", table=True) == [{"column1": "a", "column2": "b"}]
    assert list(picked("<table><tr><th><th>N<th>N<tr><td>a<td>b<td>c", table=True)[0]) == ["column1", "N", "N 2"]
    stacked = "<table><tr><th rowspan=2>ID<th colspan=2>Price<tr><th>net<th>gross<tr><td>1<td>2<td>3"
    assert picked(stacked, table=True) == [{"ID": "1", "Price net": "2", "Price gross": "3"}]
