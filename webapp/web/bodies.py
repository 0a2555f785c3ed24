"""A request's body, for webhooks and the API: whole and within the limit, or refused."""

import zlib
from wsgiref.types import WSGIEnvironment

from webapp.database import preferences
from webapp.errors import Refusal
from webapp.values import MIB
from webapp.web.refusals import TooLarge


def read_body(environ: WSGIEnvironment) -> bytes:
    length = int(environ.get("CONTENT_LENGTH") or 0)
    is_chunked = "HTTP_TRANSFER_ENCODING" in environ
    is_packed = environ.get("HTTP_CONTENT_ENCODING") in ("gzip", "deflate")
    # A limit is at least 1 MiB, so most requests need not look it up.
    limit = MIB * (preferences.current().read_mib if length > MIB or is_chunked or is_packed else 1)
    if length < 0:
        raise Refusal("The request's Content-Length is negative.")
    content = b""
    if length <= limit:
        content = _read_chunks(environ, limit) if is_chunked else environ["wsgi.input"].read(length)
        if len(content) < length:
            raise Refusal(f"The request's body ended after {len(content):,} of {length:,} bytes.")
        if is_packed and 0 < len(content) <= limit:
            content = _unpack(content, limit)
    if max(length, len(content)) > limit:
        raise TooLarge(f"The request is larger than the limit of {limit // MIB} MiB. {preferences.RAISE_IT}")
    return content


def _read_chunks(environ: WSGIEnvironment, limit: int) -> bytes:
    content = bytearray()
    try:
        # A piece at a time, as cheroot copies all that one read has gathered for each chunk that it adds.
        while len(content) <= limit and (piece := environ["wsgi.input"].read(MIB // 4)):
            content += piece
    except ValueError as error:
        raise Refusal(f"The request's body is broken: {error}.") from None
    except (MemoryError, OverflowError):
        raise Refusal("The request's body is broken: a chunk announces an impossible size.") from None
    return bytes(content)


def _unpack(content: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        content = unpacker.decompress(content, limit + 1)
    except zlib.error as error:
        raise Refusal(f"The request's body cannot be decompressed: {error}.") from None
    if len(content) <= limit and (not unpacker.eof or unpacker.unused_data):
        raise Refusal("The request's body cannot be decompressed: it is cut short, or has more after its end.")
    return content
