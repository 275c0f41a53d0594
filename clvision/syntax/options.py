"""Makes an op of the options that a user gave."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import Any

from clvision.core.errors import Error, ImageError, UsageError
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import OperandOption, Picture, Region

ROI = Region(None, help="Apply the step to this rectangle only.")


def take_operands(step: type[Op], options: dict[str, Any]) -> list[Any]:
    """The images that an OperandOption gives. Each leaves True in its place."""
    names = [name for name in options if isinstance(step.params.get(name), OperandOption)]
    images = {n: options[n] for n in names if not isinstance(options[n], bool | None)}
    options.update(dict.fromkeys(images, True))
    return list(images.values())


def make_op(step: type[Op], options: Mapping[str, Any]) -> Op:
    """The op, with the pictures that its options name read in."""
    values = dict(options)
    for name, value in options.items():
        if isinstance(step.params.get(name), Picture) and isinstance(value, str | os.PathLike):
            try:
                values[name] = _frames_in(os.fspath(value))
            except Error as error:
                raise UsageError(f"{step.name} {step.params[name].option}: {error}") from None
    op = step(**values)
    op.option_files = tuple(
        text
        for name, value in options.items()
        for text in (value if step.params[name].repeats and isinstance(value, list) else [value])
        if isinstance(text, str) and step.params[name].names_file(text)
    )
    return op


def _frames_in(path: str) -> NDArray:
    from numpy.lib import format as npy_format

    from clvision.io import open_image

    if path.lower().endswith(".npy"):
        # As it is, since only `--3d` decides what a third axis means. The reader explains faults.
        with contextlib.suppress(OSError, ValueError, EOFError):
            return np.array(npy_format.open_memmap(path, "r"))
    frames = []
    with open_image(path) as file:
        for frame in file.frames:
            if (stack := frame.spec.stack) and stack.long_axes not in ("", "z"):
                raise ImageError(f"{path}: it has the axes {stack.long_axes}, and may have only z")
            frames.append(frame.pixels())
    if len({frame.shape for frame in frames}) > 1:
        raise ImageError(f"{path}: its frames differ in size")
    return np.stack(frames)
