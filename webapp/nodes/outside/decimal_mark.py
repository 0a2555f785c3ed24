"""The setting by which Extract and Read Text are told how a page writes its numbers."""

from typing import Unpack

from webapp.engine.settings import Choice, Options

MARKS = {"auto": "", "point": ".", "comma": ","}


def decimal_setting(**options: Unpack[Options]) -> Choice:
    labels = {"auto": "Tell from the number", "point": "Point, as in 1,234.50", "comma": "Comma, as in 1.234,50"}
    return Choice("Decimal mark", labels, "Settles whether 1.299 is above a thousand.", **options)
