"""libavif 1, whose structures only ever grow at their ends.

Pillow passes on neither its depth nor its code points, and imagecodecs neither metadata nor timing.
"""

from __future__ import annotations

from ctypes import POINTER, c_double, c_size_t, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from functools import cache
from typing import Any

from clvision.io.formats.native import integers, library, structure

YUV444, YUV420, YUV400 = 1, 3, 4
# Of RgbImage, by its channels.
LAYOUTS = {1: 7, 3: 0, 4: 1}
CROPS, ROTATES, MIRRORS = 2, 4, 8

Bytes = structure(data=c_void_p, size=c_size_t)
Aperture = c_uint32 * 8
Image = structure(
    **integers("width height depth yuv_format yuv_range sample_position"),
    planes=c_void_p * 3,
    row_bytes=c_uint32 * 3,
    **integers("owns_planes"),
    alpha_plane=c_void_p,
    **integers("alpha_row_bytes owns_alpha is_premultiplied"),
    icc=Bytes,
    **dict.fromkeys(("primaries", "transfer", "matrix", "peak_light", "mean_light"), c_uint16),
    **integers("transforms pixel_width pixel_height"),
    aperture=Aperture,
    quarter_turns=c_uint8,
    mirror_axis=c_uint8,
    exif=Bytes,
    xmp=Bytes,
)
RgbImage = structure(
    **integers("width height depth layout upsampling downsampling avoids_libyuv ignores_alpha"),
    **integers("is_premultiplied is_float threads"),
    pixels=c_void_p,
    **integers("row_bytes"),
    room_to_grow=c_uint8 * 256,
)
Timing = structure(
    timescale=c_uint64, start=c_double, start_ticks=c_uint64, seconds=c_double, ticks=c_uint64
)
Decoder = structure(
    **integers("codec threads source progressive incremental ignores_exif ignores_xmp"),
    **integers("most_pixels most_side most_frames strictness"),
    image=POINTER(Image),
    **integers("index count progress"),
    timing=Timing,
    timescale=c_uint64,
    seconds=c_double,
    ticks=c_uint64,
    **integers("repetitions has_alpha"),
)
Encoder = structure(
    **integers("codec threads speed keyframe_interval"),
    timescale=c_uint64,
    **integers("repetitions extra_layers quality alpha_quality"),
    quantizers=c_uint32 * 4,
    **integers("tile_rows tile_columns picks_tiles"),
)

_SIGNATURES = {
    "avifVersion": "s",
    "avifResultToString": "si",
    "avifDecoderCreate": "p",
    "avifDecoderDestroy": "vp",
    "avifDecoderSetIOMemory": "ippz",
    "avifDecoderParse": "ip",
    "avifDecoderNthImage": "ipi",
    "avifDecoderNthImageTiming": "ipip",
    "avifCropRectFromCleanApertureBox": "ippiip",
    "avifRGBImageSetDefaults": "vpp",
    "avifImageYUVToRGB": "ipp",
    "avifImageRGBToYUV": "ipp",
    "avifImageCreate": "piiii",
    "avifImageDestroy": "vp",
    "avifImageSetProfileICC": "ippz",
    "avifImageSetMetadataExif": "ippz",
    "avifImageSetMetadataXMP": "ippz",
    "avifEncoderCreate": "p",
    "avifEncoderDestroy": "vp",
    "avifEncoderAddImage": "ippqi",
    "avifEncoderFinish": "ipp",
    "avifRWDataFree": "vp",
}


@cache
def loaded(encodes_deep: bool = False) -> Any:
    """Pillow's copy is the faster, but its encoder is built for 8 bits alone."""
    found = library("imagecodecs._avif" if encodes_deep else "PIL._avif", _SIGNATURES)
    if not (version := found.avifVersion().decode()).startswith("1."):
        raise ValueError(f"libavif 1 is needed, and this is {version}")
    return found


def check(result: int) -> None:
    if result:
        raise ValueError(loaded().avifResultToString(result).decode().lower())
