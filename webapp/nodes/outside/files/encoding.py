"""Bytes as text."""

import codecs
import re
from typing import NamedTuple

from webapp.errors import Refusal
from webapp.nodes.outside.files.options import Options

LINE_BREAK = re.compile(r"\r\n?|\n")  # not splitlines, which also breaks at characters that JSON text may hold

_MARKS = {codec: "\ufeff".encode(codec) for codec in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}
_CHOOSE = "Choose the file's encoding under Encoding, or save it as UTF-8."
_WESTERN = "windows-1252"
# What other code pages, or UTF-8 mixed in, look like when they are read as Western European.
_GARBLED = re.compile(
    r"[À-ÿ]{3}|[ÂÃ][^\x00-\x7f]|â€|[¤¦¨¬¯¸ƒˆ˜†‡‹›ŸÐÝÞðýþ]|[^\W\d][£¥§¡¿¹¼¾][^\W\d]|[^\W\d][³‚„][^\W\d]|[a-z]Ž|ø[áíìù]"
)


class Decoded(NamedTuple):
    text: str
    codec: str  # adds no byte order mark


def codec_of(encoding: str) -> str:
    return encoding.removesuffix("-sig") or "utf-8"


def mark_of(encoding: str) -> bytes:
    """What a new file begins with."""
    return _MARKS[codec_of(encoding)] if encoding in ("utf-8-sig", "utf-16-le") else b""


def decode(data: bytes, options: Options, *, whole: bool = True) -> Decoded:
    """A byte order mark decides, then the user. Failing both it is UTF-8, or Western European if it reads as such."""
    marked = next((codec for codec, mark in _MARKS.items() if data.startswith(mark)), "")
    stated = marked or options.encoding
    codec = codec_of(stated)
    try:
        text = codecs.getincrementaldecoder(codec)().decode(data, whole)
    except UnicodeDecodeError as error:
        text = data.decode(_WESTERN, "replace")
        if stated or "\ufffd" in text or _GARBLED.search(text):
            line = line_after(data[: error.start].decode(codec, "replace"))
            raise Refusal(f"Line {line:,} is not {codec.upper()} text. {_CHOOSE}") from None
        codec = _WESTERN
        options.notes.append("The file is not UTF-8 and was taken as Western European. If it is not, set Encoding.")
    if "\0" in text[:8]:  # later on it is just a character that some exports pad with
        raise Refusal(f"It begins with zero bytes, as a binary file or UTF-16 without a mark does. {_CHOOSE}")
    return Decoded(text.lstrip("\ufeff"), codec)


def line_after(text: str) -> int:
    return len(LINE_BREAK.findall(text)) + 1
