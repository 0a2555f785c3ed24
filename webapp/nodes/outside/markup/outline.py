"""Selectors to suggest for a page, for those who cannot read its HTML."""

import re
from collections import Counter, defaultdict
from itertools import islice

from selectolax.lexbor import LexborNode

from webapp.nodes.outside.markup.text import UNSEEN, text_of
from webapp.values import shorten

_MOST = 8
_ELEMENTS = 20_000
_SAMPLE = 5
_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]*", re.ASCII)


def lists_in(root: LexborNode) -> dict[str, str]:
    """What repeats side by side, with the most text first, each with its count and how it begins."""
    groups: defaultdict[tuple[int, str], list[LexborNode]] = defaultdict(list)
    for element in _elements(root):
        if element.parent:
            groups[element.parent.mem_id, _selector(element)].append(element)
    weights: Counter[str] = Counter()
    for (_, selector), members in groups.items():
        if len(members) > 1:
            sample = members[:_SAMPLE]
            # Capped, or two halves of the page would outweigh the list that lies in one of them.
            weights[selector] += (
                len(members) * sum(min(len(one.text(strip=True)), 200) for one in sample) // len(sample)
            )
    found = {selector: root.css(selector) for selector, weight in weights.most_common(_MOST) if weight}
    return {selector: f"{len(matches):,} × {_glimpse(matches[0])}" for selector, matches in found.items() if matches}


def parts_of(root: LexborNode) -> dict[str, str]:
    """The texts and links inside an element, each with its value."""
    parts: dict[str, str] = {}
    for element in _elements(root):
        selector = _selector(element)
        if len(parts) < _MOST * 4 and selector not in parts and (first := root.css_first(selector)):
            if element.text(deep=False, strip=True):
                parts[selector] = _glimpse(first)
            if link := first.attributes.get("href"):
                parts[f"{selector} as link"] = shorten(link, 60)
    return parts


def _elements(root: LexborNode) -> list[LexborNode]:
    inside = (element for element in root.css("body *" if root.tag == "html" else "*") if element.mem_id != root.mem_id)
    usable = (element for element in inside if element.tag not in UNSEEN and _PLAIN_NAME.fullmatch(element.tag or ""))
    return list(islice(usable, _ELEMENTS))


def _selector(element: LexborNode) -> str:
    classes = filter(_PLAIN_NAME.fullmatch, (element.attributes.get("class") or "").split())
    return ".".join([element.tag or "", *islice(classes, 1)])


def _glimpse(element: LexborNode) -> str:
    return shorten(" ".join(text_of(element).split()), 60)
