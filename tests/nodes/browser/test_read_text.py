import pytest

from tests.nodes.browser.timers import PAGE, Timer, timers
from tests.support.building import line, node
from tests.support.needs import need
from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving.ocr import Reading, Sighting
from webapp.nodes.browser.driving.times import time_in


def read(target, **settings):
    return node("Read", "read-text", target=target, **settings)


def test_a_target_is_a_label_a_caption_a_text_or_a_selector(on_page):
    page = """<p><span id=a>Labelled by</span> <output aria-labelledby=a>one</output></p>
        <label>Field: <input value=two></label>
        <dl><dt>Term</dt><dd>three</dd><dt>Other</dt><dd>no</dd></dl>
        <table><tr><th>Row<td>four</table>
        <div><div><b>Card</b></div><div>five</div></div>
        <p><b>Status:</b> six</p>
        <h1>Welcome back</h1><p class=note>seven<span hidden>no</span></p><p class=note hidden>no</p>
        <p>Delivery on Monday</p><summary>no</summary><p>Summary: eight</p>
        <iframe srcdoc="<p id=framed>nine"></iframe>
        <div><template shadowrootmode=open><p id=shadowed>ten</p></template></div>"""
    expected = {
        "Labelled by": "one",
        "Field": "two",
        "term": "three",
        "Row": "four",
        "Card": "five",
        "Status": "six",
        "Welcome back": "Welcome back",
        "h1": "Welcome back",
        "p.note": "seven",
        "Delivery": "Delivery on Monday",
        "Summary": "Summary: eight",
        "#framed": "nine",
        "#shadowed": "ten",
    }
    flow = on_page(page, node("Each", "split", list=list(expected)), read("{{ input.value }}", timeout=1))
    assert [item["value"] for item in flow.output()] == list(expected.values())


def test_a_number_is_read_as_the_page_writes_it(on_page):
    page = """<div><b>$1,204.50</b><small>Balance</small></div><p><span>Change</span><span>−3</span><span>7</span></p>
        <p lang=de id=german>1.204,5 kWh</p><p id=long>9007199254740993</p>
        <dl><dt>Slot 1<dd>40</dl><p>Slot 2: 50</p>"""
    targets = node("Each", "split", list=["Balance", "Change", "#german", "#long", "Slot 1", "Slot 2"])
    flow = on_page(page, targets, read("{{ input.value }}", as_="number", timeout=1))
    assert [item["value"] for item in flow.output()] == [1204.5, -3, 1204.5, 9007199254740993, 40, 50]


@pytest.mark.parametrize("caption", ["<span>Next Cycle</span>", "Next Cycle "])
def test_it_waits_for_a_late_value_and_keeps_it_in_a_variable(on_page, caption):
    page = f"<p>{caption}<span id=timer></span></p><p>12:00</p>"
    page += """<script>
        setTimeout(() => { timer.textContent = "--:--" }, 200); setTimeout(() => { timer.textContent = "04:20" }, 400)
        </script>"""
    flow = on_page(page, read("Next Cycle", as_="time", part="minutes", variable="minutes"))
    [found] = flow.output()
    assert (found["text"].removeprefix("Next Cycle "), found["value"]) == ("04:20", 20)
    assert flow.last.variables == {"minutes": 20}


def test_a_placeholder_is_not_taken_for_text(on_page):
    page = "<p id=state>Loading…</p><script>setTimeout(() => { state.textContent = 'Shipped' }, 300)</script>"
    assert on_page(page, read("#state")).output()[0]["value"] == "Shipped"


@pytest.mark.parametrize(("kind", "seen"), [("time", "soon"), ("number", "3 of 10")])
def test_what_cannot_be_read_as_asked_fails_with_what_was_seen_and_a_picture(on_page, kind, seen):
    flow = on_page(f"<p id=it>{seen}</p>", read("#it", as_=kind, variable="kept", timeout=0))
    assert f"“{seen}”" in flow.failure()
    assert flow.last.variables["kept"] is None
    assert flow.step("Read").picture.startswith(b"\xff\xd8")


def test_a_target_that_matches_nothing_lists_what_is_near(on_page):
    message = on_page("<p>Rewards</p><p>Next Cycle</p><input type=password>", read("Nxt Cycle", timeout=0)).failure()
    assert "Nothing on the page matches “Nxt Cycle”. Nearest: “Next Cycle”" in message
    assert "sign in" in message


def test_a_target_that_matches_several_things_names_each(on_page):
    message = on_page("<p class=price id=tea>4</p><p class=price id=jam>6</p>", read(".price", timeout=0)).failure()
    assert "“.price” matches 2 things. Name one of them: #tea (“4”); #jam (“6”)." in message


def test_painted_timers_are_read_by_ocr(browser, site):
    need(tools.find_tesseract(), "Tesseract")
    site.routes["/"] = PAGE + "<style>canvas { border: 2px solid grey; border-radius: 8px; margin: 0.4px }</style>"
    samples = [*timers(4, seed=7), Timer("04:20", ink="#fff", paper="#111")]
    flow = line(node("Open", "open-page", url="{{ input.url }}"), read("#painted", as_="time", timeout=0))
    output = flow.output([{"url": f"{site.url}/?{timer.query}"} for timer in samples])
    assert [item["value"] for item in output] == [timer.seconds for timer in samples]
    assert "“Closed”" in flow.failure({"url": f"{site.url}/?{Timer('Closed').query}"})
    assert "no writing" in flow.failure({"url": f"{site.url}/?{Timer(' ').query}"})


@pytest.mark.parametrize(
    ("readings", "signs"),
    [
        ([("04:20", 95)] * 4 + [("04:26", 90)], [1, 0, 0, 0, 0.5]),
        ([("04:20", 60)] * 5, [1, 0, 0, 0, 1]),
        ([("4:20", 95)] * 5, [1, 0, 0, 0, 1]),
        ([("64:20", 95)] * 5, [1, 0, 0, 0, 1]),
    ],
    ids=["disagreement", "low confidence", "an overlooked mark", "a dotted zero"],
)
def test_a_doubtful_picture_is_refused_with_what_it_looks_like(readings, signs):
    with pytest.raises(Refusal, match=r"not clear enough.*4:20"):
        Sighting(list(map(Reading._make, readings)), signs).agreed(time_in, checks_signs=True)


def test_without_tesseract_only_pictures_fail_and_say_what_to_install(on_page, monkeypatch):
    monkeypatch.setattr(tools, "find_tesseract", lambda: None)
    flow = on_page("<p>Words</p><canvas></canvas>", node("Words", "read-text", target="p"), read("canvas"))
    assert tools.OCR_ADVICE in flow.failure()
    assert flow.step("Words").failure_count == 0
    assert tools.OCR_ADVICE in flow.plan.by_name["Read"].node.remarks("UTC")
