import json

import pytest

from tests.support.building import Workflow
from tests.support.unattended import notices
from webapp.engine import workflows
from webapp.errors import NotFound, Refusal
from webapp.formats import recipes
from webapp.formats.workflow_file import read_workflow, write_workflow

ORIGIN = "http://127.0.0.1:1"
HOSTILE = ["{{ 6 * 7 }}", "a{", '"); throw 1; ("', "'{{ run.id }}'", "<<to>>", "back\\slash", "x.y z", "${1}`"]


def built(slug, **answers):
    return Workflow(workflows.create(recipes.build(slug, answers, ORIGIN)).id)


@pytest.mark.parametrize("slug", [file.stem for file in sorted(recipes._GALLERY.glob("*.yaml"))])
def test_every_recipe_works_with_its_examples_and_has_no_problems(slug):
    needed = [blank for blank in recipes.get(slug).blanks if blank.required]
    workflow = built(slug, **{blank.name: blank.placeholder for blank in needed})
    assert workflow.problems == []
    file = write_workflow(workflow.plan.document)
    assert "<<" not in file
    assert read_workflow(file.encode()) == workflow.plan.document


def test_the_gallery_begins_with_the_feed_watcher():
    assert recipes.every()[0].slug == "new-feed-entries"
    with pytest.raises(NotFound):
        recipes.get("../recipes")


@pytest.mark.parametrize(
    ("slug", "answers", "message"),
    [
        ("new-feed-entries", {"feeds": " \n"}, "Feeds is missing"),
        ("new-feed-entries", {"feeds": "my blog"}, "Feeds: “my blog” is not a web address"),
        ("new-feed-entries", {"feeds": ORIGIN, "every": "often"}, "Check every: “often” is not a duration"),
        ("new-feed-entries", {"feeds": ORIGIN, "to": "Ada"}, "Tell me in: "),
        ("new-feed-entries", {"feeds": ORIGIN, "first_run": "x"}, "Entries that are there already: "),
        ("new-feed-entries", {"feeds": ORIGIN, "to": "{{ input.phone }}"}, "Tell me in: "),
        ("daily-digest", {"feeds": ORIGIN, "at": "dawn"}, "Send it at: "),
        ("price-dropped", {"url": ORIGIN, "selector": "p[["}, "Where the price is: "),
        ("rate-limit", {"allow": "many"}, "Requests allowed: “many” is not a number"),
        ("rate-limit", {"allow": "-1"}, "Requests allowed: -1 is too small"),
        ("new-files", {"folder": "scans"}, "Folder: give its whole path"),
    ],
)
def test_a_bad_answer_is_refused_by_its_label(slug, answers, message):
    with pytest.raises(Refusal) as refusal:
        built(slug, **answers)
    assert str(refusal.value).startswith(message)


@pytest.mark.parametrize("answer", HOSTILE)
def test_an_answer_stays_text_in_a_field_name_a_path_and_a_plain_setting(answer, tmp_path):
    file = tmp_path / f"{answer}.json"
    file.write_text("[]")
    sheet = built("new-spreadsheet-rows", path=str(file), column=answer)
    sheet.output()
    file.write_text(json.dumps([{answer: 1, "n": 1}, {answer: 1, "n": 2}]))
    assert sheet.output() == [{answer: 1, "n": 1}]
    assert built("new-files", folder=str(file)).plan.triggers[0].node.path == str(file)


def test_an_answer_stays_text_beside_an_expression(site):
    url = site.url + "/?q={{ 6 * 7 }}{"
    built("site-down", url=url, confirm="1").output()
    assert (notices()[0].title, site.calls[0].query) == (f"{url} is down", {"q": "{{ 6 * 7 }}{"})


def test_dots_in_a_field_lead_inside():
    hook = built("webhook-without-repeats", id="event.the id")
    calls = [{"body": {"event": {"the id": id}, "try": number}} for number, id in enumerate("aab")]
    assert [hook.output(call)[0]["repeat"] for call in calls] == [False, True, False]


def test_whom_to_tell_may_name_a_secret():
    document = recipes.build("site-down", {"url": "https://example.com", "to": "{{ secrets.PHONE }}"}, "")
    assert {spec.settings["to"] for spec in document.nodes if spec.type == "notify"} == {"{{ secrets.PHONE }}"}
