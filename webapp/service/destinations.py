"""Addresses for notifications that are used outside a run: the one for failures, and one that is being tried."""

import re

from webapp.database import vault
from webapp.engine import inbox
from webapp.errors import Refusal
from webapp.expressions.scanner import split_template
from webapp.nodes.outside.delivery import deliver
from webapp.nodes.outside.notify import INBOX, Notify

_TEST = ("A test from Scrubjay", "If you can read this, notifications reach you here.")


def resolve(typed: str) -> str:
    """As Notify would read it. With no run, only a secret can be filled in."""
    literals, sources = split_template(typed.strip() or INBOX)
    secrets, values = vault.read().secrets_for(vault.GENERAL), []
    for source in sources:
        named = re.fullmatch(r"""secrets(?:\.(\w+)|\[["'](.+)["']\])""", source.strip())
        if not named:
            raise Refusal("Outside a run, only {{ secrets.NAME }} can be filled into an address.")
        if (name := named[1] or named[2]) not in secrets:
            raise vault.no_secret(name)
        values.append(secrets[name])
    try:
        return Notify.to.convert(Notify.to.join(literals, values))
    except Refusal as refusal:
        raise Refusal(f"The address: {refusal}") from None


def send_test(typed: str) -> None:
    if (to := resolve(typed)) == INBOX:
        inbox.post("message", *_TEST, workflow="", run=None)
    else:
        deliver(to, *_TEST)
