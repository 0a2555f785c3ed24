"""Webhook addresses, and which trigger a call is for."""

import hmac
from functools import lru_cache

from webapp.database import vault
from webapp.engine import workflows
from webapp.engine.plan import Plan
from webapp.errors import NotFound
from webapp.nodes.triggers.webhook import Webhook

PREFIX = "/hooks/"
PATIENCE_SECONDS = 30


class WrongMethod(NotFound):
    pass


@lru_cache(1024)
def _secret(key: str, workflow: str) -> str:
    """Derived, so that it is in neither the database nor a backup."""
    return hmac.new(key.encode(), workflow.encode(), "sha256").hexdigest()[:32]


def webhook_url(origin: str, plan: Plan) -> str | None:
    if not any(isinstance(place.node, Webhook) for place in plan.triggers):
        return None
    return f"{origin}{PREFIX}{plan.id}/{_secret(vault.read().webhook_key, plan.id)}"


def find(method: str, segments: list[str]) -> tuple[Plan, Webhook, dict[str, str]]:
    """`segments` follow the prefix, and are still percent-encoded. Gives the values of the path's {name} parts too."""
    id, secret, *path = [*segments, "", ""][: max(len(segments), 2)]
    if not hmac.compare_digest(secret.encode(), _secret(vault.read().webhook_key, id).encode()):
        raise NotFound("No webhook has this address. Copy it again from the Webhook node.")
    saved = workflows.get(id)
    if not saved.enabled:
        raise NotFound(f"“{saved.name}” is switched off. Switch it on to let its webhook answer.")
    plan = saved.plan
    hooks = (place.node for place in plan.triggers if isinstance(place.node, Webhook))
    matches = [(hook, params) for hook in hooks if (params := hook.match(path)) is not None]
    for hook, params in sorted(matches, key=lambda match: len(match[1])):  # orders/new comes before orders/{id}
        if hook.method in ("any", method):
            return plan, hook, params
    if matches:
        raise WrongMethod(f"This webhook takes {matches[0][0].method}, not {method}.")
    raise NotFound(f"“{saved.name}” has no Webhook with the path /{'/'.join(path)}.")
