"""The programs that the browser nodes need, and what the app's pages do with them. Playwright loads on first use."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from webapp.engine import instances

BROWSER_VARIABLE = "SCRUBJAY_BROWSER"
BROWSER_ADVICE = (
    "No browser was found. Install Google Chrome, Microsoft Edge or Chromium. "
    f"If yours is in an unusual place, put its path in the environment variable {BROWSER_VARIABLE}."
)
OCR_ADVICE = (
    "Reading a picture needs Tesseract, which was not found. Install it with “winget install UB-Mannheim.TesseractOCR” "
    "on Windows, “brew install tesseract” on macOS, or “sudo apt install tesseract-ocr” on Debian and Ubuntu."
)

# A bare name is looked for on the PATH. Paths of other systems simply do not exist.
_WINDOWS_FOLDERS = ("%ProgramFiles%", "%ProgramFiles(x86)%", "%LocalAppData%", r"%LocalAppData%\Programs")
_BROWSERS = (
    *("google-chrome", "google-chrome-stable", "microsoft-edge", "microsoft-edge-stable"),
    *("chromium", "chromium-browser"),
    *(
        f"{folder}/{name}.app/Contents/MacOS/{name}"
        for name in ("Google Chrome", "Microsoft Edge", "Chromium")
        for folder in ("/Applications", "~/Applications")
    ),
    *(
        rf"{folder}\{maker}\Application\{name}.exe"
        for maker, name in ((r"Google\Chrome", "chrome"), (r"Microsoft\Edge", "msedge"), ("Chromium", "chrome"))
        for folder in _WINDOWS_FOLDERS
    ),
)
_TESSERACTS = (
    "tesseract",
    *("/opt/homebrew/bin/tesseract", "/usr/local/bin/tesseract"),  # an app opened from the Finder has a short PATH
    *(rf"{folder}\Tesseract-OCR\tesseract.exe" for folder in _WINDOWS_FOLDERS),
)


class Spot(NamedTuple):
    """An element, placed in the picture's pixels."""

    x: int
    y: int
    width: int
    height: int
    target: str  # names this element and no other
    text: str


class PageSurvey(NamedTuple):
    picture: bytes  # JPEG
    width: int
    height: int
    spots: list[Spot]  # the largest first, so that small ones are drawn on top


def find_browser() -> str | None:
    chosen = os.environ.get(BROWSER_VARIABLE)
    return _first_program((chosen,) if chosen else _BROWSERS)


def find_tesseract() -> str | None:
    return _first_program(_TESSERACTS)


def _first_program(places: tuple[str, ...]) -> str | None:
    found = (shutil.which(Path(os.path.expandvars(place)).expanduser()) for place in places)
    return next((str(program) for program in found if program), None)


def sign_in(instance: str, url: str) -> None:
    """Opens the instance's profile in a visible window, and returns once it is open. The address may be blank."""
    from webapp.nodes.browser.driving import by_hand

    by_hand.sign_in(instance, url)


def sign_out(instance: str) -> None:
    """Deletes the instance's profile, and with it every sign-in."""
    from webapp.nodes.browser.driving import by_hand

    by_hand.sign_out(instance)


instances.BEFORE_DELETING.append(sign_out)


def survey_page(instance: str, url: str) -> PageSurvey:
    """A picture of the page, with what can be picked on it as a target."""
    from webapp.nodes.browser.driving import by_hand

    return by_hand.survey(instance, url)
