"""The one number or price in a text. Where there is a doubt, it asks and does not pick."""

import math
import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from price_parser import Price

from webapp.errors import Refusal
from webapp.values import quoted

LONGEST = 1000  # characters: more than this is a passage, and no label around a number

_NUMBER = re.compile(r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+|\d+|(?<![\w.,])(?=\.\d))(?:[.,]\d+)*")
_MINUS = re.compile(r"(?:(?<!\w)-|−|(?<!\w)–)[^\w\s]?$|^[-−–] ?[^\w\s] ?$")
_SCALED = re.compile(r"(?:[kKMB]|bn)\b| ?(?i:thousand|million|billion|trillion|mio|mrd|lakh|crore)|[万億亿]")
_IN_THREES_OR_LAKHS = re.compile(r"[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_POINT_LANGUAGES = ("en", "he", "hi", "ja", "ko", "ms", "th", "zh")


class NoNumber(Refusal):
    pass


class Notation(NamedTuple):
    decimal: str = ""  # the mark that the user chose
    language: str = ""  # that the page declares


def number_in(text: str, notation: Notation, *, is_price: bool = False) -> int | float:
    text = " ".join(text.split())
    what = "price" if is_price else "number"
    if len(text) > LONGEST:
        raise Refusal(f"{quoted(text)} is too long to be a {what}. Choose a narrower selector.")
    if is_price and text.lower() == "free":
        return 0
    found = list(_NUMBER.finditer(text))
    if is_price:
        found = [match for match in found if not text[match.end() :].lstrip().startswith("%")]
        found = _with_currency(found)
    if not found:
        raise NoNumber(f"{quoted(text)} holds no {what}.")
    amounts = {_amount(match, notation, is_price) for match in found}
    if len(amounts) > 1:
        raise Refusal(f"{quoted(text)} holds more than one {what}. Choose a narrower selector.")
    amount = amounts.pop()
    if not math.isfinite(amount):
        raise Refusal(f"{quoted(text)} is too large a number.")
    return int(amount) if amount == int(amount) else float(amount)


def _with_currency(found: list[re.Match[str]]) -> list[re.Match[str]]:
    """Those beside a currency, unless a bare number stands so near that it may be their cents or their range."""
    marked = [match for match in found if _has_currency(match)]
    gaps = (left.string[left.end() : right.start()] for left, right in pairwise(found))
    is_close = any(re.fullmatch(r"[^\w(/]*|\W*(to|or|bis|à)\W*", gap) for gap in gaps)
    return found if is_close or not marked else marked


def _has_currency(match: re.Match[str]) -> bool:
    before = re.findall(r"[^\s\d(]+(?= ?$)", match.string[: match.start()])
    after = re.findall(r"^ ?([^\s\d/,.)]+)", match.string[match.end() :])
    return any(Price.fromstring(word).currency == word for word in before + after)


def _amount(match: re.Match[str], notation: Notation, is_price: bool) -> Decimal:
    digits, text = match[0], match.string
    if _SCALED.match(text, match.end()):
        raise Refusal(f"{quoted(text)} is shortened, so its exact number is not known.")
    mark = notation.decimal or _decimal_mark(digits, text, notation.language, is_price)
    whole, _, fraction = digits.partition(mark)
    grouped = re.sub(r"\D", "_", whole)
    if re.search(r"\D", fraction) or ("_" in grouped and not _IN_THREES_OR_LAKHS.fullmatch(grouped)):
        chosen = f" with “{mark}” as its decimal mark" if notation.decimal else ""
        raise Refusal(f"{quoted(digits)} is not a number{chosen}.")
    sign = "-" if _MINUS.search(text[: match.start()]) else ""
    return Decimal(f"{sign}{grouped.replace('_', '') or 0}.{fraction or 0}")


def _decimal_mark(digits: str, text: str, language: str, is_price: bool) -> str:
    marks: list[str] = re.findall(r"[.,]", digits)
    if not marks:
        return "."
    mark, other = marks[-1], "," if marks[-1] == "." else "."
    if not _EITHER_WAY.fullmatch(digits):
        return mark if marks.count(mark) == 1 else other
    # 1,299 or 1.299. Prices seldom have three decimals, but those of fuel do.
    writes_points = language in _POINT_LANGUAGES
    if is_price and mark == ".":
        if not writes_points and (language or not re.search("[$£]", text)):
            return ","
    elif writes_points or not language:
        return "."
    readings = f"{digits.replace(mark, '')} or {digits.replace(mark, '.')}"
    raise Refusal(f"{quoted(digits)} could mean {readings}. Choose the page's decimal mark, under More.")
