"""Just enough reading of JavaScript to find `{{ }}`, big integers and the data that a script reads.

QuickJS does the real parsing. Reading too much here only sends it more data than it needs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webapp.errors import Refusal
from webapp.values import shorten

Path = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""(?P<gap>\s+|//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<string>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
    |(?P<name>(?:[^\W\d]|\$)[\w$]*)
    |(?P<number>\.?\d(?:[eE][+-]\d|\w)*(?:\.(?!\.)\w*)?)
    |(?P<mark>\?\.(?!\d)|\.\.\.|\+\+|--|.)""",
    re.VERBOSE | re.DOTALL,
)
_REGEX = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/\w*")
_TEMPLATE_TEXT = re.compile(r"[`}](?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{|\\?\Z)", re.DOTALL)
_BEFORE_A_VALUE = {"return", "typeof", "case", "in", "of", "void", "delete", "throw", "else", "do"}
_DECLARING = re.compile(r"\b(?:(?:const|let|var)\s*(?:[{\[][\w$\s,:.]*)?|function[\w$\s]*\([\w$\s,]*)\Z")
_BEFORE_AN_ARROW = re.compile(r"(?:[\w$\s,}]*+\))?\s*=>")
_MAX_SAFE_INTEGER = 2**53 - 1
_MAX_DEPTH = 20


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    depth: int  # of braces, after this token


def tokens(source: str, position: int = 0) -> Iterator[Token]:
    braces: list[bool] = []  # True for one that `${` opened
    after_value = after_dot = False
    while position < len(source):
        first = source[position]
        if (first == "`" or (first == "}" and braces and braces[-1])) and (
            match := _TEMPLATE_TEXT.match(source, position)
        ):
            kind, after_value = "template", match[1] != "${"
            braces[len(braces) - (first == "}") :] = [] if after_value else [True]
        elif (
            first == "/"
            and not after_value
            and not source.startswith("/*", position)
            and (match := _REGEX.match(source, position))
        ):
            kind, after_value = "regex", True
        else:
            match = _TOKEN.match(source, position)
            assert match and match.lastgroup
            kind = match.lastgroup
            if kind == "mark":
                after_value = match[0] in (")", "]", "}", "++", "--")
                if first == "{":
                    braces.append(False)
                elif first == "}":
                    if not braces:
                        kind = "unopened"
                    del braces[-1:]
            elif kind != "gap":
                after_value = after_dot or match[0] not in _BEFORE_A_VALUE  # `input.in` is no keyword
        if kind != "gap":
            after_dot = match[0] in (".", "?.")
        yield Token(kind, match[0], position, len(braces))
        position = match.end()


def split_template(text: str) -> tuple[list[str], list[str]]:
    """The literal texts, and the sources of the `{{ }}` between them."""
    literals, sources, position = [], [], 0
    while (opening := text.find("{{", position)) >= 0:
        closing = _closing(text, opening + 2)
        literals.append(text[position:opening])
        sources.append(text[opening + 2 : closing])
        position = closing + 2
    return [*literals, text[position:]], sources


def _closing(text: str, start: int) -> int:
    for token in tokens(text, start):
        if token.kind == "unopened" and text.startswith("}}", token.start):
            return token.start
    raise Refusal(f"“{shorten(text[start - 2 :], 60)}” has no closing }}}}.")


def expand_braces(source: str, depth: int = 0) -> str:
    """Rewrites each `{{ x }}` of a bare expression as plain JavaScript that gives the value of `x`."""
    if "{{" not in source:
        return source
    if depth > _MAX_DEPTH:
        raise Refusal("There are too many {{ }} inside one another.")
    pieces, position = [], 0
    for token in tokens(source):
        if token.start < position:
            continue
        position = token.start + len(token.text)
        if token.kind == "mark" and source.startswith("{{", token.start):
            closing = _closing(source, token.start + 2)
            pieces.append(f"({expand_braces(source[token.start + 2 : closing], depth + 1)})")
            position = closing + 2
        elif token.kind == "string" and depth == 0 and re.search(r"\{\{[^{}]+\}\}", token.text):
            quote = token.text[0]
            pieces.append("(" + re.sub(r"\{\{([^{}]+)\}\}", rf"{quote} + $text(\1) + {quote}", token.text) + ")")
        else:
            pieces.append(token.text)
    return "".join(pieces)


def mark_big_integers(source: str) -> str:
    """Makes BigInts of the integer literals that JavaScript would round."""
    if not re.search(r"\d\w{15}", source):
        return source
    return "".join(
        f"{token.text}n" if token.kind == "number" and _is_big(token.text) else token.text for token in tokens(source)
    )


def _is_big(literal: str) -> bool:
    try:
        return int(literal, 0) > _MAX_SAFE_INTEGER  # Python spells 1_000, 0x, 0o and 0b as JavaScript does
    except ValueError:
        return False


def unspread_extremes(source: str) -> str:
    """Makes `max(...list)` into `max(list)`, which means the same here, as a call takes only 65,535 arguments."""
    code = list(tokens(source)) if "(..." in source else []
    for index in reversed(range(2, len(code))):
        dot, name, bracket, spread = (code[max(place, 0)].text for place in range(index - 3, index + 1))
        if name in ("max", "min") and (bracket, spread) == ("(", "...") and dot != ".":
            source = source[: code[index].start] + source[code[index].start + 3 :]
    return source


class Reference(NamedTuple):
    """A name and the fields read from it, as in `input.customer["first name"]`."""

    path: Path
    start: int
    end: int


def references(source: str) -> list[Reference]:
    code = [token for token in tokens(source) if token.kind != "gap"]
    texts = [token.text for token in code] + ["", "", "", ""]
    found = []
    for index, token in enumerate(code):
        is_key = texts[index - 1] in ("{", ",") and texts[index + 1] == ":"
        if token.kind == "name" and texts[index - 1] not in (".", "?.") and not is_key:
            path: list[str | int] = [token.text]
            last = index
            while step := _field(texts[last + 1 : last + 5]):
                path.append(step[0])
                last += step[1]
            if len(path) > 1 and (texts[last + 1] == "(" or texts[last + 1 : last + 3] == ["?.", "("]):
                path.pop()  # a method needs all of its object
            found.append(Reference(tuple(path), token.start, code[last].start + len(code[last].text)))
    return found


def declares(source: str, reference: Reference) -> bool:
    """Whether the script here gives the name a meaning of its own, as a variable or a parameter."""
    before = source[max(reference.start - 200, 0) : reference.start]
    return bool(_DECLARING.search(before) or _BEFORE_AN_ARROW.match(source, reference.end))


def _field(ahead: list[str]) -> tuple[str | int, int] | None:
    """The field that these tokens begin by reading, and how many of them it takes."""
    if ahead[0] in (".", "?.") and ahead[1].replace("$", "_").isidentifier():
        return ahead[1], 2
    skip = ahead[0] == "?."
    if ahead[skip] == "[" and ahead[skip + 2] == "]":
        inside = ahead[skip + 1]
        if re.fullmatch(r"0|[1-9][0-9]{0,8}", inside):
            return int(inside), skip + 3
        if re.fullmatch(r"""(["'])[^\\]*\1""", inside):
            return inside[1:-1], skip + 3
    return None
