"""The JSON form: an object whose `entries` are a list, with an entry on each line."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from webapp.errors import Refusal
from webapp.formats.store_file.record import Record

FORMAT = 1

_decode_record = msgspec.json.Decoder(Record).decode


class _File(msgspec.Struct):
    entries: list[msgspec.Raw]
    format: int = FORMAT


def write(batches: Iterable[list[Record]]) -> Iterator[bytes]:
    yield b'{"format": %d, "entries": [' % FORMAT
    for number, batch in enumerate(batches):
        yield (b",\n" if number else b"\n") + b",\n".join(map(msgspec.json.encode, batch))
    yield b"\n]}\n"


def read(text: str) -> Iterator[tuple[str, Record]]:
    """Each record with its place."""
    try:
        file = msgspec.json.decode(text, type=_File)
    except msgspec.ValidationError as error:
        raise Refusal(f"This is not a file of exported entries: {error}.") from None
    except msgspec.DecodeError as error:
        raise _malformed(text, str(error)) from None
    except RecursionError:
        raise Refusal("The file is nested too deeply to be one of exported entries.") from None
    if file.format != FORMAT:
        raise Refusal(
            f"The file is of format {file.format}, and this Scrubjay reads format {FORMAT}. Upgrade Scrubjay."
        )
    for number, raw in enumerate(file.entries, 1):
        place = f"Entry {number:,}"
        try:
            record = _decode_record(raw)
        except msgspec.DecodeError as error:
            raise Refusal(f"{place}: {error}.") from None
        yield place, record


def _malformed(text: str, error: str) -> Refusal:
    if found := re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", error):
        line = text.encode().count(b"\n", 0, int(found[2])) + 1
        return Refusal(f"Line {line:,}: This is not valid JSON: {found[1]}.")
    return Refusal("The JSON breaks off before its end. Export it again, or copy the whole of it.")
