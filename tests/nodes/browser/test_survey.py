from tests.support.building import node
from webapp.nodes.browser import tools

PAGE = """<h1>Shop</h1><label>Search <input value=jam></label>
<ul id=list><li><b class=price>4</b> <button>Buy</button><li><b class=price>6</b> <button>Buy</button></ul>
<p id=x-48213>Made up</p><p id="a:b">Odd</p><p hidden>Hidden</p><a href=/next><i>Next</i></a><a href=/>{{ x }}</a>
<div style="position: absolute; left: 30px; top: 1500px; width: 200px; height: 40px" class=low>Far down</div>"""


def test_every_spot_on_the_picture_has_a_target_that_names_it_alone(on_page, site):
    on_page(PAGE)
    survey = tools.survey_page("default", site.url)
    targets = {spot.text: spot.target for spot in survey.spots}
    assert survey.picture.startswith(b"\xff\xd8")
    assert (survey.width, survey.height) == (1280, 1540)
    assert [spot[:4] for spot in survey.spots if spot.target == "div.low"] == [(30, 1500, 200, 40)]
    assert (targets["jam"], targets["Next"], targets["6"]) == ("Search", "Next", "#list > li:nth-of-type(2) > b")
    assert "48213" not in targets["Made up"]
    assert "Hidden" not in targets

    each = node("Each", "split", list=[spot.target for spot in survey.spots])
    flow = on_page(PAGE, each, node("Read", "read-text", target="{{ input.value }}"))
    assert [item["text"] for item in flow.output()] == [spot.text for spot in survey.spots]
