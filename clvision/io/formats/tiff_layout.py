"""Which of a TIFF's pages are frames, and where each lies on the axes; the rest are its levels."""

from __future__ import annotations

import io
import os
import re
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import tifffile

from clvision.core.axes import Stack, StackAxis
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import finite_number
from clvision.io.formats.reader import chosen_series
from clvision.io.metadata import ifd, imagej, ome
from clvision.io.metadata.tiff_tags import Described
from clvision.io.options import ReadOptions
from clvision.io.storage.location import InMemory, located
from clvision.io.storage.source import CUT_SHORT, Source

_THUMBNAIL_OR_MASK = 0b101


class File:
    """A TIFF file, or all that came down a pipe, read by place."""

    def __init__(self, source: Source) -> None:
        self.source = source
        in_memory = source.size is None or source.position > 0
        self.data = source.rest() if in_memory else None
        self.size = source.size or 0 if self.data is None else len(self.data)
        if self.data is None:
            source.file.seek(0)
        handle = source.file if self.data is None else io.BytesIO(self.data)
        # Microscopes' dialects stay off: every page is taken as its own tags describe it.
        self.tiff: Any = tifffile.TiffFile(
            handle, name="image", is_lsm=False, is_ndpi=False, is_scanimage=False
        )
        self.count = count = len(self.tiff.pages)
        if not count:
            raise ValueError(CUT_SHORT)
        directories = self.directories()
        if directories.number(directories.link(self.page(count - 1).offset), directories.word):
            raise ValueError(f"{CUT_SHORT} or damaged after page {count}")

    def at(self, offset: int, count: int) -> NDArray:
        if offset + count > self.size:
            raise ValueError(CUT_SHORT)
        if self.data is None:
            return self.source.at(offset, count)
        return np.frombuffer(self.data, "uint8", count, offset)

    def directories(self) -> ifd.Reader:
        return ifd.Reader(lambda offset, count: self.at(offset, count).tobytes())

    def page(self, index: int) -> Any:
        with self.source.lock:
            return self.tiff.pages[index]

    def inner_levels(self, page: Any) -> list[Any]:
        with self.source.lock:
            return [inner for inner in page.pages or () if _is_level(inner, page)]


class Picture(NamedTuple):
    file: File
    levels: list[Any]
    """Its page, and then those of its pyramid."""
    described: Described
    mask: Any = None
    shift: int = 0
    """Of its samples, from where the page says that they are."""


def pictures(file: File, options: ReadOptions) -> Iterator[Picture]:
    tiff = file.tiff
    images = _ome_images(file, options) if tiff.is_ome and not tiff.is_imagej else None
    chosen = chosen_series(len(images) if images else 1, options)
    if images:
        for number in chosen:
            yield from _ome_pictures(file, images[number])
    elif tiff.is_imagej:
        yield from _imagej_pictures(file, options)
    elif tiff.is_svs:
        yield _slide(file)
    else:
        yield from _placed(file, Described(_shaped_stack(file)))


def _is_level(page: Any, of: Any) -> bool:
    return page.size < of.size and page.samplesperpixel == of.samplesperpixel and not page.is_mask


def _pages(file: File, described: Described) -> Iterator[Picture]:
    """Each page that is a frame, with the levels and the mask of the same size that follow it."""
    has_thumbnail = file.count > 1 and file.page(0).is_reduced
    thumbnail_first = has_thumbnail and not all(page.is_reduced for page in file.tiff.pages)
    picture = None
    for index in range(file.count):
        page = file.page(index)
        if not ((index or thumbnail_first) and page.subfiletype & _THUMBNAIL_OR_MASK):
            if picture:
                yield picture
            picture = Picture(file, [page, *file.inner_levels(page)], described)
        elif picture and page.is_mask and page.shaped[2:4] == picture.levels[0].shaped[2:4]:
            picture = picture._replace(mask=page)
        elif picture and _is_level(page, picture.levels[-1]):
            picture.levels.append(page)
    if picture:
        yield picture


def _placed(file: File, described: Described) -> Iterator[Picture]:
    for number, picture in enumerate(_pages(file, described)):
        stack = described.stack
        yield picture._replace(described=described._replace(stack=stack and stack.at(number)))


def _shaped_stack(file: File) -> Stack | None:
    """The axes that tifffile notes when it is given them."""
    if file.count == 1 or not file.tiff.is_shaped:
        return None
    fields = tifffile.tifffile.shaped_description_metadata(file.page(0).shaped_description)
    if not (match := re.fullmatch("([TZC]+)YXS?", str(fields.get("axes")))):
        return None
    lengths = dict(zip(match[1].lower(), fields["shape"], strict=False))
    stack = Stack.of("ome", *(StackAxis(name, lengths[name]) for name in reversed(lengths)))
    return stack if stack.count == file.count else None


def _slide(file: File) -> Picture:
    """Aperio's levels are tiled. Its thumbnail, label and overview are not."""
    first, *rest = map(file.page, range(file.count))
    match = re.search(r"\|\s*MPP\s*=\s*([^|]+)", first.description)
    size = finite_number(match[1]) if match else None
    described = Described(
        pixel_size=(size, size, "µm") if size else None,
        has_own_text=True,
        left_out=("the rest of Aperio's description",),
    )
    return Picture(file, [first, *(page for page in rest if page.is_tiled)], described)


def _imagej_pictures(file: File, options: ReadOptions) -> Iterator[Picture]:
    stack, images, unit, y_factor, values, left_out = imagej.described(file.tiff, options)
    if images > file.count > 1:
        raise ValueError(f"it has {file.count} of its {images} pages")
    described = Described(
        stack, unit, values=values, has_own_text=True, y_factor=y_factor, left_out=left_out
    )
    first = file.page(0)
    yield from _placed(file, described)
    # Of a stack beyond 4 GB, only the first picture has a page; the rest follow its samples.
    for number in range(1, images if file.count == 1 and first.is_final else 0):
        placed = described._replace(stack=stack.at(number))
        yield Picture(file, [first], placed, shift=number * first.nbytes)


def _ome_images(file: File, options: ReadOptions) -> list[ome.Series] | None:
    first, name = file.page(0), os.path.basename(file.source.location.name)
    try:
        root = ome.parsed(file.tiff.ome_metadata)
    except ValueError:
        root = ome.parsed("<OME/>")
    own_id = root.get("UUID", "")
    if described_in := ome.metadata_file(root):
        source = _beside(file, described_in, "its description")
        is_text = described_in.endswith((".ome", ".xml"))
        root = ome.parsed(source.rest() if is_text else File(source).tiff.ome_metadata or "")
        if own_id and own_id not in (ome.file_ids(root) or {own_id}):
            raise ValueError(f"it is no longer a file of the set that {described_in} describes")
    try:
        images = ome.images(root, first.samplesperpixel, own_id, name)
    except (KeyError, ValueError):
        options.notice("its OME description gives no image, so axes and sizes are left out")
        return None
    runs = [run for series in images for run in series.runs]
    others = {run.file_name for run in runs} - {""}
    if names := sorted(filter(None, {*others, described_in})):
        options.on_set(file.source.location.name, [_path_beside(file, name) for name in names])
    if others:
        options.notice(f"it is one of a set of {len(others) + 1} files, which is read as a whole")
    elif images[0].size != first.shaped[3:1:-1] or any(
        run.first_page + run.planes > file.count for run in runs
    ):
        options.notice("its OME description is of other pages, so axes and sizes are left out")
        return None
    return images


def _path_beside(file: File, name: str) -> str:
    """A description may name a folder too, which is not followed."""
    location = file.source.location
    if isinstance(location, InMemory) or location.is_stream():
        raise ValueError("it is one file of a set, and so must be read from its folder, by name")
    return os.path.join(os.path.dirname(location.name), name.replace("\\", "/").rpartition("/")[2])


def _beside(file: File, name: str, what: str) -> Source:
    """Another file of a set. It stays open for as long as it is used."""
    location = located(_path_beside(file, name))
    try:
        opened = location.open()
    except OSError as error:
        cause = (error.strerror or "it cannot be opened").lower()
        raise ValueError(
            f"{what} is missing: it is in {os.path.basename(location.name)}: {cause}"
        ) from None
    source = Source(opened, location)
    weakref.finalize(source, opened.file.close)
    return source


def _plane_name(stack: Stack) -> str:
    return "the plane at " + ", ".join(f"{axis.name} {axis.position}" for axis in stack.axes)


def _ome_pictures(first: File, series: ome.Series) -> Iterator[Picture]:
    stack, number = series.stack, 0
    file, name = first, ""
    for run in series.runs:
        if run.first_plane != number:
            break
        if run.file_name != name:
            name, what = run.file_name, _plane_name(stack.at(number))
            file = File(_beside(first, name, what)) if name else first
            if name and run.file_id not in file.page(0).description:
                raise ValueError(f"{what} is missing: {name} is no longer the file of this set")
        if run.first_page + run.planes > file.count:
            number += max(file.count - run.first_page, 0)
            break
        for index in range(run.first_page, run.first_page + min(run.planes, stack.count - number)):
            page = file.page(index)
            described = Described(
                stack.at(number),
                None,
                series.pixel_size,
                has_own_text=True,
                left_out=series.left_out,
            )
            yield Picture(file, [page, *file.inner_levels(page)], described)
            number += 1
    if number < stack.count:
        raise ValueError(f"{_plane_name(stack.at(number))} is missing")
