import threading

import pytest

from tests.support.building import graph, line, node
from tests.support.process import until
from tests.support.site import Answer
from webapp.database import vault
from webapp.engine.run import Run
from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving import visit

READ_HEADING = node("Read", "read-text", target="h1")


def numbered(site):
    site.routes["/"] = lambda call: f"<h1>page {call.query['n']}</h1><button>Go</button>"
    return node("Open", "open-page", url=site.url + "/?n={{ input.n }}")


def texts(output):
    return [item["text"] for item in output]


def test_it_gives_the_page_as_its_scripts_made_it(browser, site):
    site.routes["/old"] = Answer("", 302, {"Location": "/new"})
    site.routes["/new"] = """<title>News</title><body><script>
        setTimeout(() => { document.body.innerHTML = "<p>" + 6 * 7 + " stories<p>Ready<p>Ready" }, 200)</script>"""
    [page] = line(node("Open", "open-page", url=f"{site.url}/old", wait_for="Ready")).output()
    assert (page["url"], page["title"]) == (f"{site.url}/new", "News")
    assert "<p>42 stories</p>" in page["html"]


def test_each_item_reads_its_own_page_however_many_there_are(browser, site, monkeypatch):
    monkeypatch.setattr(visit, "MAX_OPEN", 2)
    flow = line(numbered(site), node("Order", "sort", by="input.url", order="descending"), READ_HEADING)
    assert texts(flow.output([{"n": n} for n in (1, 2, "3&n=4")])) == ["page 3&n=4", "page 2", "page 1"]


def test_a_page_that_was_clicked_on_is_never_silently_loaded_again(browser, site, monkeypatch):
    monkeypatch.setattr(visit, "MAX_OPEN", 1)
    flow = line(numbered(site), node("Click", "click", target="Go"), READ_HEADING)
    assert "put the browser nodes in a Sub Flow" in flow.failure([{"n": 1}, {"n": 2}])


def test_a_run_finds_nothing_that_an_earlier_one_left_in_its_tab(on_page):
    flow = on_page("<script>document.title = sessionStorage.length + name; sessionStorage.x = name = 'left'</script>")
    assert [flow.output()[0]["title"] for _ in range(6)] == ["0"] * 6


def test_a_sub_flow_works_on_its_callers_page(browser, site):
    reader = line(READ_HEADING).plan.name
    flow = line(numbered(site), node("Call", "sub-flow", workflow=reader))
    assert texts(flow.output([{"n": 1}, {"n": 2}])) == ["page 1", "page 2"]


def test_a_page_that_a_sub_flow_opened_stays_open_unless_it_is_unclear_which(browser, site):
    opener = line(numbered(site)).plan.name
    flow = line(node("Call", "sub-flow", workflow=opener, inputs={"n": "{{ input.n }}"}), READ_HEADING)
    assert texts(flow.output({"n": 1})) == ["page 1"]
    assert "unclear which is this item's" in flow.failure([{"n": 1}, {"n": 2}])


def test_without_an_open_page_a_node_says_what_is_missing():
    assert "Put an Open Page before this node" in line(READ_HEADING).failure()


def test_an_error_page_fails_with_its_picture_unless_it_is_accepted(browser, site):
    flow = line(node("Open", "open-page", url=f"{site.url}/gone"))
    assert "answered with status 404" in flow.failure()
    assert flow.step("Open").picture.startswith(b"\xff\xd8")
    assert "Not found" in line(node("Open", "open-page", url=f"{site.url}/gone", any_status=True)).output()[0]["html"]


def test_a_passing_fault_is_tried_again(browser, site, clock):
    answers = iter([Answer("Busy", 503), "<title>Back</title>"])
    site.routes["/"] = lambda call: next(answers)
    assert line(node("Open", "open-page", url=site.url)).output()[0]["title"] == "Back"


def test_a_site_that_never_answers_fails_in_time_and_can_be_cancelled(browser, site):
    released = threading.Event()
    site.routes["/"] = lambda call: released.wait(30)
    assert (
        "did not load within 0.2 s" in line(node("Open", "open-page", url=site.url, timeout=0.2, retries=0)).failure()
    )
    site.calls.clear()
    run = Run(line(node("Open", "open-page", url=f"{site.url}/?again")).plan)
    threading.Thread(target=lambda: until(lambda: site.calls) and run.cancel()).start()
    assert run.execute().status == "cancelled"
    released.set()


def test_a_page_whose_script_is_stuck_fails_and_leaves_the_browser_usable(on_page, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(visit, "HUNG_SECONDS", 1)
        page = "<button onclick='while (true);'>Go</button>"
        assert "stopped answering" in on_page(page, node("Click", "click", target="Go", timeout=0)).failure()
    assert texts(on_page("<h1>Fine</h1>", READ_HEADING).output()) == ["Fine"]


def test_files_and_the_apps_token_cannot_be_opened(browser, site, data):
    flow = line(node("Open", "open-page", url="{{ input.url }}"))
    assert "is not a web address" in flow.failure({"url": (data / vault.FILE).as_uri()})
    assert "own token" in flow.failure({"url": f"{site.url}/?token={vault.read().token}"})
    assert not site.calls


def test_the_apps_cookie_does_not_stay_in_a_profile(browser, site):
    site.routes["/in"] = Answer("In", headers={"Set-Cookie": "scrubjay_8347=abc; HttpOnly"})
    site.routes["/out"] = "Out"
    line(node("In", "open-page", url=f"{site.url}/in"), node("Out", "open-page", url=f"{site.url}/out")).output()
    assert not any("scrubjay" in call.headers.get("cookie", "") for call in site.calls if call.path == "/out")


def test_without_a_browser_the_node_says_what_to_install(site, instance, monkeypatch, tmp_path):
    monkeypatch.setenv(tools.BROWSER_VARIABLE, str(tmp_path / "missing"))
    flow = graph(node("Start", "manual", next="Open"), node("Open", "open-page", url=site.url))
    assert list(flow.plan.by_name["Open"].node.remarks("UTC")) == [tools.BROWSER_ADVICE]
    assert tools.BROWSER_ADVICE in flow.failure(instance=instance)


def test_a_failure_quotes_neither_the_password_nor_the_query_of_its_address(browser, site):
    site.routes["/gone"] = Answer("Gone", 404)
    address = site.url.replace("//", "//jo:hunter22@") + "/gone?key=opensesame"
    message = line(node("Open", "open-page", url=address)).failure()
    assert f"{site.url}/gone" in message and "hunter22" not in message and "opensesame" not in message


def test_signing_in_at_a_malformed_address_is_refused():
    with pytest.raises(Refusal, match="not a valid address"):
        tools.sign_in("default", "http://[shop")
