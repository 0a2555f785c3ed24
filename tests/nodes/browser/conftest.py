import pytest

from tests.support.building import line, node
from tests.support.needs import need
from webapp import service
from webapp.database import close_data_folder
from webapp.nodes.browser import tools


@pytest.fixture(scope="package")
def common_folder(tmp_path_factory):
    from webapp.nodes.browser.driving import pool

    yield tmp_path_factory.mktemp("browser") / "data"
    pool.close_all()


@pytest.fixture(autouse=True)
def data(common_folder):
    """One folder for all these tests, so that they share a warm browser. Those that keep things use an instance."""
    service.prepare(common_folder)
    yield common_folder
    close_data_folder()


@pytest.fixture
def browser():
    return need(tools.find_browser(), "Chromium")


@pytest.fixture
def instance(request):
    from webapp.engine import instances

    instances.create(request.node.name[:100])
    return request.node.name[:100]


@pytest.fixture
def on_page(browser, site):
    """A workflow that opens this HTML, and goes on with these nodes."""

    def build(html, *nodes, **fields):
        site.routes["/"] = f"<!doctype html><title>Page</title>{html}"
        return line(node("Open", "open-page", url=f"{site.url}/"), *nodes, **fields)

    return build
