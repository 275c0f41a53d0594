"""libjxl as imagecodecs ships it, whose own functions pass on no depth, colour or metadata."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from ctypes import c_double, c_float, c_size_t, c_uint8, c_uint32
from functools import cache
from typing import Any

from clvision.core.image import Spec
from clvision.io.formats.native import integers, library, structure

D65, SRGB_PRIMARIES, RELATIVE_INTENT = 1, 1, 1
# By the code points of H.273, which its transfer functions share.
PRIMARIES = {1: SRGB_PRIMARIES, 9: 9, 12: 11}
TRANSFERS = (8, 13, 16, 18)
_SAMPLE_TYPES = {"f32": 0, "u8": 2, "u16": 3}

BasicInfo = structure(
    **integers("has_container width height bits exponent_bits"),
    peak_nits=c_float,
    least_nits=c_float,
    **integers("is_relative"),
    linear_below=c_float,
    **integers("keeps_values has_preview is_animated orientation colours extra_channels"),
    **integers("alpha_bits alpha_exponent_bits is_premultiplied preview_width preview_height"),
    **dict.fromkeys(("ticks", "in_seconds", "loops"), c_uint32),
    rest=c_uint8 * 112,
)
ColourEncoding = structure(
    **integers("is_grey white_point"),
    white=c_double * 2,
    **integers("primaries"),
    chromaticities=c_double * 6,
    **integers("transfer"),
    gamma=c_double,
    **integers("intent"),
)
FrameHeader = structure(duration=c_uint32, rest=c_uint32 * 13)
ExtraChannel = structure(**integers("type"), rest=c_uint32 * 10)
PixelFormat = structure(**integers("channels type endianness"), alignment=c_size_t)
BitDepth = structure(**integers("source bits exponent_bits"))

_DECODER = {
    "Create": "pp",
    "Destroy": "vp",
    "SetParallelRunner": "ippp",
    "SubscribeEvents": "ipi",
    "SetKeepOrientation": "ipi",
    "SetUnpremultiplyAlpha": "ipi",
    "SetDecompressBoxes": "ipi",
    "SetInput": "ippz",
    "ProcessInput": "ip",
    "SkipFrames": "vpz",
    "GetBasicInfo": "ipp",
    "GetExtraChannelInfo": "ipzp",
    "GetColorAsEncodedProfile": "ipip",
    "GetICCProfileSize": "ipip",
    "GetColorAsICCProfile": "ipipz",
    "SetOutputColorProfile": "ipppz",
    "GetFrameHeader": "ipp",
    "GetBoxType": "ippi",
    "SetBoxBuffer": "ippz",
    "ReleaseBoxBuffer": "zp",
    "CloseInput": "vp",
    "SetImageOutBuffer": "ipppz",
    "SetImageOutBitDepth": "ipp",
    "SetExtraChannelBuffer": "ipppzi",
}
_ENCODER = {
    "Create": "pp",
    "Destroy": "vp",
    "SetParallelRunner": "ippp",
    "InitBasicInfo": "vp",
    "InitFrameHeader": "vp",
    "SetBasicInfo": "ipp",
    "SetColorEncoding": "ipp",
    "SetICCProfile": "ippz",
    "UseBoxes": "ip",
    "AddBox": "ipppzi",
    "FrameSettingsCreate": "ppp",
    "FrameSettingsSetOption": "ipiq",
    "SetFrameLossless": "ipi",
    "DistanceFromQuality": "ff",
    "SetFrameDistance": "ipf",
    "SetFrameBitDepth": "ipp",
    "SetFrameHeader": "ipp",
    "AddImageFrame": "ipppz",
    "CloseInput": "vp",
    "ProcessOutput": "ippp",
}


@cache
def loaded() -> Any:
    signatures = {
        "JxlThreadParallelRunnerCreate": "ppz",
        "JxlThreadParallelRunnerDestroy": "vp",
        **{f"JxlDecoder{name}": letters for name, letters in _DECODER.items()},
        **{f"JxlEncoder{name}": letters for name, letters in _ENCODER.items()},
    }
    return library("imagecodecs._jpegxl", signatures)


@contextlib.contextmanager
def coder(kind: str, threads: int) -> Iterator[int]:
    """A Decoder or an Encoder, with its threads."""
    jxl = loaded()
    handle = getattr(jxl, f"Jxl{kind}Create")(None)
    pool = jxl.JxlThreadParallelRunnerCreate(None, threads if threads > 1 else 0)
    try:
        getattr(jxl, f"Jxl{kind}SetParallelRunner")(handle, jxl.JxlThreadParallelRunner, pool)
        yield handle
    finally:
        getattr(jxl, f"Jxl{kind}Destroy")(handle)
        jxl.JxlThreadParallelRunnerDestroy(pool)


def pixel_format(spec: Spec) -> Any:
    return PixelFormat(spec.channels, _SAMPLE_TYPES[spec.type.name])


def counts() -> Any:
    """Says that samples run to the white of the file's depth, and not to their type's."""
    return BitDepth(source=1)


def named_colour(is_grey: bool, primaries: int, transfer: int) -> Any:
    """From code points that are among PRIMARIES and TRANSFERS."""
    names = {"primaries": PRIMARIES[primaries], "transfer": transfer, "intent": RELATIVE_INTENT}
    return ColourEncoding(is_grey=is_grey, white_point=D65, **names)
