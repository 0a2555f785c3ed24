"""Playwright's errors, in the user's words."""

import re

from webapp.errors import Refusal

_NETWORK_CAUSES = {
    "NAME_NOT_RESOLVED": "there is no such host. Check the address and the connection",
    "CONNECTION_REFUSED": "nothing answers there. Check the address",
    "INTERNET_DISCONNECTED": "this computer is offline",
    "TOO_MANY_REDIRECTS": "it redirects in a circle",
    "CERT_": "its certificate cannot be trusted",
    "UNSAFE_PORT": "browsers do not connect to that port",
    "Download is starting": "it is a file to download, not a page. Fetch it with an HTTP node",
}
_OBSTACLES = {
    "intercepts pointer events": "something else covers it, such as a banner. Close that with a Click first",
    "is not enabled": "it is disabled",
    "is not editable": "it is read-only",
    "did not find some options": "it has no such choice",
    "is not visible": "it takes up no room on the page",
    "is not stable": "it keeps moving",
    "outside of the viewport": "it lies outside the page",
}
_CHANGES = (
    "Execution context was destroyed",
    "not attached to the DOM",
    "was detached",
    "is navigating",
    "find context",
)


class NotYet(Refusal):
    """The page is not as a step needs it, but may still come to be."""


def first_line(error: BaseException) -> str:
    """The rest is a log, which can quote what was typed."""
    return re.sub(r"^(\w+\.\w+: )?(Error: )?", "", str(error).partition("\n")[0]) or type(error).__name__


def network_cause(error: Exception) -> str:
    line = first_line(error).partition(" at http")[0]
    return next((cause for sign, cause in _NETWORK_CAUSES.items() if sign in line), line)


def obstacle(error: Exception) -> str:
    return next((cause for sign, cause in _OBSTACLES.items() if sign in str(error)), first_line(error).rstrip("."))


def is_page_changing(error: Exception) -> bool:
    return any(sign in first_line(error) for sign in _CHANGES)
