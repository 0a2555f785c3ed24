"""What the owner does with a profile, outside any run."""

import asyncio
import contextlib
import os
import shutil
import sys

from playwright.async_api import Error

from webapp.database.masking import mask
from webapp.engine import instances
from webapp.errors import Refusal
from webapp.nodes.browser.driving import pool, targets
from webapp.nodes.browser.driving.browser import HEIGHT, WIDTH
from webapp.nodes.browser.driving.profile import Profile
from webapp.nodes.browser.driving.tab import Destination, Tab, browsable
from webapp.nodes.browser.driving.visit import Visit
from webapp.nodes.browser.tools import PageSurvey, Spot
from webapp.values import shorten

_TALLEST = 4000
_MOST_SPOTS = 1000


def sign_in(instance: str, url: str) -> None:
    instances.require(instance)
    url = url.strip()
    url = url and browsable(url if "://" in url else f"https://{url}")
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise Refusal("There is no screen here to open a window on. Sign in with Type and Click nodes instead.")
    pool.submit(_show(Profile(instance), url)).result()


async def _show(profile: Profile, url: str) -> None:
    browser = await pool.borrow(profile, visible=True)
    try:
        page = await browser.first_page()
        with contextlib.suppress(Error):  # the window itself says what went wrong
            await page.bring_to_front()
            if url:
                await page.goto(url, wait_until="commit", timeout=3000)
    finally:
        browser.leave()


def sign_out(instance: str) -> None:
    if (profile := Profile(instance)).folder.exists():
        pool.submit(_erase(profile)).result()


async def _erase(profile: Profile) -> None:
    await pool.close(profile)
    async with profile.held(patience=20):
        try:
            await asyncio.to_thread(shutil.rmtree, profile.folder)
        except OSError as error:
            raise Refusal(f"{profile.folder} could not be deleted: {error.strerror}.") from None


def survey(instance: str, url: str) -> PageSurvey:
    instances.require(instance)
    with Visit(instance) as visit:
        try:
            return visit.do(Tab(Destination(browsable(url), any_status=True)), _survey, 10)
        except Refusal as refusal:
            raise Refusal(mask(str(refusal))) from None


async def _survey(tab: Tab) -> PageSurvey:
    async def attempt() -> PageSurvey:
        page = tab.page
        await page.set_viewport_size({"width": WIDTH, "height": HEIGHT})  # a Sign in window may have any size
        await asyncio.sleep(0.5)  # for what the page fills in late
        height = min(
            max(await page.evaluate("scrollTo(0, 0), document.documentElement.scrollHeight"), HEIGHT), _TALLEST
        )
        picture = await page.screenshot(
            type="jpeg",
            quality=80,
            scale="css",
            full_page=True,
            clip={"x": 0, "y": 0, "width": WIDTH, "height": height},
        )
        found = map(Spot._make, await targets.spots(page, WIDTH, height, _MOST_SPOTS))
        spots = [spot._replace(text=shorten(mask(spot.text), 80)) for spot in found]
        return PageSurvey(picture, WIDTH, height, sorted(spots, key=lambda spot: -spot.width * spot.height))

    return await tab.until(10, attempt)
