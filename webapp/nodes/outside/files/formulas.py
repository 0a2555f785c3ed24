"""Keeps text in a CSV cell from running as a formula when a spreadsheet opens the file."""

import re

# Apostrophes in front count too, so that adding one can always be undone.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_HARMLESS = re.compile(r"[+-][0-9.,]*+(?:(?<=[0-9])[eE][+-]?[0-9]+|%)?")  # a signed number, or a lone dash
_DIGITS_AS_TEXT = re.compile(r'="([0-9]+)"')  # how exports make a spreadsheet keep leading zeros


def guard_formula(text: str) -> str:
    """The text as a cell: behind an apostrophe if it could be taken for a formula."""
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguard_formula(cell: str) -> str:
    """The text that a cell stands for. It undoes `guard_formula` exactly."""
    if cell.startswith("'") and guard_formula(cell[1:]) == cell:
        return cell[1:]
    return digits[1] if cell.startswith("=") and (digits := _DIGITS_AS_TEXT.fullmatch(cell)) else cell
