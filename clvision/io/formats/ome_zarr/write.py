"""Writes OME-Zarr: an image with its levels, or a label image under another's `labels`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from clvision.core.axes import Stack
from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.io.formats.ome_zarr.attributes import group_for
from clvision.io.formats.ome_zarr.chunks import Chunks
from clvision.io.formats.ome_zarr.pyramid import CHUNK_SIDE, Level, Pyramid
from clvision.io.formats.ome_zarr.read import axis_names, level_scales
from clvision.io.formats.ome_zarr.store import Group
from clvision.io.formats.writer import FormatWriter
from clvision.io.storage.location import Location, located

_VERSION, _EFFORT = "0.5", 1
# The number of frames while more may still come.
_ENDLESS = 1 << 40
# Chunks along x that are made at once.
_BLOCK = 8


class Labelled(NamedTuple):
    """The image that a label image belongs to."""

    folder: Location
    group: Group
    name: str
    """The label image's."""

    @classmethod
    def of(cls, labels: Location) -> Labelled | None:
        path, _, name = labels.name.rstrip("/").rpartition("/labels/")
        if "/" in name or ".zarr" not in path.lower():
            return None
        group = Group.at(located(path))
        if not (group and "multiscales" in group.ome):
            raise ValueError(f"labels belong to an image, and {path} is not one")
        return cls(located(path), group, name)

    def levels(self) -> tuple[Level, ...]:
        multiscale, levels = self.group.ome["multiscales"][0], list[Level]()
        names = axis_names(multiscale)
        for number, dataset in enumerate(multiscale["datasets"]):
            shape, steps = Chunks(self.folder, dataset["path"]).shape, {}
            lengths = {n: length for n, length in zip(names, shape, strict=True) if n != "c"}
            for name in lengths if number else ():
                before, length, at = levels[-1].lengths[name], lengths[name], names.index(name)
                if not 0 < length <= before:
                    raise ValueError("its image's levels are not in order, from the largest")
                old, new = (level_scales(multiscale, n)[at].spacing for n in (number - 1, number))
                # Lengths are rounded, so the scales say it better, if they are true.
                step = new / old if old else 0
                step = round(step) if abs(step - round(step)) < 1e-5 else step
                is_true = step >= 1 and abs(before / step - length) < 0.999
                steps[name] = step if is_true else before / length
            levels.append(Level(lengths, steps))
        return tuple(levels)

    def register(self) -> None:
        folder = self.folder.child("labels")
        group = Group.at(folder) or Group(self.group.version, {}, {})
        names = dict.fromkeys((*group.ome.get("labels", ()), self.name))
        group._replace(ome=group.ome | {"labels": list(names)}).write(folder)


class Writer(FormatWriter):
    pyramid: Pyramid | None = None
    _held: Frame | None = None
    _count = 0
    _are_in_order = True

    @staticmethod
    def check_replaceable(folder: Location, notice: Callable[[str], None]) -> None:
        """Only one image, with nothing beside its levels and its labels, may go."""
        if not (group := Group.at(folder)):
            return
        if not (images := group.ome.get("multiscales")):
            raise ValueError("it holds Zarr data that is not one image, and that is never replaced")
        levels = {level["path"].partition("/")[0] for level in images[0]["datasets"]}
        names = {entry.name.partition("/")[0] for entry in folder.files()}
        others = names - levels - {"labels", "zarr.json"}
        if other := min((name for name in others if not name.startswith(".")), default=None):
            raise ValueError(f"it holds {other} beside its image, and so is not replaced")
        if "labels" in names:
            notice("the image that it replaces has labels, which go with it")

    def add(self, frame: Frame) -> None:
        stack = frame.spec.stack
        if not self.pyramid and not self._held and not (stack and stack.count > 1):
            self._held = frame  # whether there is a z, only the next frame can tell
            return
        if not self.pyramid:
            self.begin((self._held or frame).spec, _ENDLESS)
            self._write_held()
        self._write(frame)

    def begin(self, spec: Spec, count: int) -> Pyramid:
        """`count` is the number of frames, for an image whose stack does not say."""
        stack = spec.stack or Stack.of("ome")
        self._inner = stack.count
        """The number of frames for each position along `_open_axis`."""
        are_times = self.options.is_sequence and spec.length("t") == 1
        self._open_axis = "z" if stack.count == 1 else "t" if are_times else None
        if self._open_axis:
            slowest_last = sorted(stack.axes, key=lambda axis: axis.name == self._open_axis)
            stack = stack._replace(axes=tuple(slowest_last))
            stack = stack.changed(self._open_axis, length=ceil_div(count, self._inner))
        axes = {*stack.long_axes, *("c" if spec.channels > 1 else "")}
        version = (self.options.format or "").partition(":")[2]
        levels = ((max(spec.width, spec.height) - 1) // CHUNK_SIDE).bit_length() + 1
        levels = max(levels, spec.tags.levels)
        self._labelled = Labelled.of(self.destination)
        model = self._labelled.levels() if self._labelled else ()
        if self._labelled:
            image = self._labelled.group
            if spec.type.is_float:
                raise ValueError("labels are integers, and this is f32; end the steps with `label`")
            if version not in ("", image.version):
                raise ValueError(f"its image is version {image.version}, and so must its labels be")
            version, levels = image.version, len(model)
            axes |= {*axis_names(image.ome["multiscales"][0])}
        self.pyramid = Pyramid(
            self.location,
            version or _VERSION,
            spec._replace(stack=stack),
            "".join(name for name in "tcz" if name in axes),
            levels,
            self.options.compression or _EFFORT,
            model,
        )
        self._arrays: list[Any] = self.pyramid.arrays()
        return self.pyramid

    def check(self, spec: Spec) -> None:
        """Counts a frame, which must belong to the image."""
        assert self.pyramid and self.pyramid.spec.stack
        first, stack = self.pyramid.spec, self.pyramid.spec.stack
        is_other = spec.stack and spec.stack.series != stack.series
        is_alike = (spec.rect, spec.type, spec.channels) == (first.rect, first.type, first.channels)
        if is_other or not is_alike or self._count >= stack.count:
            raise ValueError(
                "OME-Zarr is written with one image, and these frames are of several; "
                "pick one with --series, or use .tif or --split"
            )
        if self._inner > 1 and not (spec.stack and spec.stack.number == self._count % self._inner):
            self._are_in_order = False
        self._count += 1

    def _write_held(self) -> None:
        held, self._held = self._held, None
        if held:
            self._write(held)

    def _write(self, frame: Frame) -> None:
        assert self.pyramid
        pyramid, number = self.pyramid, self._count
        self.check(frame.spec)
        # A frame in bands is made once, row by row; a chunk's height of those is gathered.
        for top in range(0, frame.spec.height, CHUNK_SIDE):
            box = frame.spec.rect.intersection(Rect(0, top, frame.spec.width, CHUNK_SIDE))
            pyramid.write(self._arrays[0], number, box, frame.read(box))
        for level in range(1, pyramid.levels):
            for box in pyramid.blocks(level, _BLOCK, 1):
                pyramid.shrink(self._arrays, level, number, box)

    def close(self) -> None:
        if self._held:
            self.begin(self._held.spec, 1)
            self._write_held()
        assert self.pyramid and self.pyramid.spec.stack
        spec, stack = self.pyramid.spec, self.pyramid.spec.stack
        if self._count == 1:
            stack = stack.alone()
        elif self._count % self._inner or not self._are_in_order:
            raise ValueError(
                f"these {self._count} frames do not fill the image's axes; use .tif or --split"
            )
        elif self._open_axis:
            stack = stack.changed(self._open_axis, length=self._count // self._inner)
        if self._open_axis == "t" and self._count > self._inner:
            self.options.notice("the files of the sequence are taken as times")
        pyramid = self.pyramid._replace(spec=spec._replace(stack=stack))
        pyramid.write_metadata()
        group_for(pyramid, bool(self._labelled), self.options.notice).write(self.location)

    def committed(self) -> None:
        if self._labelled:
            self._labelled.register()
