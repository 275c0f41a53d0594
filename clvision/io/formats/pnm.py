"""The Netpbm formats: PBM, PGM, PPM, PAM and PFM. Binary ones are read a band at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clvision.core.frame import Frame
from clvision.core.image import F32, U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import colours
from clvision.io.formats.reader import Stored, check_pixels, decoded_once
from clvision.io.formats.writer import FormatWriter
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_TUPLE_TYPES = ("GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA")
_LONGEST_HEADER = 1 << 16
# Readers take a header's lines into small buffers, such as Netpbm's of 256 bytes.
_LONGEST_LINE = 250


class Header(NamedTuple):
    kind: bytes
    width: int
    height: int
    channels: int
    maximum: float
    """For PFM, the scale, whose sign gives the byte order."""
    alpha: bool = False
    comments: tuple[bytes, ...] = ()


def _words(source: Source, comments: bytearray) -> Iterator[bytes]:
    """The header's words. Each takes one white-space character with it, and no more.

    The lines of comment on the way are added to `comments`.
    """
    word, in_comment = b"", False
    for _ in range(_LONGEST_HEADER):
        byte = source.read(1)
        if in_comment:
            comments += byte
        in_comment = byte == b"#" or (in_comment and byte not in b"\r\n")
        if not in_comment and not byte.isspace():
            word += byte
        elif word and not in_comment:
            yield word
            word = b""
    raise ValueError("its header has no end")


def _integer(word: bytes) -> int:
    if not word.isdigit() or len(word) > 18:
        raise ValueError("its header is damaged")
    return int(word)


def _header(source: Source) -> Header:
    comments = bytearray()
    header = _fields(_words(source, comments))
    text = b"\n".join(line.strip() for line in comments.splitlines()).strip()
    return header._replace(comments=(text,) if text else ())


def _fields(words: Iterator[bytes]) -> Header:
    kind = next(words)[1:]
    if kind == b"7":
        fields = {}
        while (key := next(words)) != b"ENDHDR":
            fields[key] = next(words)
        numbers = (
            _integer(fields.get(key, b"")) for key in (b"WIDTH", b"HEIGHT", b"DEPTH", b"MAXVAL")
        )
        width, height, channels, maximum = numbers
        meaning = fields.get(b"TUPLTYPE", b"")
        if meaning.startswith(b"CMYK"):
            raise ValueError("CMYK is not supported in PAM")
        return Header(
            kind, width, height, channels, maximum, meaning.endswith(b"_ALPHA") and channels > 1
        )
    if len(kind) != 1 or kind not in b"123456Ff":
        raise ValueError("its header is damaged")
    width, height = _integer(next(words)), _integer(next(words))
    last = 1 if kind in b"14" else float(next(words)) if kind in b"Ff" else _integer(next(words))
    return Header(kind, width, height, 3 if kind in b"36F" else 1, last)


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    for _ in source.pictures(b"P"):
        header = _header(source)
        check_pixels(header.width, header.height, options.max_pixels)
        if not header.channels:
            raise ValueError("it has no channels")
        yield Stored(_floats(source, header) if header.kind in b"Ff" else _counts(source, header))


def _floats(source: Source, header: Header) -> Frame:
    spec = Spec(header.width, header.height, header.channels, F32)
    spec = with_metadata(spec, Metadata(comments=header.comments))
    stored, dtype = source.rows(spec.height, spec.row_bytes), "<f4" if header.maximum < 0 else ">f4"

    def rows(top: int, bottom: int) -> NDArray:
        upside_down = stored(spec.height - bottom, spec.height - top).view(dtype)
        return upside_down[::-1].astype("float32").reshape(-1, spec.width, spec.channels)

    return Frame.by_rows(spec, rows)


def _counts(source: Source, header: Header) -> Frame:
    kind, width, height, channels = header[:4]
    maximum = int(header.maximum)
    if not 0 < maximum <= U16.highest:
        raise ValueError(f"its maximum value is {maximum}")
    type = U16 if maximum > U8.highest else U8
    stated = maximum if U8.highest < maximum < U16.highest else None
    spec = Spec(width, height, channels, type, header.alpha, maximum=stated)
    spec = with_metadata(
        spec, Metadata(bilevel=maximum == 1 and channels == 1, comments=header.comments)
    )

    def finished(samples: NDArray) -> NDArray:
        if maximum < type.highest and samples.max() > maximum:
            raise ValueError(f"it has a value above its stated maximum of {maximum}")
        samples = samples.astype(type.dtype, copy=False).reshape(-1, width, channels)
        samples = 1 - samples if kind in b"14" else samples
        return colours.rescaled(samples, maximum, "uint8") if maximum < U8.highest else samples

    if kind in b"123":
        samples = _text_samples(source, kind, width * height * channels)
        return decoded_once(spec, lambda: finished(samples))
    stored = source.rows(height, (width + 7) // 8 if kind == b"4" else spec.row_bytes)

    def rows(top: int, bottom: int) -> NDArray:
        data = stored(top, bottom)
        if kind == b"4":
            return finished(np.unpackbits(data, axis=1, count=width))
        return finished(data.view(">u2") if type == U16 else data)

    return Frame.by_rows(spec, rows)


def _text_samples(source: Source, kind: bytes, count: int) -> NDArray:
    text = b" ".join(line.partition(b"#")[0] for line in source.rest().splitlines())
    words = text.split()
    if kind == b"1":
        words = [bytes([digit]) for digit in b"".join(words)]
    if len(words) < count:
        raise ValueError(CUT_SHORT)
    if len(words) > count and words[count].startswith(b"P"):
        raise ValueError("several plain-text images in one file are not supported")
    return np.array([_integer(word) for word in words[:count]], "int64")


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        spec, name = frame.spec, self.format.name
        size, white = f"{spec.width} {spec.height}", int(spec.white)
        if name == "PFM":
            self.file.write(f"P{'F' if spec.channels == 3 else 'f'}\n{size}\n-1.0\n".encode())
            for bottom in range(spec.height, 0, -frame.band_height):
                self.write_samples(frame.rows(max(bottom - frame.band_height, 0), bottom)[::-1])
            return
        if name == "PBM":
            header = f"P4\n{size}\n"
        elif name == "PAM":
            known = spec.alpha == (spec.channels in (2, 4))
            header = f"P7\nWIDTH {spec.width}\nHEIGHT {spec.height}\nDEPTH {spec.channels}\n"
            header += f"MAXVAL {white}\n"
            if known:
                header += f"TUPLTYPE {_TUPLE_TYPES[spec.channels - 1]}\n"
            header += "ENDHDR\n"
        else:
            header = f"P{5 if spec.channels == 1 else 6}\n{size}\n{white}\n"
        magic, _, fields = header.encode().partition(b"\n")
        self.file.write(b"%b\n%b%b" % (magic, self._comments(spec), fields))
        for band in frame.bands():
            self.write_samples(_bits(band) if name == "PBM" else self._within(band, white), ">")

    def _comments(self, spec: Spec) -> bytes:
        lines = b"\n".join(spec.tags.comments).replace(b"\0", b"").splitlines()
        text = b"".join(b"# %b\n" % line for line in lines)
        if len(text) <= _LONGEST_HEADER // 2 and all(len(line) <= _LONGEST_LINE for line in lines):
            return text
        self.options.notice(f"the comment is too long for {self.format.name}, and is left out")
        return b""

    def _within(self, band: NDArray, white: int) -> NDArray:
        if white == np.iinfo(band.dtype).max or band.max() <= white:
            return band
        self.options.notice(f"values above the image's stated maximum, {white}, are clipped")
        return np.minimum(band, white)


def _bits(band: NDArray) -> NDArray:
    if not colours.is_mask(band):
        raise ValueError("PBM holds only 0 and 255; use .pgm, or end the steps with `threshold`")
    return np.packbits(band[..., 0] == 0, axis=1)
