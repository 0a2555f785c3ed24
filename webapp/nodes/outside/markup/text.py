"""The text of HTML as a reader sees it."""

import re
from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

UNSEEN = frozenset({"script", "style", "template", "noscript", "head", "iframe"})

_BLOCKS = """address article aside blockquote br caption dd details div dl dt fieldset figcaption figure footer form
h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table tr ul"""
_AROUND = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}
_SPACE = re.compile(r"\s+")


def text_of(element: LexborNode) -> str:
    """A line for each block, with single spaces."""
    lines = (" ".join(line.split()) for line in "".join(pieces_of(element)).split("\n"))
    return "\n".join(filter(None, lines))


def text_of_html(html: str) -> str:
    body = LexborHTMLParser(html).body
    return text_of(body) if body else ""


def pieces_of(element: LexborNode, without: Collection[str] = UNSEEN) -> Iterator[str]:
    """Its texts and the breaks between them. It does not recurse, as a page may be nested to any depth."""
    levels = [(element.iter(include_text=True), "", element.tag == "pre")]
    while levels:
        children, closing, keeps_lines = levels[-1]
        child = next(children, None)
        if child is None:
            levels.pop()
            yield closing
        elif child.is_text_node:
            text = child.text_content or ""
            yield text if keeps_lines else _SPACE.sub(" ", text)
        elif child.is_element_node and (tag := child.tag or "") not in without:
            yield _AROUND.get(tag, "")
            levels.append((child.iter(include_text=True), _AROUND.get(tag, ""), keeps_lines or tag == "pre"))
