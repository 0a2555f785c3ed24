import json

import pytest

from tests.support.building import file_of, node, wired
from webapp.values import MIB

COUNT = node("Count", "data-store", operation="increment", key="n")
SET = node("Set", "data-store", operation="set", key="{{ input.key }}", value="{{ input.value }}")


@pytest.fixture(scope="module")
def app(shared_app):
    return shared_app


def test_a_workflow_is_imported_replaced_with_its_memory_and_deleted(app):
    created = app.api("POST", "workflows", "format: 1\nname: Draft\nnodes: [{name: A, type: manual, next: B}]")
    workflow = created.json()
    assert (created.status, workflow["name"], workflow["webhook_url"]) == (201, "Draft", None)
    assert [list(problem) for problem in workflow["problems"]] == [["node", "level", "code", "message"]]
    path = f"workflows/{workflow['id']}"
    for number in (1, 2):
        file = file_of(*wired(node("Start", "manual"), COUNT))
        assert app.api("PUT", path, file).json()["problems"] == []
        assert (app.api("GET", path).json(), app.run(workflow)["output"][0]["value"]) == (file, number)
    assert (app.api("DELETE", path).status, app.api("GET", path).status) == (200, 404)
    assert app.stored(f"workflow={workflow['id']}") == {"n": 2}


def test_a_run_is_answered_when_it_has_ended_even_if_it_failed(app):
    workflow = app.add_line(node("Stop", "stop", status="failure", message="No"), variables={"v": 2**64})
    run = app.run(workflow, {"id": 2**63 + 1})
    assert run == {
        "id": run["id"],
        "status": "failure",
        "message": "No",
        "output": [{"id": 2**63 + 1}],
        "variables": {"v": 2**64},
    }


def test_instances_secrets_and_dry_runs(app):
    assert app.api("POST", "instances", {"name": "shop"}).status == 201
    assert app.api("PUT", "secrets/KEY", {"value": "hunter2-hunter2"}).status == 200
    workflow = app.add_line(node("Set", "data-store", operation="set", key="k", value="{{ secrets.KEY }}"))
    replies = [app.run(workflow, dry_run=True), app.run(workflow, instance="shop")]
    entries = app.api("GET", f"store?workflow={workflow['id']}").json()["entries"]
    assert [entry["instance"] for entry in entries] == ["shop"]
    assert "hunter2" not in json.dumps([replies, entries, app.api("GET", "runs").json()]) + app.log.read_text()


def test_undo_names_what_it_leaves(app):
    workflow = app.add_line(SET)
    mistake = app.run(workflow, [{"key": "a", "value": 1}, {"key": "b", "value": 1}])
    app.run(workflow, {"key": "b", "value": 2})
    undone = app.api("POST", f"runs/{mistake['id']}/undo").json()
    assert (undone["restored"], [left["key"] for left in undone["changed_since"]]) == (1, ["b"])
    assert app.stored(f"workflow={workflow['id']}") == {"b": 2}


def test_runs_are_listed_newest_first(app):
    workflow = app.add_line(COUNT)
    ids = [app.run(workflow)["id"] for _ in range(3)]
    for before, expected in [(10**30, ids[::-1]), (ids[1], ids[:1])]:
        runs = app.api("GET", f"runs?workflow={workflow['id']}&before={before}").json()["runs"]
        assert [run["id"] for run in runs] == expected


def test_the_store_is_paged_and_cleared(app):
    workflow = app.add_line(SET)
    app.run(workflow, [{"key": key, "value": None} for key in "cab"])
    query = f"store?scope=workflow&workflow={workflow['id']}"
    first = app.api("GET", f"{query}&limit=2").json()
    second = app.api("GET", f"{query}&limit=2&after={first['next']}").json()
    assert ([entry["key"] for entry in first["entries"] + second["entries"]], second["next"]) == (["a", "b", "c"], None)
    assert [app.api("DELETE", query + key).json() for key in ("&key=b", "")] == [{"cleared": 1}, {"cleared": 2}]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "workflows", b"\xff", 400),
        ("POST", "workflows?enabled=maybe", file_of(), 400),
        ("POST", "workflows/nothing/runs", {}, 404),
        ("POST", "workflows/ID/runs", "{", 400),
        ("POST", "workflows/ID/runs", [], 400),
        ("POST", "workflows/ID/runs", {"dryrun": True}, 400),
        ("POST", "workflows/ID/runs", {"instance": "nowhere"}, 404),
        ("POST", f"runs/{10**30}/undo", None, 404),
        ("POST", "runs/abc/undo", None, 404),
        ("POST", "instances", {"name": "default"}, 409),
        ("PUT", "secrets/two%20words", {"value": "abcd"}, 400),
        ("PUT", "secrets/KEY", {"value": 5}, 400),
        ("GET", "store?limit=many", None, 400),
        ("DELETE", "store?scope=sharde", None, 400),
        ("DELETE", "store?colection=a", None, 400),
        ("DELETE", "store?workflow=nothing", None, 404),
        ("PATCH", "store", None, 405),
        ("GET", "nothing", None, 404),
    ],
)
def test_a_wrong_request_gets_an_error_as_json(app, method, path, body, status):
    reply = app.api(method, path.replace("ID", app.add_line(COUNT)["id"]), body)
    assert (reply.status, list(reply.json())) == (status, ["error"])


def test_input_of_any_depth_is_run_or_refused_and_the_app_goes_on(app):
    app.api("PUT", "secrets/DEEP", {"value": "deep secret"})
    workflow = app.add_line(node("Same", "filter", condition="true"))
    for depth in [400, 600, *range(940, 1001, 4)]:
        body = '{"input":' + '{"a":' * depth + '"deep secret"' + "}" * (depth + 1)
        reply = app.api("POST", f"workflows/{workflow['id']}/runs", body)
        assert reply.status in (200, 400) and b"unexpected" not in reply.data, depth
    assert app.run(workflow)["status"] == "success"


def test_a_request_past_the_limit_is_refused_unread(app):
    headers = {"Authorization": f"Bearer {app.token}", "Content-Length": str(101 * MIB)}
    reply = app.request("POST", "/api/instances", headers=headers, body=b"{", timeout=10)
    assert reply.status == 413 and "100 MiB" in reply.json()["error"]
