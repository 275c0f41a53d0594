"""Tells a folder of DICOM slices, which is one image, from a folder of images."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from clvision.io.storage.location import Location

_MAGIC_AT = 128
_MAX_NOTES = 16


def is_dicom(file: Location) -> bool:
    return file.read(0, _MAGIC_AT + 4)[_MAGIC_AT:] == b"DICM"


def is_slice(file: Location) -> bool:
    """Whether it is one plane with a place in the patient, as an X-ray or a film is not."""
    with contextlib.suppress(Exception):  # a damaged file is named when it is read
        if is_dicom(file):
            try:
                import pydicom
            except ModuleNotFoundError:
                return True  # reading it will name the extra
            with file.open().file as opened:
                header = pydicom.dcmread(opened, stop_before_pixels=True)
            return "ImagePositionPatient" in header and int(header.get("NumberOfFrames") or 1) == 1
    return False


def first_slice(folder: Location, is_other_image: Callable[[str], bool]) -> Location | None:
    """If the folder is a series: several files, with no folder and no other image among them."""
    names = []
    with contextlib.suppress(OSError):
        for name in names_in(folder):
            if "/" in name or is_other_image(name):
                return None
            names.append(name)
            # A large folder of other things is not gone through.
            if len(names) == _MAX_NOTES and not any(is_dicom(folder.child(n)) for n in names):
                return None
        if len(names) > 1:
            # Any one of them may be a note, or be damaged.
            names.sort()
            samples = dict.fromkeys((names[len(names) // 2], names[0], names[-1]))
            return next(filter(is_slice, map(folder.child, samples)), None)
    return None


def names_in(folder: Location) -> Iterator[str]:
    """At any depth, but for hidden files and the index of a disc."""
    for name, size, _ in folder.files():
        is_hidden = name.startswith(".") and "/" not in name
        if not is_hidden and name.upper() != "DICOMDIR" and (size or "." in name):
            yield name
