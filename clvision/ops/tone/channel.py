import re
from collections.abc import Iterable
from typing import Any

from clvision.core.errors import ImageError
from clvision.core.image import MAX_CHANNELS, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node, Planes
from clvision.core.params import REQUIRED, Param, integer
from clvision.core.text import printable
from clvision.ops.common.planes import channel_named, on_axis
from clvision.ops.tone.merge import Merge

_LETTERS = "rgba"


class Picks(Param[tuple[int | str, ...]]):
    """Channels by number, letter or name: `2,1,0`, `b,g,r`, `bgr` or `DAPI,GFP`."""

    metavar = "C[,C...]"
    annotation = "int | str | Sequence[int | str]"

    def convert(self, value: Any) -> tuple[int | str, ...]:
        if isinstance(value, str):
            letters = value.lower().replace(" ", "")
            value = list(letters) if set(letters) <= set(_LETTERS) else value.split(",")
        if not (picks := tuple(map(self._one, value if isinstance(value, Iterable) else [value]))):
            raise ValueError("give at least one channel")
        return picks

    @staticmethod
    def _one(value: Any) -> int | str:
        if not isinstance(value, str) or re.fullmatch(r"[-+\d.\s]*", value):
            return integer(value, 0)
        return value.strip().lower() if value.strip().lower() in tuple(_LETTERS) else value.strip()

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Channel(PixelOp):
    """Extract, reorder or repeat channels.

    The result has exactly the channels picked: by number from 0, by the file's name for them, or by
    letter. Of a grey image, r, g and b are all its grey; a is the alpha. Alpha picked last of two
    or four channels is still alpha; anywhere else it is an ordinary channel.

    A microscope's channels stay planes, with their names and LUTs; `colorize` makes a picture of
    them. Up to four bands of a raster become the channels of one picture.
    """

    example = "channel --pick bgr scene.png out.png"
    alpha = Alpha.CHANNEL
    reads_channels = True
    pick = Picks(REQUIRED, help="The channels, such as 0, g, 2,1,0, bgra or DAPI,GFP.")

    def indices(self, image: Spec, planes: int = 1) -> tuple[int, ...]:
        count = image.channels if planes == 1 else planes
        colours = count - image.alpha
        letters = {letter: 0 if colours == 1 else n for n, letter in enumerate("rgb")}
        letters["a"] = count - 1 if image.alpha else MAX_CHANNELS - 1
        # A name such as RB looks like letters.
        whole_word = channel_named("".join(map(str, self.pick)), image)
        if whole_word is not None and set(self.pick) <= set(letters):
            return (whole_word,)
        indices = []
        for pick in self.pick:
            index = pick if isinstance(pick, int) else channel_named(pick, image)
            index = letters.get(str(pick), count) if index is None else index
            if index >= count:
                names = ", ".join(image.channel_names)
                way_out = (
                    "it has no alpha, which `color --to rgba` adds"
                    if pick == "a"
                    else f"it has {count}, numbered from 0{f': {names}' if names else ''}"
                )
                raise ImageError(printable(f"the image has no channel {pick}; {way_out}"))
            indices.append(index)
        return tuple(indices)

    def nodata(self, image: Spec) -> float | None:
        return image.nodata

    def compose_planes(self, image: Planes, *operands: Planes) -> Planes | None:
        spec, stack = image[0].spec, image[0].spec.stack
        # Planes that are in colour themselves are picked by name or number, and else by letter.
        by_letter = spec.channels > 1 and set(self.pick) <= set(_LETTERS)
        if len(image) == 1 or not stack or by_letter:
            return None
        indices = self.indices(spec, len(image))
        picked = [image[index] for index in indices]
        axis = stack.axis("c").picked(indices)
        if stack.style == "bands" and 1 < len(picked) <= MAX_CHANNELS:
            picked, axis = [interleaved(picked)], axis._replace(length=1)
        return on_axis(picked, axis, stack.style)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        return image if self.indices(image.spec) == tuple(range(image.spec.channels)) else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        indices = self.indices(image)
        if image.kind is Kind.INDEXED:
            raise ImageError("channel needs the colours themselves; leave out --indexed")
        if len(indices) > MAX_CHANNELS:
            raise ImageError(
                f"channel can pick at most {MAX_CHANNELS} channels of a picture, not {len(indices)}"
            )
        if image.stack and image.length("c") == 1 and image.channel_names:
            names = tuple(image.channel_names[index] for index in indices)
            image = image._replace(stack=image.stack.changed("c", labels=names))
        colours = image.channels - image.alpha
        alpha = image.alpha and len(indices) in (2, 4) and indices[-1] == colours
        picked = indices[: len(indices) - alpha]
        same_colours = picked == tuple(range(colours)) or (colours, picked) == (1, (0, 0, 0))
        colour = image.colour if same_colours else None
        return image._replace(channels=len(indices), alpha=alpha, colour=colour)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        picks = {"PICKS": ",".join(map(str, self.indices(image)))}
        return PixelFunction("tone/channel.cl", defines=picks, all_channels=True)


class Interleave(Merge):
    """Planes of one image, as the channels of a picture."""

    name = "channel"

    def nodata(self, image: Spec) -> float | None:
        return image.nodata

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        result = super().infer(image, *operands)
        return result._replace(tags=result.tags._replace(extra_band=True))


def interleaved(planes: list[Node]) -> Node:
    last = {"last": "data"} if len(planes) % 2 == 0 else {}
    return planes[0].then(Interleave(**last), *planes[1:]) if len(planes) > 1 else planes[0]


def single_channels(image: Planes) -> Planes:
    """Each as an image of its own, whether they are planes or interleaved; without alpha."""
    return tuple(
        plane.then(Channel(pick=number))
        for plane in image
        for number in range(plane.spec.channels - plane.spec.alpha)
    )
