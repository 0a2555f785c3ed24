import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import need
from tests.support.person import Person
from webapp.nodes.browser.tools import find_browser

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = need(find_browser(), "Chrome, Edge or Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def person(browser, app):
    """No page that they meet may log an error."""
    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        person = Person(context.new_page(), app)
        yield person
    assert person.errors == []
    assert "Traceback" not in app.log.read_text()
