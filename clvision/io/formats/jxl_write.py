"""JPEG XL out, with the image's depth, colour space and metadata. Lossless without --quality."""

from __future__ import annotations

import ctypes
from ctypes import byref
from typing import Any

from clvision.core import colour_spaces
from clvision.core.description import Cicp
from clvision.core.image import Spec
from clvision.core.lazy import np
from clvision.io import machine
from clvision.io.formats import libjxl
from clvision.io.formats.animation_write import AnimationWriter
from clvision.io.metadata import exif

_EFFORT_OPTION, _EFFORT = 0, 3
_HAS_MORE = 2
_SRGB = Cicp(1, colour_spaces.SRGB_CURVE)


def _check(status: int, what: str) -> None:
    if status:
        raise ValueError(f"the JPEG XL encoder does not take {what}")


class Writer(AnimationWriter):
    def close(self) -> None:
        self.check_alike()
        jxl, spec = libjxl.loaded(), self.frames[0].spec
        with libjxl.coder("Encoder", self.options.threads or machine.cores()) as encoder:
            _add_boxes(jxl, encoder, spec)
            _check(jxl.JxlEncoderSetBasicInfo(encoder, byref(self._info(jxl, spec))), f"{spec}")
            _set_colour(jxl, encoder, spec)
            self._add_frames(jxl, self._settings(jxl, encoder, spec), spec)
            jxl.JxlEncoderCloseInput(encoder)
            block, status = np.empty(1 << 20, "uint8"), _HAS_MORE
            while status == _HAS_MORE:
                place, room = ctypes.c_void_p(block.ctypes.data), ctypes.c_size_t(len(block))
                status = jxl.JxlEncoderProcessOutput(encoder, byref(place), byref(room))
                self.file.write(block[: len(block) - room.value].data)
            _check(status, "these pixels")

    def _info(self, jxl: Any, spec: Spec) -> Any:
        jxl.JxlEncoderInitBasicInfo(byref(info := libjxl.BasicInfo()))
        info.width, info.height = spec.width, spec.height
        is_float = spec.type.is_float
        info.bits, info.exponent_bits = (32, 8) if is_float else (int(spec.white).bit_length(), 0)
        info.colours, info.keeps_values = 3 if spec.channels > 2 else 1, not self.options.quality
        if spec.channels in (2, 4):
            info.extra_channels = 1
            info.alpha_bits, info.alpha_exponent_bits = info.bits, info.exponent_bits
        turn = exif.orientation(spec.tags.exif, spec.tags.xmp)
        info.orientation = turn if 1 <= turn <= 8 else 1
        if len(self.frames) > 1:
            info.is_animated, info.ticks, info.in_seconds = True, 1000, 1
            info.loops = self.timing().loops
        return info

    def _settings(self, jxl: Any, encoder: int, spec: Spec) -> int:
        settings: int = jxl.JxlEncoderFrameSettingsCreate(encoder, None)
        jxl.JxlEncoderFrameSettingsSetOption(settings, _EFFORT_OPTION, _EFFORT)
        if quality := self.options.quality:
            jxl.JxlEncoderSetFrameDistance(settings, jxl.JxlEncoderDistanceFromQuality(quality))
        else:
            jxl.JxlEncoderSetFrameLossless(settings, True)
        if spec.maximum and not spec.type.is_float:
            jxl.JxlEncoderSetFrameBitDepth(settings, byref(libjxl.counts()))
        return settings

    def _add_frames(self, jxl: Any, settings: int, spec: Spec) -> None:
        jxl.JxlEncoderInitFrameHeader(byref(header := libjxl.FrameHeader()))
        layout = libjxl.pixel_format(spec)
        for frame, ticks in zip(self.frames, self.timing().never_zero().in_ticks(1), strict=True):
            if len(self.frames) > 1:
                header.duration = max(ticks, 1)
                jxl.JxlEncoderSetFrameHeader(settings, byref(header))
            pixels = np.ascontiguousarray(frame.pixels())
            place = byref(layout), pixels.ctypes.data, pixels.nbytes
            _check(jxl.JxlEncoderAddImageFrame(settings, *place), "these pixels")


def _add_boxes(jxl: Any, encoder: int, spec: Spec) -> None:
    boxes = {b"Exif": spec.tags.exif and bytes(4) + spec.tags.exif, b"xml ": spec.tags.xmp}
    if any(boxes.values()):
        jxl.JxlEncoderUseBoxes(encoder)
    for name, body in boxes.items():
        if body:
            _check(jxl.JxlEncoderAddBox(encoder, name, body, len(body), False), "this metadata")


def _set_colour(jxl: Any, encoder: int, spec: Spec) -> None:
    colour, is_grey = spec.colour, spec.channels <= 2
    points = colour and colour.cicp
    if not (colour and colour.icc) and colour_spaces.is_srgb(colour):
        points = _SRGB
    has_name = points and points[0] in libjxl.PRIMARIES and points[1] in libjxl.TRANSFERS
    if points and has_name and points.full_range:
        named = libjxl.named_colour(is_grey, points.primaries, points.transfer)
        _check(jxl.JxlEncoderSetColorEncoding(encoder, byref(named)), "this colour space")
    else:
        profile = colour_spaces.profile(colour, is_grey)
        status = jxl.JxlEncoderSetICCProfile(encoder, profile, len(profile))
        _check(status, "this colour profile; --strip drops it")
