"""The frames of a GIF or an animated PNG as a viewer shows them: each laid on what went before."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.region import Rect
from clvision.io.formats.reader import decoded_once


class Layer(NamedTuple):
    area: Rect
    decode: Callable[[], NDArray]
    duration: float | None
    blends: bool
    """Whether what lies below shows through, or is replaced."""
    then_clears: bool
    then_restores: bool


def leaves_gaps(layers: Sequence[Layer], canvas: Rect) -> bool:
    """Whether the empty canvas can be seen even if every layer is opaque."""
    bare = True
    for layer in layers:
        if bare and not layer.area.contains(canvas):
            return True
        bare = layer.then_clears or (bare and layer.then_restores)
    return False


class Animation:
    def __init__(self, spec: Spec, layers: Sequence[Layer]) -> None:
        self.spec, self.layers = spec, layers
        self._canvas: NDArray | None = None
        self._next = 0

    def frames(self, metadata: Metadata) -> Iterator[Frame]:
        for index, layer in enumerate(self.layers):
            timed = metadata._replace(duration=layer.duration)
            yield decoded_once(with_metadata(self.spec, timed), partial(self._shown, index))

    def _shown(self, index: int) -> NDArray:
        spec = self.spec
        if self._canvas is None or index < self._next:
            self._canvas = np.zeros((spec.height, spec.width, spec.channels), spec.type.dtype)
            self._next = 0
        while True:
            layer = self.layers[self._next]
            area = self._canvas[
                layer.area.top : layer.area.bottom, layer.area.left : layer.area.right
            ]
            before = area.copy()
            self._draw(area, layer.decode()[: area.shape[0], : area.shape[1]], layer.blends)
            shown = self._canvas.copy()
            if layer.then_clears or layer.then_restores:
                area[:] = before if layer.then_restores else 0
            self._next += 1
            if self._next > index:
                return shown

    def _draw(self, area: NDArray, part: NDArray, blends: bool) -> None:
        white, channels = self.spec.white, self.spec.channels
        if part.shape[2] < channels:
            area[..., :-1], area[..., -1] = part, white
        elif not blends or part.shape[2] not in (2, 4):
            area[:] = part
        else:
            alpha = part[..., -1]
            np.copyto(area, part[..., :channels], where=part[..., -1:] == white)
            if (partly := (alpha > 0) & (alpha < white)).any():
                area[partly] = _over(part[partly], area[partly], white)


def _over(top: NDArray, below: NDArray, white: float) -> NDArray:
    cover = top[..., -1:] / white
    through = below[..., -1:] / white * (1 - cover)
    colour = (top[..., :-1] * cover + below[..., :-1] * through) / (cover + through)
    return np.asarray(np.floor(np.concatenate([colour, (cover + through) * white], axis=-1) + 0.5))
