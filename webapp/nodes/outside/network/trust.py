"""Secure connections trust the certificates that this computer trusts, such as an employer's or a home server's."""

import ssl
from functools import cache
from typing import Any

import truststore
import urllib3


def system_trust() -> ssl.SSLContext:
    """For one connection: a context is locked during a handshake, so a silent host would hold up all that share it."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def make_it_the_default() -> None:
    """For Apprise, which takes no context: its web services get theirs from urllib3, and its mail from ssl.

    truststore's own `inject_into_ssl` would also widen a context that is meant to trust one given certificate.
    """
    usual = ssl.create_default_context

    def create(*arguments: Any, **options: Any) -> ssl.SSLContext:
        return usual(*arguments, **options) if arguments or options else system_trust()

    vars(ssl)["create_default_context"] = create
    vars(urllib3.util.ssl_)["SSLContext"] = truststore.SSLContext
