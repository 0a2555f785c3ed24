"""Click, Type and Screenshot."""

import struct
import threading

import pytest

from tests.support.building import line, node
from tests.support.process import until
from tests.support.site import Answer
from webapp.database import vault

SEND = """<script>const send = (id) => fetch("/deliver", {method: "POST", body: JSON.stringify({id})})</script>"""


def click(target, **settings):
    return node("Click", "click", target=target, **settings)


def test_a_click_ends_once_its_requests_and_those_that_follow_have_ended(on_page, site):
    site.routes["/slow"] = lambda call: threading.Event().wait(0.3)
    page = f"""{SEND}<h1>Collect</h1><button onclick="fetch('/slow').then(() => send(1))">🎁 <b>Collect</b></button>"""
    assert on_page(page, click("Collect")).output()[0]["title"] == "Page"
    assert site.delivered == [{"id": 1}]


def test_a_late_button_is_preferred_to_a_heading_of_its_name(on_page, site):
    page = f"""{SEND}<h1>Collect</h1><button hidden onclick=send(1) style="text-transform: uppercase">Collect</button>
        <script>setTimeout(() => document.querySelector("button").hidden = false, 300)</script>"""
    on_page(page, click("Collect")).output()
    assert site.delivered == [{"id": 1}]


def test_a_request_that_the_page_puts_off_is_not_cut_off(on_page, site):
    on_page(f'{SEND}<button onclick="setTimeout(send, 400, 1)">Save</button>', click("Save")).output()
    assert until(lambda: site.delivered) == [{"id": 1}]


def test_a_page_that_polls_and_streams_does_not_hold_a_click_up(on_page, site):
    page = """<script>const poll = () => fetch("/poll").then(poll)</script>
        <button onclick="poll(); new EventSource('/stream')">Watch</button>"""
    flow = on_page(page, click("Watch"))
    flow.output()
    assert flow.step("Click").notes == []


def test_a_question_is_confirmed_and_a_rejected_sending_fails_the_click(on_page, site):
    site.rejects = lambda item: True
    flow = on_page(f"""{SEND}<button onclick="confirm('Sure?') && send(1)">Go</button>""", click("Go"))
    rejection = f"The page's POST to {site.url}/deliver was answered with status 500."
    assert rejection in flow.failure()
    assert flow.step("Click").notes == ["The page asked “Sure?”, and got OK."]
    lenient = line(node("Open", "open-page", url=site.url, any_status=True), click("Go"))
    lenient.output()
    assert rejection in lenient.step("Click").notes


@pytest.mark.parametrize("window", ["_self", "_blank"])
def test_later_nodes_are_on_the_page_that_a_click_led_to(on_page, site, window):
    site.routes["/next"] = lambda call: threading.Event().wait(0.2) or "<h1>Second</h1>"
    page = f"<h1>First</h1><a href=/next target={window}>More</a>"
    assert on_page(page, click("More"), node("Read", "read-text", target="h1")).output()[0]["text"] == "Second"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<button onclick=send(1)>Delete account</button>", "Nearest: “Delete account”"),
        ("<button onclick=send(1)>Delete</button><button onclick=send(2)>Delete</button>", "matches 2 things"),
        ("<button onclick=send(1) disabled>Delete</button>", "it is disabled"),
    ],
)
def test_nothing_is_clicked_on_a_guess(on_page, site, page, cause):
    assert cause in on_page(SEND + page, click("Delete", timeout=0)).failure()
    assert site.delivered == []


def test_a_form_is_filled_in_and_sent(on_page, site):
    vault.set_secret("PASSWORD", "hunter22")
    site.routes["/done"] = Answer("<h1>Done</h1>")
    page = """<form action=/done method=post><label>Name * <input name=name value=old></label>
        <div><span>Size</span><select name=size><option>S<option value=l>Large</select></div>
        <label for=ok>I agree</label><input id=ok name=ok type=checkbox>
        <input type=password name=key placeholder=Password><button>Send</button></form>"""
    flow = on_page(
        page,
        node("Name", "type-text", target="Name", text="Zoë & co"),
        node("Size", "type-text", target="Size", text="Large"),
        click("I agree"),
        node("Key", "type-text", target="Password", text="{{ secrets.PASSWORD }}", enter=True),
    )
    flow.output()
    sent = [call.body for call in site.calls if call.path == "/done"]
    assert sent == [b"name=Zo%C3%AB+%26+co&size=l&ok=on&key=hunter22"]


def test_a_screenshot_is_of_the_whole_page_or_of_one_thing(on_page, tmp_path):
    whole, part = tmp_path / "new" / "whole.png", tmp_path / "part.png"
    page = "<body style='margin: 0; height: 2000px'><div id=box style='width: 50px; height: 30px'></div>"
    shots = node("Whole", "screenshot", path=str(whole)), node("Part", "screenshot", path=str(part), target="#box")
    on_page(page, *shots).output()
    assert [struct.unpack(">II", file.read_bytes()[16:24]) for file in (whole, part)] == [(1280, 2000), (50, 30)]


def test_a_screenshot_cannot_replace_a_file_of_another_kind(on_page, tmp_path):
    [problem] = on_page("", node("Shot", "screenshot", path=str(tmp_path / "notes.txt"))).problems
    assert "must end in .png or .jpg" in problem.message


def test_a_dry_run_reads_and_only_rehearses_the_rest(on_page, site, tmp_path):
    flow = on_page(
        f"{SEND}<h1>Hello</h1><input aria-label=Note oninput=send(1)><button onclick=send(2)>Go</button>",
        node("Type", "type-text", target="Note", text="hi"),
        click("Go"),
        node("Shot", "screenshot", path=str(tmp_path / "page.png")),
        node("Read", "read-text", target="h1"),
    )
    assert flow.output(dry=True)[0]["text"] == "Hello"
    assert [undone["node"] for undone in flow.last.would] == ["Type", "Click", "Shot"]
    assert site.delivered == []
    assert not (tmp_path / "page.png").exists()
