"""Sends a message to the desktop, or to any service that Apprise knows."""

import logging
import re
from urllib.parse import quote, unquote

from webapp.database.masking import MASK, mask
from webapp.database.spellings import SHORTEST
from webapp.errors import Refusal, Transient
from webapp.values import shorten

DESKTOP = "desktop"
TIMEOUT = 60
EXAMPLE = "such as ntfys://my-topic or mailtos://name:password@example.com"

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
_DETAIL = re.compile(r"^(Socket Exception|Response Details):")  # how Apprise logs the server's own reason
_SYSTEM_ERROR = re.compile(r"\[(?:Errno|WinError) -?\d+\] ([^'\")]+)")


def checked_destination(to: str) -> str:
    """Only its form is checked, which needs no library. The message never quotes it, as it may hold a password."""
    to = to.strip()
    if to.lower() == DESKTOP:
        return DESKTOP
    if not _SCHEME.match(to):
        raise Refusal(f"this is neither desktop nor the address of a service, {EXAMPLE}.")
    return to


def service_of(to: str) -> str:
    """All of a destination that is safe to show: any other part of an address can be a token."""
    scheme = _SCHEME.match(to.strip())
    return f"{scheme[1].lower()}://…" if scheme else DESKTOP if to.strip().lower() == DESKTOP else "…"


def deliver(to: str, title: str, message: str) -> None:
    """Returns once the message was accepted. Raises Transient if another try may help, and otherwise Refusal."""
    if to.strip().lower() == DESKTOP:
        from webapp.nodes.outside.programs import desktop

        desktop.show(mask(title), mask(message))
    else:
        _through_apprise(to.strip(), mask(" ".join(title.split())), mask(message))


def _through_apprise(to: str, title: str, message: str) -> None:
    import apprise

    from webapp.nodes.outside.network import trust

    trust.make_it_the_default()
    # Its log is where it gives its reasons, and quotes addresses, so it is read here and kept out of the app's.
    log = logging.getLogger("apprise")
    log.propagate = False
    log.setLevel(logging.DEBUG)
    sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Scrubjay", app_desc="Scrubjay"))
    if not sender.add(to):
        raise Refusal(
            f"The address {service_of(to)} names no known service, or lacks a part. "
            f"It must be an Apprise URL, {EXAMPLE}."
        )
    # Declared as text, it is escaped for the services that read HTML or Markdown.
    body, title = (message, title) if message.strip() else (title, "")
    with sender.notify(body, title, body_format="text", timeout=TIMEOUT, log_level=logging.DEBUG) as result:
        if not result:
            said = [
                _as_sentence(entry.message)
                for entry in result.logs()
                if entry.level in ("WARNING", "ERROR") or _DETAIL.match(entry.message)
            ]
            cause = shorten(_without_parts_of(to, " ".join(filter(None, dict.fromkeys(said)))), 400)
            message = f"The message to {service_of(to)} was not delivered. {cause}".strip()
            raise Transient(message, timed_out=bool(result.timeout_count))


def _as_sentence(line: str) -> str:
    """Without the Python that surrounds the reason."""
    system_error = _SYSTEM_ERROR.search(line)
    text = system_error[1] if system_error else " ".join(_DETAIL.sub("", line).split())
    text = re.sub(r"""^b(['"])(.*)\1$""", r"\2", text).rstrip(".")
    return text and f"{text}."


def _without_parts_of(to: str, text: str) -> str:
    values = re.split(r"[?&]\w+=|[/:@?&,\s]", to)[1:]
    parts = {spelling for part in values for spelling in (part, unquote(part), quote(unquote(part), safe=""))}
    for part in sorted(parts, key=len, reverse=True):
        if len(part) >= SHORTEST:
            text = text.replace(part, MASK)
    return mask(text)
