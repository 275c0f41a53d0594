"""Faults that cameras really make in a JPEG, and that cost no pixel."""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Callable

from clvision.core.lazy import NDArray, np
from clvision.io.formats.jpeg_segments import split_header

# By libjpeg's words for them.
_LABELS = {
    "Invalid SOS parameters": "its scan's header is odd, and is taken as the usual one",
    "unknown JFIF revision": "its JFIF version is unknown, and is taken as the usual one",
    "Unknown Adobe color": "its Adobe marker names no known colour coding, so the usual is assumed",
    "bad ICC": "the pieces of its colour profile are wrongly numbered",
}
_STRAY = r"(\d+) extraneous bytes before marker 0x(..)"
_RESTART_OR_END = rb"\xff+[\xd0-\xd7\xd9]"
_END = b"\xff\xd9"


def described(data: bytes, complaint: str) -> str | None:
    """A notice, if the decoder's complaint is of a blemish."""
    if not (stray := re.search(_STRAY, complaint)):
        return next((text for words, text in _LABELS.items() if words in complaint), None)
    count = int(stray[1])
    if stray[2] == "d9":
        # A decoder that has lost its way leaves coded pixels over, which unlike filler are dense.
        end = data.find(_END, split_header(data).scan)
        if len(zlib.compress(data[max(end - count, 0) : end])) > 32 + count // 2:
            return None
    return (
        "filler bytes after its coded pixels are passed over; if a part of the picture is "
        "shifted or discoloured, the file is damaged"
    )


def decoded_whole(data: bytes, decode: Callable[[bytes], NDArray]) -> NDArray:
    """By a lenient decoder, which tells only of its first complaint and paints what is missing.

    More filler changes its result only if it has run out of data somewhere.
    """
    scan = split_header(data).scan
    header, coded = data[:scan], data[scan : data.find(_END, scan) + len(_END)]
    restarts = [found[0] - 0xD0 for found in re.findall(rb"\xff([\xd0-\xd7])", coded)]
    may_begin_again = coded.count(b"\xff\xda") > 1
    is_in_order = all(
        now == (before + 1) % 8 or (now == 0 and may_begin_again)
        for before, now in itertools.pairwise([-1, *restarts])
    )
    filled = re.sub(rb"(?<!\xff)" + _RESTART_OR_END, lambda found: b"\x55" * 16 + found[0], coded)
    pixels = np.asarray(decode(data))
    if not is_in_order or not np.array_equal(pixels, decode(header + filled)):
        raise ValueError("a part of its picture is missing")
    return pixels
