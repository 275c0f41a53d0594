from __future__ import annotations

from collections.abc import Iterator, Mapping

from clvision.core.errors import UsageError
from clvision.core.image import F32, Spec
from clvision.core.kinds import Columns
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Number, Size
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.compact import compact
from clvision.ops.features._hog import HogOp, Pair, block_kernel, places
from clvision.ops.features._maxima import mark_above
from clvision.ops.features._models import Model, Models, Sizes
from clvision.ops.features._spacing import spaced


class Detect(HogOp[NDArray]):
    """Find objects with a linear model of `hog`'s descriptor.

    A model is a text file of numbers: a weight for each value that `hog` gives for a window, row
    after row, and then the bias. examples/train_detector.py makes one. A window's score is the
    weighted sum plus the bias. Of the windows above the threshold, from the highest score down,
    each is kept unless a kept one of the same model is nearer than --min-distance.

    Rows go by `model`, which counts the models from 0, and then by falling score, ties in raster
    order. Objects are found at the window's size only; `resize` the image to look for others.
    An image smaller than the window gives an empty table.
    """

    example = "detect --model disc.txt --size 48 --draw cells.png out.png"
    effort = 15
    model = Models(help="The weights and the bias. Repeat it for several models.")
    size = Sizes(((64, 128),), help="The window: one for all the models, or repeated for each.")
    stride = Size(None, help="The pixels between windows; whole block strides, by default one.")
    threshold = Number(0, help="The score that a window must exceed.")
    min_distance = Number(
        None, low=0, help="Between two finds; by default half the window's shorter side."
    )

    def check(self) -> None:
        super().check()
        if len(self.size) not in (1, len(self.model)):
            raise UsageError(
                f"detect has {len(self.size)} --size for {len(self.model)} --model; "
                "give one size, or one for each model"
            )
        self.check_multiple("--stride", self.window_step, "--block-stride", self.block_step)
        for model, window in self.models():
            across, down = self.blocks_in(window)
            if not across or not down:
                raise UsageError(
                    f"detect --size {window[0]}x{window[1]} is smaller than a block, "
                    f"{self.block_size[0]}x{self.block_size[1]}"
                )
            if len(model.values) != (wanted := across * down * self.block_length + 1):
                raise UsageError(
                    f"detect --model {model.name} has {len(model.values)} numbers, but a "
                    f"{window[0]}x{window[1]} window needs {wanted} ({across}x{down} blocks of "
                    f"{self.block_length}, and the bias); give the options it was trained with"
                )

    @property
    def window_step(self) -> Pair:
        return self.stride or self.block_step

    def models(self) -> Iterator[tuple[Model, Pair]]:
        return zip(self.model, self.size * (len(self.model) // len(self.size)), strict=True)

    def columns(self) -> Columns:
        box = ((name, "int32") for name in ("left", "top", "width", "height"))
        return (*box, ("score", "float32"), ("model", "int32"))

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        blocks, tables = self.descriptor(run, image), [np.empty(0, list(self.columns()))]
        for index, (model, window) in enumerate(self.models()):
            across, down = places((image.width, image.height), window, self.window_step)
            if blocks is None or not across or not down:
                continue
            scores = run.image(Spec(across, down, 1, F32))
            self._score(run, scores, blocks, model, window)
            found = compact(run, mark_above(run, scores, self.threshold), scores)
            left = image.left + found.x * self.window_step[0]
            top = image.top + found.y * self.window_step[1]
            distance = min(window) / 2 if self.min_distance is None else self.min_distance
            kept = spaced(run, left, top, found.values, distance)
            rows = np.empty(len(kept), list(self.columns()))
            rows["left"], rows["top"], rows["score"] = left[kept], top[kept], found.values[kept]
            rows["width"], rows["height"], rows["model"] = *window, index
            tables.append(rows)
        return np.concatenate(tables)

    def _score(self, run: Run, scores: View, blocks: View, model: Model, window: Pair) -> None:
        across, down = self.blocks_in(window)
        step_x, step_y = (w // b for w, b in zip(self.window_step, self.block_step, strict=True))
        # A stride beyond the image is never taken, and must not overflow the argument.
        steps = min(step_x * self.block_length, blocks.width), step_y
        block_kernel(run, "window_scores").over_pixels(
            scores.width,
            scores.height,
            *(scores, blocks, run.upload(model.values), *steps, across * self.block_length, down),
        )

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        rows = findings[0] if findings else np.empty(0, list(self.columns()))
        return {name: rows[name] for name, _ in self.columns()}
