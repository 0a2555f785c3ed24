"""Each instance's browser: its sign-ins, and its life among crashes, kills and other processes."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.building import line, node, stored
from tests.support.needs import need
from tests.support.process import App, until
from tests.support.site import Answer
from webapp.engine import instances
from webapp.errors import Refusal
from webapp.nodes.browser import tools
from webapp.nodes.browser.driving import browser as browser_module
from webapp.nodes.browser.driving import pool
from webapp.nodes.browser.driving.profile import Profile

pytestmark = [pytest.mark.usefixtures("browser"), pytest.mark.skipif(sys.platform == "win32", reason="needs ps")]


def processes_on(folder):
    """The browser's main process and its parent, which is Playwright's driver."""
    rows = subprocess.run(["ps", "-Awwo", "pid=,ppid=,args="], capture_output=True, text=True).stdout.splitlines()
    mine = [row.split() for row in rows if f"--user-data-dir={folder}" in row and "--type=" not in row]
    return [int(id) for row in mine[:1] for id in row[:2]]


@pytest.fixture
def account(site):
    """Nodes that sign in to a site with a session cookie, and that read who is signed in."""
    site.routes["/in"] = lambda call: Answer("Welcome", headers={"Set-Cookie": f"user={call.query['as']}; HttpOnly"})
    site.routes["/me"] = lambda call: f"<h1>{call.headers.get('cookie', 'nobody').removeprefix('user=')}</h1>"

    class Account:
        sign_in = node("In", "open-page", url=site.url + "/in?as={{ input.name }}")
        who = node("Open", "open-page", url=f"{site.url}/me"), node("Read", "read-text", target="h1")

    return Account


def test_two_instances_see_neither_each_others_cookies_nor_memory(account):
    instances.create("Ann")
    instances.create("ann/../bob")
    line(account.sign_in).output({"name": "ann"}, instance="Ann")
    flow = line(
        *account.who, node("Keep", "data-store", operation="set", scope="persist", key="{{ input.text }}", value=1)
    )
    assert flow.output(instance="ann/../bob")[0]["key"] == "nobody"
    line(account.sign_in).output({"name": "bob"}, instance="ann/../bob")
    assert [flow.output(instance=name)[0]["key"] for name in ("Ann", "ann/../bob")] == ["ann", "bob"]
    assert stored(instance="Ann") == {"ann": 1}
    assert stored(instance="ann/../bob") == {"bob": 1, "nobody": 1}

    instances.delete("Ann")
    instances.create("Ann")
    assert flow.output(instance="Ann")[0]["key"] == "nobody"


def test_a_crashed_browser_or_driver_is_started_again_and_is_still_signed_in(account, instance):
    line(account.sign_in).output({"name": "ann"}, instance=instance)
    for victim in (0, 1):
        os.kill(processes_on(Profile(instance).folder)[victim], signal.SIGKILL)
        assert line(*account.who).output(instance=instance)[0]["text"] == "ann"


def test_a_crash_in_the_middle_of_a_run_repeats_a_read_and_never_a_click(site, instance):
    site.routes["/"] = "<h1>Hello</h1><button>Go</button>"
    site.routes["/crash"] = lambda call: os.kill(processes_on(Profile(instance).folder)[0], signal.SIGKILL) or {}
    opened, crash = node("Open", "open-page", url=site.url), node("Crash", "http", url=f"{site.url}/crash")
    read = node("Read", "read-text", target="h1")
    assert line(opened, crash, read).output(instance=instance)[0]["text"] == "Hello"
    flow = line(opened, node("Click", "click", target="Go"), crash, read)
    assert "has closed since it was clicked" in flow.failure(instance=instance)


def test_the_browser_stays_warm_and_closes_when_idle(account, instance, clock):
    flow, folder = line(*account.who), Profile(instance).folder
    flow.output(instance=instance)
    first = processes_on(folder)
    flow.output(instance=instance)
    assert processes_on(folder) == first != []
    until(lambda: clock.advance(browser_module.IDLE_SECONDS + 1) or not processes_on(folder))


def test_a_command_borrows_the_profile_from_the_app_and_no_browser_outlives_either(account, tmp_path):
    app = App(tmp_path / "own").start()
    try:
        who = app.add_line(*account.who)
        assert app.run(app.add_line(account.sign_in), {"name": "ann"})["status"] == "success"
        assert '"ann"' in app.command("run", who["id"], "--json").stdout
        assert not processes_on(app.data)
        assert app.run(who)["output"][0]["text"] == "ann"
        assert processes_on(app.data)
        app.process.kill()  # it alone, and not its children
        until(lambda: not processes_on(app.data))
    finally:
        app.kill()


@pytest.fixture
def screen(monkeypatch):
    command = [need(shutil.which("Xvfb"), "Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def test_signing_in_by_hand_signs_later_runs_in(account, site, instance, screen, monkeypatch):
    monkeypatch.setattr(browser_module, "_TICK", 0.001)  # so that it is asked for its cookies just as it quits
    flow, profile = line(*account.who), Profile(instance)
    assert flow.output(instance=instance)[0]["text"] == "nobody"
    tools.sign_in(instance, f"{site.url}/in?as=ann")
    until(lambda: flow.output(instance=instance)[0]["text"] == "ann")  # while the window is open

    async def close_the_window():
        browser = await pool.borrow(profile)
        pages = (await browser.new_page()).context.pages
        browser.leave()
        for page in pages:
            await page.close()

    pool.submit(close_the_window()).result()
    until(lambda: not processes_on(profile.folder))
    assert flow.output(instance=instance)[0]["text"] == "ann"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_signing_in_needs_a_screen(site, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(Refusal, match="no screen"):
        tools.sign_in("default", site.url)
