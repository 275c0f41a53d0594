"""Finds a format from a path, or from the value of `--format` or `--include`."""

from __future__ import annotations

import os
import re

from clvision.core.errors import UsageError
from clvision.core.paths import is_url, split_extension
from clvision.io.formats.format import Format
from clvision.io.formats.table import BY_EXTENSION, DICOM, FORMATS, OME_ZARR, RAW
from clvision.io.options import Layout
from clvision.io.storage.location import Location, located

_ZARR_VERSIONS = ("0.4", "0.5")
# A label image, a series, or the well or field of a plate.
_PART_OF_ZARR = re.compile(r"\.zarr(/\w+)*/(\d+|labels/[^/]+)/?$")


def extension_of(path: str) -> str:
    return split_extension(path)[1][1:].lower()


def is_image_name(path: str) -> bool:
    return extension_of(path) in BY_EXTENSION or claiming(path) is not None


def claiming(name: str) -> Format | None:
    """The format whose images are folders named like this."""
    format = BY_EXTENSION.get(extension_of(name.rstrip("/")))
    if format:
        return format if format.markers else None
    return OME_ZARR if ".zarr/" in name and _PART_OF_ZARR.search(name) else None


def first_slice(folder: Location) -> Location | None:
    """Of a folder that is a DICOM series, and so is one image."""
    from clvision.io.formats.dicom import folders

    return folders.first_slice(folder, lambda n: BY_EXTENSION.get(extension_of(n), DICOM) != DICOM)


def is_one_image(folder: str) -> bool:
    return bool(claiming(folder) or first_slice(located(folder)))


def is_folder_of_images(path: str) -> bool:
    """As against a file, or a folder that is one image."""
    if is_url(path):
        # A request is spared, since few folders there are named like an image.
        return not is_image_name(path) and located(path).is_folder() and not is_one_image(path)
    return os.path.isdir(path) and not is_one_image(path)


def named(text: str) -> Format:
    """From `--format`: an extension, zarr:VERSION or raw[:LAYOUT]. Raises ValueError."""
    name, _, layout = text.lower().removeprefix(".").partition(":")
    if name == "raw":
        if layout:
            Layout.parse(layout)
        return RAW
    if name == "zarr" and layout in _ZARR_VERSIONS:
        return OME_ZARR
    if layout or name not in BY_EXTENSION:
        raise ValueError(f"{text!r} is not a format; use one of {listing()}, zarr:0.4, raw")
    return _written(BY_EXTENSION[name])


def _written(format: Format) -> Format:
    if not format.writer:
        instead = "tif or zarr" if format.written_as else "jpg, avif or png"
        raise ValueError(f"{format.name} is read, but not written; use {instead}")
    return format


def requested(text: str) -> frozenset[str]:
    """From `--include`: the names of the formats. Raises ValueError."""
    offered = {name: format for name, format in BY_EXTENSION.items() if format.on_request}
    words = [word.strip().removeprefix(".") for word in text.lower().split(",")]
    if unknown := [word for word in words if word not in offered]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(offered)}")
    return frozenset(offered[word].name for word in words)


def for_output(path: str, format: str | None) -> Format:
    if format is not None:
        try:
            return named(str(format))
        except ValueError as error:
            raise UsageError(f"--format: {error}") from None
    if not is_image_name(path):
        fault = f"unknown extension .{extension_of(path)}" if extension_of(path) else "no extension"
        raise UsageError(f"{path}: {fault}; use one of {listing()}, or --format")
    try:
        return _written(claiming(path) or BY_EXTENSION[extension_of(path)])
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def listing(with_unwritten: bool = False) -> str:
    return ", ".join(each.extensions[0] for each in FORMATS if each.writer or with_unwritten)
