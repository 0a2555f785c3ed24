"""ServFlow files, imported and called in this process."""

import json

import pytest

from tests.support.building import Workflow
from webapp.engine import workflows
from webapp.errors import Refusal
from webapp.formats.workflow_file import read_workflow


class Imported(Workflow):
    def __init__(self, text):
        super().__init__(workflows.create(read_workflow(text.encode())).id)

    def call(self, **request):
        """What a webhook's caller is answered."""
        answers = []
        request = {"params": {}, "query": {}, "headers": {}, "body": {}} | request
        self.output(request, reply=lambda answer, goes_on: answers.append(answer))
        return answers[0]


def file_answering(body, **actions):
    """It does the actions, each a type and a config, in turn, and then answers."""
    steps = [*(f"action.{name}" for name in actions), "response.answer"]
    wired = {
        name: {"type": type, "config": config, "next": next}
        for (name, (type, config)), next in zip(actions.items(), steps[1:], strict=True)
    }
    return {"http": {"next": steps[0]}, "actions": wired, "responses": {"answer": {"body": body}}}


def answering(body, **actions):
    return Imported(json.dumps(file_answering(body, **actions)))


def refusal_of(text):
    with pytest.raises(Refusal) as refused:
        read_workflow(text.encode())
    return str(refused.value)
