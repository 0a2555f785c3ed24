import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.building import stored
from tests.support.servflow import Imported, answering, file_answering, refusal_of
from tests.support.site import Answer
from webapp.database import vault
from webapp.formats.workflow_file import read_workflow, write_workflow

CACHE = """
name: Species
http: {listenPath: /species, method: GET, next: action.look}
actions:
  look:
    type: memory_fetch
    config:
      key: "species_{{ param \\"ring\\" }}"
    next: conditional.known

conditionals:
  known: {expression: '{{ notempty .look "" }}', onTrue: response.quick, onFalse: action.ask}

actions:
  ask:
    type: fetch
    config:
      integrationID: field-notes
      table: birds
      filters: [{field: ring, operator: eq, value: '{{ param "ring" }}'}]
      single: true
    next: action.keep
  keep:
    type: memory_store
    config: {key: 'species_{{ param "ring" }}', contents: "{{ jsonout .ask }}"}
    next: response.slow

responses:
  quick: {statusCode: 200, body: {from: memory, bird: "{{ .look }}"}}
responses:
  slow: {statusCode: 200, body: {from: table, bird: "{{ .ask }}"}}
"""

LIMIT = """
http: {listenPath: /knock, next: action.so_far}
actions:
  so_far: {type: memory_fetch, config: {key: 'knocks_{{ param "who" }}'}, next: action.add}
  add:
    type: javascript
    config: {script: "function servflowRun(vars) { return Number(vars.so_far) + 1 }"}
    next: action.keep
  keep:
    type: memory_store
    config: {key: 'knocks_{{ param "who" }}', contents: "{{ .add }}"}
    next: conditional.few
conditionals:
  few: {expression: "{{ le .add 12 }}", onTrue: response.open, onFalse: response.shut}
responses:
  open: {statusCode: 204}
  shut: {statusCode: 429}
"""

ISSUE = """
http: {listenPath: /issue, method: POST, next: action.visitor}
actions:
  visitor:
    type: javascript
    config:
      script: |
        function servflowRun(vars, requestBody) {
          return { ...JSON.parse(requestBody), pass: Math.random().toString(16).slice(2) };
        }
    next: action.keep
  keep:
    type: memory_store
    config:
      key: pass_{{ .visitor.pass }}
      contents: |
        {"name": "{{ .visitor.name }}", "since": "{{ now }}", "likes": {{ jsonout .visitor.likes }}}
    next: response.issued
responses:
  issued: {code: 201, template: "{{ .visitor.pass }}"}
"""

CHECK = """
http: {listenPath: "/check/{pass}", method: GET, next: $action.find}
actions:
  find: {type: memory_fetch, config: {key: 'pass_{{ urlparam "pass" }}'}, next: conditional.valid}
conditionals:
  valid: {expression: '{{ notempty .find "" }}', onTrue: response.yes, onFalse: response.no}
responses:
  yes: {code: 200, template: "{{ .find }}"}
  no: {code: 401}
"""


@pytest.fixture
def birds(tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as database:
        database.executescript(
            """CREATE TABLE birds (ring INTEGER, kind TEXT, "order" INTEGER);
            INSERT INTO birds VALUES (4, 'Wren', 1), (5, 'Jay', 2), (6, 'Jackdaw', 3)"""
        )
    vault.set_secret("field-notes", str(tmp_path / "notes.db"))


def test_a_cache_reads_its_database_once_a_launch(birds, reopen):
    cache = Imported(CACHE)
    assert (cache.plan.name, cache.problems) == ("Species", [])
    assert cache.call(query={"ring": "4"})["body"] == {"from": "table", "bird": {"ring": 4, "kind": "Wren", "order": 1}}
    assert cache.call(query={"ring": "4"})["body"] == {"from": "memory", "bird": '{"ring":4,"kind":"Wren","order":1}'}
    assert cache.call(query={"ring": "4 OR 1 = 1"})["body"] == {"from": "table", "bird": {}}
    reopen()
    assert cache.call(query={"ring": "4"})["body"]["from"] == "table"


def test_a_rate_limit_is_exact_across_callers_and_workflows():
    doors = [Imported(LIMIT), Imported(LIMIT)]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda door: door.call(query={"who": "owl"})["status"], doors * 15))
    assert (statuses.count(204), statuses.count(429)) == (12, 18)
    assert doors[0].call(query={"who": "jay"})["status"] == 204
    assert stored(scope="session", collection="servflow") == {"knocks_jay": "1", "knocks_owl": "30"}


def test_a_session_or_token_from_one_file_is_found_by_another_and_has_no_ttl(clock):
    visitor = {"name": 'Ann", "admin": "yes\n\\', "likes": {"seeds": [1]}}
    issued = Imported(ISSUE).call(body=visitor, headers={"content-type": "application/json"})
    assert issued["status"] == 201
    clock.advance(10**9)
    check = Imported(CHECK)
    session = json.loads(check.call(params={"pass": issued["body"]})["body"])
    assert len(session.pop("since")) == len("2031-05-06 07:08:09")
    assert session == visitor
    assert check.call(params={"pass": "guess"})["status"] == 401


def test_it_answers_over_http(app):
    url = app.api("POST", "workflows?enabled=true", ISSUE).json()["webhook_url"]
    check = app.api("POST", "workflows?enabled=true", CHECK).json()["webhook_url"]
    token = app.request("POST", f"{url}/issue", json={"name": "Ann"}).data.decode()
    assert app.request("GET", f"{check}/check/{token}").json()["name"] == "Ann"


@pytest.mark.parametrize("file", [CACHE, LIMIT, ISSUE, CHECK])
def test_the_result_is_an_ordinary_workflow_that_exports_and_imports(file):
    document = read_workflow(file.encode())
    assert read_workflow(write_workflow(document).encode()) == document


def test_a_fragment_starts_by_hand_at_its_first_action_and_takes_parameters_as_input():
    fragment = Imported("actions:\n  keep: {type: memory_store, config: {key: 'k{{ param \"id\" }}', contents: 7}}")
    assert fragment.output({"id": 3}) == [{"key": "k3", "value": "7"}]


def test_contents_may_be_a_mapping():
    contents = {"a": {"b": ['{{ param "q" }}', 1]}, "c": 'x{{ param "q" }}', "d": "{{ .none }}"}
    answering("", keep=("memory_store", {"key": "k", "contents": contents})).call(query={"q": '"'})
    assert json.loads(stored()["k"]) == {"a": {"b": ['"', 1]}, "c": 'x"'}


def test_a_missing_key_is_empty_text():
    assert answering({"v": "{{ .find }}"}, find=("memory_fetch", {"key": "k"})).call()["body"] == {"v": ""}


def test_a_missing_step_is_a_failing_stop_that_names_it():
    fragment = Imported("actions:\n  one: {type: static, config: {return: 1}, next: action.send_mail}")
    assert fragment.problems == []
    assert "action.send_mail" in fragment.failure()


def test_an_action_that_the_file_lacks_is_noted_on_the_node_that_reads_it():
    assert "“user”" in answering("{{ .user.id }}").plan.document.node("answer").note


@pytest.mark.parametrize("result", [[1, 2], [], {"value": 1}, {"a": [2**63]}, 0, False, None, "", "{{ 1 }}"])
def test_a_result_is_never_wrapped_or_split(result):
    give = ("javascript", {"script": "function servflowRun(_, body) { return JSON.parse(body).r }"})
    relay = ("javascript", {"script": "const servflowRun = (vars) => [vars.give]"})
    echo = answering(["{{ .give }}", "{{ .variable_actions_relay }}"], give=give, relay=relay)
    assert echo.call(body={"r": result}, headers={"content-type": "application/json"})["body"] == [result, [result]]


def test_a_script_gets_the_body_as_text_and_parameters_and_keeps_its_own_names():
    script = (
        "const outputs = twice(1); function servflowRun(vars, body, params) { return [outputs, vars, body, params] }"
    )
    echo = answering(
        "{{ .run }}", run=("javascript", {"script": script, "dependencies": "const twice = (n) => n * 2;"})
    )
    answer = echo.call(query={"a": ["1", "2"], "id": "query"}, params={"id": "path"})
    assert answer["body"] == [2, {}, "", {"a": "1", "id": "path"}]


def test_steps_whose_names_look_alike_stay_apart():
    names = ["get_user", "getUser", "Request", "parameters", "answer", "_"]
    actions = {name: ("static", {"return": name}) for name in names}
    flow = answering([*(f"{{{{ .{name} }}}}" for name in names), '{{ param "q" }}'], **actions)
    assert (flow.problems, flow.call(query={"q": "q"})["body"]) == ([], [*names, "q"])


def test_a_failure_takes_the_fail_wire_and_can_be_read():
    flow = Imported("""
        http: {next: action.risky}
        actions:
          risky:
            type: javascript
            config: {script: "function servflowRun() { throw Error('Oh no') }"}
            fail: response.sorry
        responses:
          sorry:
            code: 502
            responseObject: {fields: {why: {value: "{{ .error }}"}, more: {fields: {ok: {value: false}}}}}
    """)
    answer = flow.call()
    assert (answer["status"], answer["body"]["more"]) == (502, {"ok": False})
    assert "Oh no" in answer["body"]["why"]


def test_a_template_that_spells_json_is_sent_as_json():
    flow = Imported(
        """{"http": {"next": "response.r"},\n\t"responses": {"r": {"template": "{\\"n\\": {{ param `n` }} }"}}}"""
    )
    assert flow.call(query={"n": "5"}) == {
        "status": 200,
        "headers": {"Content-Type": "application/json"},
        "body": '{"n": 5 }',
    }
    flow.failure({"query": {"n": '5, "admin": true'}})


@pytest.mark.parametrize(
    ("filters", "rings"),
    [
        ([], [4, 5, 6]),
        ([{"field": "order", "operator": "gte", "value": 2}, {"field": "ring", "operator": "ne", "value": 6}], [5]),
        ([{"field": "Kind", "operation": "like", "comparator": "Ja%"}], [5, 6]),
        ([{"field": "ring", "operator": "lt", "value": 0}], []),
    ],
)
def test_fetch_gives_the_rows_that_pass_every_filter(birds, filters, rings):
    rows = ("fetch", {"integrationID": "field-notes", "table": "birds", "filters": filters})
    count, found = answering(["{{ len .rows }}", "{{ .rows }}"], rows=rows).call()["body"]
    assert (count, [row["ring"] for row in found]) == (len(rings), rings)
    assert rings or found == {}


@pytest.mark.parametrize(("field", "cause"), [("ring", "No row"), ("rung", "no such column")])
def test_fetch_can_fail_without_a_row_and_does_for_a_misspelt_column(birds, field, cause):
    config = {"integrationID": "field-notes", "table": "birds", "filters": [{"field": field, "value": 9}]}
    assert cause in answering("", rows=("fetch", config | {"failIfEmpty": True})).failure({})


def test_http_sends_a_callers_text_as_data_and_gives_the_answer_whole(site):
    site.routes["/log"] = Answer({"ids": [1, 2]}, 202)
    config = {
        "url": site.url + '/log?q={{ param "q" }}',
        "method": "post",
        "headers": {"X-Key": '{{ secret "KEY" }}'},
        "body": '{"q": "{{ param "q" }}"}',
        "expectedResponseCode": "202",
        "responsePath": "ids",
    }
    vault.set_secret("KEY", "open sesame")
    assert answering("{{ .log }}", log=("http", config)).call(query={"q": 'a&b="'})["body"] == [1, 2]
    [call] = site.calls
    assert call.query == call.json == {"q": 'a&b="'}
    assert (call.headers["x-key"], call.headers["content-type"]) == ("open sesame", "application/json")


@pytest.mark.parametrize(
    ("expectation", "cause"),
    [
        ({"expectedResponseCode": 200}, "not 200"),
        ({"responsePath": "a.b"}, "no a.b"),
        ({"failIfResponseEmpty": True}, "empty"),
    ],
)
def test_http_fails_only_where_it_is_told_to(site, expectation, cause):
    site.routes["/"] = Answer("", 404)
    assert answering(["{{ .get }}"], get=("http", {"url": site.url})).call()["body"] == [""]
    assert cause in answering("", get=("http", {"url": site.url} | expectation)).failure({})


@pytest.mark.parametrize(
    ("file", "line", "named"),
    [
        ("actions:\n  a:\n    type: jwt\n    dispatch: [x]", 3, "jwt"),
        ("actions:\n  a: {config: {}}", 2, "type"),
        ("actions:\n  a:\n    type: static\n    config: {return: 1}\n    dispatch: [action.b]", 5, "dispatch"),
        ("actions:\n  a:\n    type: memory_store\n    config:\n      key: k", 4, "contents"),
        ("actions:\n  a:\n    type: memory_fetch", 3, "key"),
        ("actions:\n  a:\n    type: memory_fetch\n    config:\n      key: k\n      ttl: 5", 6, "ttl"),
        ("actions:\n  a:\n    type: memory_fetch\n    config:\n      key: {{ .a }}", 5, "quotes"),
        ("actions:\n  a:\n    type: static\n    config: {return: 1}\n    next: b", 5, "action.NAME"),
        ("actions:\n  a: {type: javascript, config: {script: 'function servflowRun( {'}}", 2, "SyntaxError"),
        ("actions:\n  a: {type: javascript, config: {script: 'return 1'}}", 2, "servflowRun"),
        (
            "actions:\n  a:\n    type: javascript\n    config:\n      script: |\n        //\n        '{{ .b }}'",
            7,
            "template",
        ),
        ("actions:\n  a: {type: fetch, config: {integrationID: d, table: 'a; b'}}", 2, "a; b"),
        ("actions:\n  a: {type: http, config: {url: 'http://localhost', responsePath: 'a.#.b'}}", 2, "a.#.b"),
        ("actions: [a]", 1, "mapping"),
        ("responses:\n  a: {}\nresponses:\n  a: {}", 4, "line 2"),
        ("responses:\n  a:\n    type: file", 3, "file"),
        ("responses:\n  a:\n    code: 99", 2, "99"),
        ("responses:\n  a:\n    body: x\n    template: y", 4, "template"),
        ("responses:\n  a:\n    template: |\n      one\n      {{ range $x := .a }}", 5, "range"),
        ("conditionals:\n  a:\n    structure: [[{}]]", 3, "structure"),
        ("responses: {a: {}}\nintegrations: {db: {type: mongo}}", 2, "secret"),
        ("http:\n  next: response.a\n  corsAllowedOrigins: ['*']", 3, "corsAllowedOrigins"),
        ("http:\n  next: response.a\n  listenPath: '/{id:[0-9]+}'", 1, "Path"),
    ],
)
def test_what_cannot_be_imported_is_refused_by_name_and_line(file, line, named):
    message = refusal_of(file)
    assert message.startswith(f"Line {line}: ") and named in message, message


def test_a_small_file_that_would_make_a_huge_workflow_is_refused():
    file = file_answering("", **{f"{'a' * 150}{number}": ("static", {"return": 1}) for number in range(50)})
    for action in file["actions"].values():
        action["fail"] = "response.answer"
    file["responses"]["answer"]["body"] = "{{ .error }}" * 1_000
    assert "5 MiB" in refusal_of(json.dumps(file))
