"""PNG's text chunks, which also carry XMP, IPTC and, in older files, EXIF and the profile."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from zlib_ng import zlib_ng

from clvision.core.description import Text
from clvision.core.metadata import Metadata
from clvision.io.metadata import exif, photoshop, xmp

KINDS = (b"tEXt", b"zTXt", b"iTXt")
MAX_BYTES = 1 << 26
_XMP, _COMMENT, _RAW = "XML:com.adobe.xmp", "comment", "Raw profile type "
# ImageMagick's copies of tags that steps change, and its notes on how the file was stored.
_UNTRUE = (
    *("exif:Orientation", "exif:Pixel", "exif:ExifImage", "exif:Image", "exif:thumbnail:"),
    *("png:", "jpeg:", "tiff:"),
)


def inflated(data: bytes, most: int = MAX_BYTES) -> bytes:
    inflater = zlib_ng.decompressobj()
    try:
        result = bytes(inflater.decompress(data, max(most, 1)))
    except zlib_ng.error:
        raise ValueError("damaged") from None
    if not inflater.eof:
        raise ValueError("too large" if len(result) >= most else "damaged")
    return result


def _fields(kind: bytes, data: bytes, most: int) -> tuple[str, bytes, bytes, bytes]:
    """The keyword; then the text, its language and the keyword in that, as UTF-8."""
    keyword, _, body = data.partition(b"\0")
    name = keyword.decode("latin-1")
    if kind == b"iTXt":
        if len(parts := body[2:].split(b"\0", 2)) < 3:
            raise ValueError("damaged")
        return name, inflated(parts[2], most) if body[0] else parts[2], parts[0], parts[1]
    text = inflated(body[1:], most) if kind == b"zTXt" else body
    return name, text if name == _XMP else text.decode("latin-1").encode(), b"", b""


def _from_hex(text: bytes) -> bytes:
    """ImageMagick's form: a name, a length, and the digits."""
    try:
        return bytes.fromhex("".join(text.decode().lstrip().split("\n", 1)[1].split()[1:]))
    except (IndexError, ValueError):
        raise ValueError("damaged") from None


def with_text(
    metadata: Metadata, chunks: Iterable[tuple[bytes, bytes]], notice: Callable[[str], None]
) -> Metadata:
    """What has a chunk of its own counts before what is hidden in text."""
    texts, comments, room = [], [], MAX_BYTES
    for kind, data in chunks:
        try:
            keyword, text, *more = _fields(kind, data, room)
            room -= len(text)
            if keyword == _XMP:
                metadata = metadata._replace(xmp=metadata.xmp or text)
            elif keyword.startswith(_RAW):
                metadata = _with_raw(metadata, keyword.removeprefix(_RAW), _from_hex(text))
            elif keyword.lower() == _COMMENT and not any(more):
                comments.append(text)
            elif not keyword.startswith(_UNTRUE):
                texts.append(Text(keyword, *(s.decode(errors="replace") for s in (text, *more))))
        except ValueError as error:
            notice(f"a {kind.decode()} chunk is {error}, and is left out")
            room = 0 if str(error) == "too large" else room
    return metadata._replace(text=tuple(texts), comments=tuple(comments))


def _with_raw(metadata: Metadata, name: str, data: bytes) -> Metadata:
    name = name.lower()
    if name == "xmp" or data.startswith(xmp.PREFIX):
        return metadata._replace(xmp=metadata.xmp or data.removeprefix(xmp.PREFIX))
    if name in ("exif", "app1"):
        return metadata._replace(exif=metadata.exif or data.removeprefix(exif.PREFIX))
    if name in ("icc", "icm"):
        return metadata._replace(icc=metadata.icc or data)
    if name in ("iptc", "8bim"):
        data = data.removeprefix(photoshop.PREFIX)
        lost = (*metadata.left_out, *photoshop.left_out(data))
        return metadata._replace(iptc=metadata.iptc or photoshop.iptc(data), left_out=lost)
    return metadata._replace(left_out=(*metadata.left_out, "a program's private data"))


def chunks(metadata: Metadata) -> Iterator[tuple[bytes, bytes]]:
    if metadata.xmp:
        yield b"iTXt", _XMP.encode() + bytes(5) + metadata.xmp.rstrip(b"\0")
    if metadata.iptc:
        data = photoshop.wrapped(metadata.iptc)
        digits = data.hex("\n", -36)
        yield _chunk(Text(_RAW + "iptc", f"\nIPTC profile\n{len(data):8}\n{digits}\n"))
    for comment in metadata.comments:
        yield _chunk(Text("Comment", comment.decode(errors="replace")))
    yield from (_chunk(Text(*text)) for text in metadata.text)


def _chunk(entry: Text) -> tuple[bytes, bytes]:
    keyword = entry.keyword.encode("latin-1", "replace")
    if not 0 < len(keyword) < 80 or b"\0" in keyword:
        raise ValueError(f"PNG's keywords have 1 to 79 characters, so {entry.keyword!r} is none")
    text = entry.text.replace("\0", "").encode(errors="replace")
    if text.isascii() and not (entry.language or entry.translated_keyword):
        return b"tEXt", keyword + b"\0" + text
    language, translated = entry.language.encode(), entry.translated_keyword.encode()
    return b"iTXt", b"\0".join([keyword, b"\0\0" + language, translated, text])
