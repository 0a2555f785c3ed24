import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.process import App
from tests.support.site import Site
from webapp import clock as real_clock
from webapp import service
from webapp.database import close_data_folder

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def data(tmp_path):
    """Every test has a data folder of its own, open in this process."""
    service.prepare(tmp_path / "data")
    yield tmp_path / "data"
    close_data_folder()


@pytest.fixture
def reopen(data):
    """Does to this process what a restart does."""
    return lambda: service.prepare(data)


class FakeClock:
    def __init__(self):
        self.time = 1_800_000_000.0
        self.sleeps = []

    def advance(self, seconds):
        self.time += seconds

    def sleep(self, seconds, check):
        check()
        self.sleeps.append(seconds)
        self.advance(seconds)


@pytest.fixture
def clock(monkeypatch):
    fake = FakeClock()
    monkeypatch.setattr(real_clock, "now", lambda: fake.time)
    monkeypatch.setattr(real_clock, "sleep", fake.sleep)
    return fake


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def program(data):
    """The real program on the test's data folder, not yet started."""
    program = App(data)
    yield program
    program.kill()


@pytest.fixture
def app(program):
    return program.start()


@pytest.fixture(scope="module")
def shared_app(tmp_path_factory):
    """One running program for a whole module, on a data folder of its own."""
    app = App(tmp_path_factory.mktemp("shared") / "data").start()
    yield app
    app.kill()
    assert "Traceback" not in app.log.read_text()
