"""The HTTP status of each kind of refusal."""

from webapp.errors import Busy, Conflict, NotFound, Refusal, Stale
from webapp.service.webhooks import WrongMethod


class TooLarge(Refusal):
    pass


_STATUSES = {WrongMethod: 405, NotFound: 404, Conflict: 409, Stale: 409, TooLarge: 413, Busy: 503}


def status_of(refusal: Refusal) -> int:
    return _STATUSES.get(type(refusal), 400)
