"""What can go wrong, in words meant for the user."""

from collections.abc import Iterable


class Refusal(Exception):
    """A fault whose message names the place and the cause, and is shown as it stands."""


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    """It cannot be done as things stand: a name is taken, say."""


class Stale(Conflict):
    """It was changed since the user last looked."""


class Busy(Refusal):
    """No turn came in time, and nothing was done."""


class Transient(Refusal):
    """An outside failure that may pass if tried again."""

    def __init__(self, message: str, *, retry_after: float | None = None, timed_out: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.timed_out = timed_out


class Cancelled(Exception):
    """Not a Refusal, so that no error port can catch it."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean “{spellings[close[0]]}”?" if close else ""
