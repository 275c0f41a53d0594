from collections.abc import Iterable
from typing import Any

from clvision.core.errors import ImageError
from clvision.core.image import MAX_CHANNELS, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node
from clvision.core.params import REQUIRED, Param, integer

_LETTERS = "rgba"


class Picks(Param[tuple[int | str, ...]]):
    """Channels by number or letter: `2,1,0`, `b,g,r` or `bgr`."""

    metavar = "C[,C...]"
    annotation = "int | str | Sequence[int | str]"

    def convert(self, value: Any) -> tuple[int | str, ...]:
        if isinstance(value, str):
            text = value.lower().replace(" ", "")
            value = list(text) if set(text) <= set(_LETTERS) else text.split(",")
        picks = tuple(map(self._one, value if isinstance(value, Iterable) else [value]))
        if not 1 <= len(picks) <= MAX_CHANNELS:
            raise ValueError(f"give 1 to {MAX_CHANNELS} channels, not {len(picks)}")
        return picks

    @staticmethod
    def _one(value: Any) -> int | str:
        if value in tuple(_LETTERS):
            return str(value)
        try:
            return integer(value, 0, MAX_CHANNELS - 1)
        except ValueError:
            raise ValueError(f"{value!r} is not a channel; give 0 to 3, or r, g, b or a") from None

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Channel(PixelOp):
    """Extract, reorder or repeat channels.

    The result has exactly the channels picked, by number from 0 or by letter. Of a grey image,
    r, g and b are all its grey; a is the alpha. Alpha picked last of two or four channels is still
    alpha; anywhere else it is an ordinary channel.
    """

    example = "channel --pick bgr scene.png out.png"
    alpha = Alpha.CHANNEL
    pick = Picks(REQUIRED, help="The channels, such as 0, g, 2,1,0 or bgra.")

    def indices(self, image: Spec) -> tuple[int, ...]:
        colours = image.channels - image.alpha
        named = {letter: 0 if colours == 1 else n for n, letter in enumerate("rgb")}
        named["a"] = image.channels - 1 if image.alpha else MAX_CHANNELS - 1
        indices = tuple(pick if isinstance(pick, int) else named[pick] for pick in self.pick)
        for pick, index in zip(self.pick, indices, strict=True):
            if index >= image.channels:
                way_out = (
                    "it has no alpha, which `color --to rgba` adds"
                    if pick == "a"
                    else f"it has {image.channels}, numbered from 0"
                )
                raise ImageError(f"the image has no channel {pick}; {way_out}")
        return indices

    def compose(self, image: Node, *operands: Node) -> Node | None:
        return image if self.indices(image.spec) == tuple(range(image.spec.channels)) else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        indices = self.indices(image)
        if image.kind is Kind.INDEXED:
            raise ImageError("channel needs the colours themselves; leave out --indexed")
        colours = image.channels - image.alpha
        alpha = image.alpha and len(indices) in (2, 4) and indices[-1] == colours
        picked = indices[: len(indices) - alpha]
        same_colours = picked == tuple(range(colours)) or (colours, picked) == (1, (0, 0, 0))
        colour = image.colour if same_colours else None
        return image._replace(channels=len(indices), alpha=alpha, colour=colour)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        picks = {"PICKS": ",".join(map(str, self.indices(image)))}
        return PixelFunction("tone/channel.cl", defines=picks, all_channels=True)
