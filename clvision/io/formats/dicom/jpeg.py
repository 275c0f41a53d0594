"""A plugin by which pydicom decodes 12-bit JPEG, lossless JPEG and JPEG-LS with imagecodecs."""

from __future__ import annotations

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels import get_decoder

_DECODERS = {
    uid.JPEGExtended12Bit: imagecodecs.jpeg8_decode,
    uid.JPEGLossless: imagecodecs.jpeg8_decode,
    uid.JPEGLosslessSV1: imagecodecs.jpeg8_decode,
    uid.JPEGLSLossless: imagecodecs.jpegls_decode,
    uid.JPEGLSNearLossless: imagecodecs.jpegls_decode,
}


def is_available(syntax: str) -> bool:
    return syntax in _DECODERS


def decode(data: bytes, runner: Any) -> bytes:
    values = _DECODERS[runner.transfer_syntax](data)
    runner.set_option("planar_configuration", 0)
    return bytes(values.astype(f"<u{runner.bits_allocated // 8}").tobytes())


def register() -> None:
    for syntax in _DECODERS:
        get_decoder(syntax).add_plugin("clvision", (__name__, "decode"))
