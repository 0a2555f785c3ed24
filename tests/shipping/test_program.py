"""What a package can lose on its way: files beside the code, and libraries that are imported late.

These run against the source, and against the wheel or the executable if SCRUBJAY names it.
"""

import html
import json
import re
import sys
from urllib.parse import urljoin

import openpyxl
import pytest

from tests.support.building import node
from tests.support.needs import need
from tests.support.site import Answer
from tests.support.wire import ClosedPort
from webapp.engine.node import NODE_TYPES
from webapp.formats import recipes
from webapp.nodes.browser import tools


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output(app, *nodes, **fields):
    run = app.run(app.add_line(*nodes, **fields))
    assert run["status"] == "success", run["message"]
    return run["output"]


def test_a_workflow_remembers_across_a_restart_and_between_app_and_command(program, tmp_path):
    (tmp_path / "counter.yaml").write_text(
        """format: 1
name: Counter
nodes:
  - {name: Start, type: manual, next: Count}
  - {name: Count, type: data-store, with: {operation: increment, key: n}, next: Double}
  - {name: Double, type: code, with: {script: "return {twice: input.value * 2}"}}
"""
    )
    workflow = {"id": program.command("import", "counter.yaml").stdout.strip()}
    assert program.start().run(workflow)["output"] == [{"twice": 2}]
    assert program.restart().command("run", "Counter").stdout == '{"twice":4}\n'
    assert program.run(workflow)["output"] == [{"twice": 6}]
    assert re.search(r"\d+\.\d+", program.command("--version").stdout)


def test_every_node_is_there(app):
    app.add(*(node(type, type) for type in NODE_TYPES))


def test_the_pages_are_there_with_all_that_they_load(app):
    app.run(app.add_line(node("Count", "data-store", operation="increment", key="n")))
    cookie = app.request("GET", app.address).headers["Set-Cookie"].split(";")[0]
    waiting, seen = ["/"], {"/"}
    while waiting:
        reply = app.request("GET", address := waiting.pop(), headers={"Cookie": cookie})
        assert reply.status < 400, f"{address}: {app.log.read_text()}"
        if reply.headers.get("Content-Type", "").startswith(("text/html", "text/css")):
            for link in re.findall(r'(?: href="| src="| hx-get="|url\("?)([^"#):]+)[")]', reply.data.decode()):
                path = (found := urljoin(address, html.unescape(link))).split("?")[0]
                waiting += [] if path in seen else [found]
                seen.add(path)
    assert {f"/recipes/{recipe.slug}" for recipe in recipes.every()} <= seen
    assert {"/static/vendor/htmx.min.js", "/static/vendor/inter-latin-wght-normal.woff2"} <= seen
    assert app.request("GET", "/static/vendor/licences/inter.txt", headers={"Cookie": cookie}).status == 200


def test_time_zones_need_none_of_the_systems(program):
    program.environment["PYTHONTZPATH"] = ""
    hour = node("Hour", "set", fields={"hour": "{{ formatDate('2030-01-01T00:00:00Z', 'HH') }}"})
    assert output(program.start(), hour, timezone="Asia/Tokyo") == [{"hour": "09"}]


def test_a_servflow_file_is_converted(app):
    file = 'actions:\n  greet: {type: static, config: {return: "{{ len \\"abc\\" }}"}}\n'
    reply = app.api("POST", "workflows", file)
    assert reply.status == 201, reply.data


def test_feeds_pages_and_workbooks_are_read(app, site, tmp_path):
    feed = '<rss version="2.0"><channel><item><guid>1</guid><title>Tea</title></item></channel></rss>'
    site.routes |= {"/feed": Answer(feed, headers={"Content-Type": "application/rss+xml"}), "/": "<b>€ 2.50</b>"}
    assert output(app, node("Feed", "feed", url=f"{site.url}/feed"))[0]["title"] == "Tea"
    price = node("Price", "extract", fields={"price": "b as price"})
    assert output(app, node("Get", "http", url=site.url), price) == [{"price": 2.5}]

    book = openpyxl.Workbook()
    for row in (["name"], ["Tea"]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert output(app, node("Read", "read-file", path=str(tmp_path / "book.xlsx"))) == [{"name": "Tea"}]


def test_a_notification_finds_its_plugin(app, site):
    site.routes["/told"] = {}
    output(app, node("Tell", "notify", to=site.url.replace("http", "json") + "/told", message="Hello"))
    assert site.calls[0].json["message"] == "Hello"


def test_the_database_driver_and_tls_get_as_far_as_connecting(app):
    with ClosedPort() as port:
        for asking in (
            node("Ask", "sql", database=f"postgresql://me@{port.address}/shop", query="SELECT 1", retries=0),
            node("Ask", "http", url=f"https://{port.address}/", retries=0),
        ):
            message = app.run(app.add_line(asking))["message"]
            assert "refused" in message
            assert "unexpected" not in message


def test_another_program_starts_with_the_users_own_environment(app):
    script = "import json, os; print(json.dumps(dict(os.environ)))"
    [result] = output(app, node("Run", "command", arguments=[sys.executable, "-c", script]))
    assert json.loads(result["stdout"]).get("LD_LIBRARY_PATH") == app.environment.get("LD_LIBRARY_PATH")


def test_the_browser_is_driven(app, site):
    need(tools.find_browser(), "Chromium")
    site.routes["/"] = "<p id='late'></p><script>late.textContent = 6 * 7</script>"
    read = node("Read", "read-text", target="#late", as_="number")
    assert output(app, node("Open", "open-page", url=f"{site.url}/"), read)[0]["value"] == 42


def test_data_goes_out_is_erased_and_comes_back(program):
    for arguments in (
        ["store", "set", "key", "a value to keep"],
        ["store", "export", "entries.csv"],
        ["store", "clear", "--with-runs", "--yes"],
        ["store", "import", "entries.csv"],
        ["backup", "backup"],
        ["store", "delete", "key"],
        ["restore", "backup"],
    ):
        assert (result := program.command(*arguments)).returncode == 0, result.stderr
    assert program.command("store", "get", "key").stdout == '"a value to keep"\n'
