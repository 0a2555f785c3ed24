from concurrent.futures import ThreadPoolExecutor

from tests.support.building import line, node, stored


def answers(workflow, *input, **options):
    given = []
    workflow.output(*input, reply=lambda answer, goes_on: given.append(answer), **options)
    return given


def test_the_caller_is_answered_once_and_the_items_go_on():
    workflow = line(node("First", "respond", status=201, body="{{ input.value }}"), node("Second", "respond"))
    assert answers(workflow, [1, 2]) == [{"status": 201, "headers": {}, "body": 1}]
    assert workflow.last.output == [{"value": 1}, {"value": 2}]


def test_without_a_body_it_sends_the_item():
    assert answers(line(node("Answer", "respond")), {"a": 1})[0]["body"] == {"a": 1}


def test_data_cannot_begin_another_header():
    workflow = line(node("Answer", "respond", headers={"X-Name": "{{ input.name }}"}))
    assert answers(workflow, {"name": "a\r\nSet-Cookie: b"})[0]["headers"] == {"X-Name": "a Set-Cookie: b"}


def test_memory_is_on_disk_before_the_caller_hears():
    seen = []
    workflow = line(node("Count", "data-store", operation="increment", key="n"), node("Answer", "respond"))
    with ThreadPoolExecutor() as elsewhere:
        workflow.output(reply=lambda *answer: seen.append(elsewhere.submit(stored).result()))
    assert seen == [{"n": 1}]


def test_with_no_caller_or_in_a_dry_run_it_passes_its_input_on():
    workflow = line(node("Answer", "respond"))
    assert workflow.output({"a": 1}) == [{"a": 1}]
    assert answers(workflow, dry=True) == []
