"""Reads DICOM as the values that it stands for, such as Hounsfield units."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import pydicom
from pydicom import pixels as dicom_pixels

from clvision.core.description import Grid, Scale, Tags
from clvision.core.image import F32, U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.text import counted
from clvision.io.formats.dicom import folders, jpeg
from clvision.io.formats.dicom.slices import Slice, arranged
from clvision.io.formats.reader import (
    Stored,
    chosen_series,
    decoded_once,
    loaded_type,
    rescaled_type,
    stated_maximum,
)
from clvision.io.options import ReadOptions
from clvision.io.storage.location import InMemory, Location, located
from clvision.io.storage.source import Source

jpeg.register()
# It warns of every field that a scanner has filled in loosely.
warnings.filterwarnings("ignore", module="pydicom")
_PALETTE = "PALETTE COLOR"


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    every: dict[tuple[int, str], list[Slice]] = {}
    for each in _slices(source, options):
        key = int(each.header.get("SeriesNumber") or 0), str(each.header.get("SeriesInstanceUID"))
        every.setdefault(key, []).append(each)
    keys = sorted(every)
    for series in chosen_series(len(keys), options):
        slices, stack = arranged(every[keys[series]], options.notice)
        spec, stack = _described(slices, options), stack._replace(series=series)
        for number, each in enumerate(slices):
            name = each.name if options.slices else ""
            own = spec._replace(stack=stack.at(number), file_name=name)
            frame = decoded_once(own, partial(_values, each, spec), repeatable=True)
            yield Stored(frame, lossy=each.header.get("LossyImageCompression") == "01")


def _slices(source: Source, options: ReadOptions) -> Iterator[Slice]:
    place = source.location
    if options.slices:
        files = list(map(located, options.slices))
    elif source.size is not None and place.is_folder():
        files = [place.child(name) for name in sorted(folders.names_in(place))]
    else:
        data = source.rest()
        yield from _planes("", InMemory({"": data}, ""))
        return
    others = 0
    for file in files:
        name = file.name if options.slices else os.path.basename(file.name)
        if folders.is_dicom(file):
            planes = _planes(name, file)
            others += not planes
            yield from planes
        elif options.slices or name.lower().endswith((".dcm", ".ima")):
            raise ValueError(f"{name} is not DICOM")
        else:
            others += 1
    if others:
        options.notice(f"passed over {counted(others, 'file')} with no DICOM image")


def _planes(name: str, file: Location) -> list[Slice]:
    opened = file.open()
    try:
        with opened.file:
            header = pydicom.dcmread(opened.file, stop_before_pixels=True)
        count = int(header.get("NumberOfFrames") or 1)
    except OSError:
        raise
    except Exception as error:
        raise ValueError(f"{name or 'its header'} is damaged ({error})") from error
    if "BitsAllocated" not in header:
        kind = header.file_meta.get("MediaStorageSOPClassUID")
        if not kind or "Image" in kind.name:
            raise ValueError(f"{name or 'it'} is cut short")
        return []
    if not 1 <= count <= (opened.size or 0):
        raise ValueError(f"{name or 'it'} claims to have {count} frames")

    # A file of many frames is parsed once, and one of a single frame is not kept.
    @lru_cache(maxsize=1 if count > 1 else 0)
    def dataset() -> Any:
        return pydicom.dcmread(io.BytesIO(file.read()))

    def decode(frame: int) -> NDArray:
        return np.asarray(dicom_pixels.pixel_array(dataset(), index=frame))

    names = [f"{name} frame {n}".strip() for n in range(count)] if count > 1 else [name]
    return [Slice(each, header, number, decode) for number, each in enumerate(names)]


def _described(slices: Sequence[Slice], options: ReadOptions) -> Spec:
    first, header = slices[0], slices[0].header
    channels, maximum = int(header.get("SamplesPerPixel") or 1), None
    if header.get("PhotometricInterpretation") == "MONOCHROME1":
        options.notice("it is meant to be shown with low values white; its values are kept")
    if header.get("PhotometricInterpretation") == _PALETTE:
        channels = 3
        pixel_type = U8 if header.RedPaletteColorLookupTableDescriptor[2] == 8 else U16
    elif "PixelRepresentation" not in header or "ModalityLUTSequence" in header:
        pixel_type = F32
    else:
        bits, is_signed = int(header.BitsStored), header.PixelRepresentation == 1
        stored = loaded_type(
            np.dtype(f"{'i' if is_signed else 'u'}{header.BitsAllocated // 8 or 1}")
        )
        limits = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)
        pixel_type = rescaled_type(stored, limits, {each.rescale for each in slices})
        maximum = stated_maximum(bits) if pixel_type == U16 else None
    grid = Grid()
    if len(first.spacing) == 2 and min(first.spacing) > 0:
        grid = Grid((Scale(first.spacing[1], "mm"), Scale(first.spacing[0], "mm")))
    tags = Tags(left_out=("the rest of the DICOM header",))
    width, height = int(header.Columns), int(header.Rows)
    return Spec(width, height, channels, pixel_type, maximum=maximum, grid=grid, tags=tags)


def _values(plane: Slice, spec: Spec) -> NDArray:
    header, (slope, intercept) = plane.header, plane.rescale
    try:
        values = plane.decode(plane.frame)
    except (OSError, MemoryError):
        raise
    except Exception as error:
        whose = f"the pixels of {plane.name}" if plane.name else "its pixels"
        raise ValueError(f"{whose} cannot be decoded: {error}") from error
    if header.get("PhotometricInterpretation") == _PALETTE:
        values = dicom_pixels.apply_color_lut(values, header)[..., :3]
    elif "ModalityLUTSequence" in header:
        values = dicom_pixels.apply_modality_lut(values, header)
    elif (slope, intercept) != (1, 0):
        values = values.astype("float64") * slope + intercept
    return np.ascontiguousarray(values, spec.type.dtype)
