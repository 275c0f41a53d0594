from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from clvision.core.image import F32, U8, Spec
from clvision.core.kinds import Columns, MeasureOp, RowJoiner
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Node
from clvision.core.params import Integer
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.colours import Recast
from clvision.ops.geometry.resize import Resize
from clvision.ops.layout.flatten import Flatten
from clvision.ops.statistics._near_hashes import NearHashes
from clvision.ops.tone.gray import Gray

_SIDE, _FREQUENCIES = 32, 8
# Of the largest coefficient. Anything smaller is the rounding of a flat or symmetric picture.
_NOISE = 1e-6


class Hash(MeasureOp[NDArray]):
    """Give a perceptual hash, by which near-duplicates are found.

    The image is laid over white, reduced to its BT.601 luma, and resized to 32×32 by `lanczos`. The
    64 bits say which of the lowest 8×8 coefficients of its cosine transform are above their median,
    row by row, as in pHash. Resizing or compressing a picture changes few of them, and unrelated
    pictures differ in about 32.

    `--within` adds the column `group`: the first input whose hash differs in no more than that many
    bits, which may be the file itself. With `--shard` that is the first in the shard, and in Python
    the number of the first such frame.
    """

    example = "hash --within 8 scene.png cars.png page.png"
    alpha = Alpha.CHANNEL
    # It measures a resized image, in which a region would mean nothing.
    moves_pixels = True
    averages = True
    within = Integer(None, high=64, help="Group the inputs that differ in at most so many bits.")

    def columns(self) -> Columns:
        return (("hash", "U16"),)

    def compose(self, image: Node, *operands: Node) -> Node:
        grey = image.then(Flatten()).then(Gray(matrix="bt601"))
        if grey.spec.type is not U8:
            grey = grey.then(Recast.into(grey.spec.with_own_white(F32)))
        return grey.then(Resize(size=_SIDE, interpolation="lanczos"))

    def size_key(self, image: Spec, *operands: Spec) -> None:
        return None

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        return np.array(run.read_image(image)[..., 0], "float64")

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray | Sequence[Any]]:
        small = np.nan_to_num(np.concatenate(findings), posinf=0, neginf=0)
        waves = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
        spectrum = waves @ small @ waves.T
        above = spectrum > np.median(spectrum) + _NOISE * abs(spectrum).max()
        return {"hash": [np.packbits(above).tobytes().hex()]}

    def row_joiner(self) -> RowJoiner | None:
        return None if self.within is None else _Groups(self.within).with_group


class _Groups:
    """The distinct hashes so far, in order, each with the first input that had it."""

    def __init__(self, within: int) -> None:
        self._hashes = NearHashes(within)
        self._inputs: list[str | int] = []
        self._groups: dict[str, str | int] = {}

    def with_group(self, name: str | int, table: NDArray) -> NDArray:
        rows = [(digits, self._group(name, digits)) for digits in table["hash"].tolist()]
        return np.array(
            rows, [("hash", "U16"), ("group", "int32" if type(name) is int else object)]
        )

    def _group(self, name: str | int, digits: str) -> str | int:
        if digits not in self._groups:
            self._inputs.append(name)
            self._groups[digits] = self._inputs[self._hashes.add(int(digits, 16))]
        return self._groups[digits]
