"""What the nodes that speak HTTP have in common."""

from typing import TYPE_CHECKING, Any

from webapp.engine.lineage import Item
from webapp.engine.node import OutsideNode
from webapp.engine.settings import Duration, Headers
from webapp.nodes.outside.network.auth import Auth
from webapp.nodes.outside.network.request import Request
from webapp.values import MIB

if TYPE_CHECKING:
    from webapp.nodes.outside.network.client import Client

_FETCHED_FROM = "fetched from"  # among an item's ancestors; with its space, no node's output can have this name


def fetched_from(url: str, item: Item) -> Item:
    """The item, whose descendants now know where their page came from, though no field says so."""
    return Item(item.value, {**(item.ancestors or {}), _FETCHED_FROM: {"url": url}}, item.hold)


def address_of(item: Item) -> str:
    return str((item.ancestors or {}).get(_FETCHED_FROM, {}).get("url", ""))


class FetchingNode(OutsideNode):
    auth = Auth(
        "Sign in with",
        "A token, or a name and password as name:password. Keep it in a secret, so that the file does not hold it.",
        placeholder="{{ secrets.SHOP_TOKEN }}",
    )
    headers = Headers("Headers", more=True)
    timeout = Duration(
        "Timeout", "How long one whole answer may take.", default=30, least=0.001, most=86_400, more=True
    )

    def client(self) -> "Client":
        """One for the whole run, so that connections are used again."""
        from webapp.nodes.outside.network.client import Client

        return self.step.outside.shared("http", lambda: Client(self.step.run.limits.read_mib * MIB))

    def headers_at(self, index: int) -> dict[str, str]:
        return {name.lower(): text for name, text in self.step.at(index, FetchingNode.headers).items()}

    def request_to(self, url: str, index: int, usual_headers: dict[str, str], **parts: Any) -> Request:
        headers = usual_headers | self.headers_at(index)
        if auth := self.step.at(index, FetchingNode.auth):
            headers["authorization"] = auth
        return Request(url, headers=headers, timeout=self.step.at(index, FetchingNode.timeout), **parts)
