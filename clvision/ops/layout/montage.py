from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from clvision.core.colours import BLACK, WHITE
from clvision.core.description import Grid, Tags
from clvision.core.errors import ImageError
from clvision.core.image import MAX_SIDE, Kind, Spec
from clvision.core.kinds import SequenceOp
from clvision.core.launch import Run
from clvision.core.lengths import pixels
from clvision.core.params import Flag, Integer
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.text import printable
from clvision.core.view import View
from clvision.ops.common.colours import Recast, assumed_alpha, form_of, is_rgb, rgba_of
from clvision.ops.common.nodata import have_one_mark
from clvision.ops.common.placing import placed
from clvision.ops.geometry.pad import surround
from clvision.ops.layout import _lettering
from clvision.ops.layout._lettering import MAX_FONT_SIZE, Font, FontFile
from clvision.ops.layout._sheet import Sheet, mixed_spaces_notice, mixes_colour_spaces
from clvision.ops.layout.text import Text

_MIN_LABEL_SIZE = 10
_CELL_WIDTH_IN_LABEL_SIZES = 14


class Montage(Sheet, SequenceOp):
    """Lay all the frames out on one sheet.

    The frames, or the files of a `--sequence`, fill a grid row by row. Each cell is as large as the
    largest frame, and nothing is resized: put `resize --fit` first. The sheet has the channels and
    the type that `append` would give. All the frames are held in memory.

    `--labels` writes each file's name under its picture, or for one file, each frame's number. A
    name that is too long loses its middle.
    """

    example = "resize --fit 160 then montage --columns 4 --gap 8 --labels pan.gif out.png"
    folds = True
    holds_every_frame = True
    columns = Integer(None, low=1, help="Pictures in a row. By default the grid is about square.")
    labels = Flag(help="Write a name under each picture.")
    font = FontFile(None, help="The labels' font, as for `text`.")

    def check(self) -> None:
        super().check()
        if not self.labels:
            self.refuse("font", reason="without --labels")

    @property
    def averages(self) -> bool:
        return self.labels

    @property
    def shows_file_names(self) -> bool:
        return self.labels

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View]:
        held, size = [], 0
        for frame in frames:
            held.append(frame)
            size += frame.spec.bytes
            run.check_room(f"montage holds all its frames, and {len(held)} of them", size)
        if held:
            yield self._sheet(run, held, size)

    def _sheet(self, run: Run, frames: Sequence[View], held_bytes: int) -> View:
        specs = [frame.spec for frame in frames]
        width, height = max(spec.width for spec in specs), max(spec.height for spec in specs)
        label_size = min(max(width // _CELL_WIDTH_IN_LABEL_SIZES, _MIN_LABEL_SIZE), MAX_FONT_SIZE)
        label_height = _lettering.line_height(self._font(), label_size) if self.labels else 0
        cells = self._cells(len(frames), width, height + label_height)
        spec = self._described(run, specs, Rect.around(cells))
        run.check_room(f"montage's {spec} sheet, with its frames,", held_bytes + spec.bytes)
        sheet, recast = run.image(spec), Recast.into(spec)
        for number, (frame, cell) in enumerate(zip(frames, cells, strict=True)):
            area = placed(frame.width, frame.height, cell._replace(height=height), self.gravity)
            alike = frame if form_of(frame.spec) == recast.to else run.apply(recast, frame)
            if number:
                run.copy(sheet.crop(area), alike)
            else:
                surround(run, sheet, alike.alone(), area.left, area.top, self.border(spec))
        for name, cell in zip(_names(specs), cells, strict=True) if self.labels else ():
            strip = sheet.crop(Rect(cell.left, cell.top + height, width, label_height))
            run.copy(strip, run.apply(self._label(run, name, label_size, strip.spec), strip))
        return sheet

    def _cells(self, count: int, width: int, height: int) -> list[Rect]:
        columns = min(self.columns or math.isqrt(count - 1) + 1, count)
        gap = pixels(self.gap, max(width, height))
        places = (divmod(number, columns) for number in range(count))
        return [Rect(x * (width + gap), y * (height + gap), width, height) for y, x in places]

    def _described(self, run: Run, frames: Sequence[Spec], sheet: Rect) -> Spec:
        if max(sheet.width, sheet.height) > MAX_SIDE:
            raise ImageError(
                f"montage would give a {sheet.width}x{sheet.height} image; "
                f"a side may be at most {MAX_SIDE}"
            )
        if notice := assumed_alpha(self, frames[0]):
            run.notice(notice)
        spec = self.common_form(frames).sized(sheet.width, sheet.height)
        if mixes_colour_spaces(frames):
            run.notice(mixed_spaces_notice(self))
        if not all(have_one_mark(frames[0], frame) for frame in frames):
            run.notice("the frames differ in their nodata, so montage takes it as ordinary values")
            spec = spec._replace(nodata=None)
        # What a file says of one picture is not true of the sheet.
        return spec._replace(
            kind=spec.kind if spec.kind.is_classes else Kind.PICTURE,
            colour=spec.colour if is_rgb(spec) == is_rgb(frames[0]) else None,
            grid=Grid(),
            stack=None,
            tags=Tags(),
            file_name="",
        )

    def _font(self) -> Font:
        return self.font or _lettering.default_font()

    def _label(self, run: Run, name: str, size: int, strip: Spec) -> Text:
        font, name = self._font(), _lettering.drawable(printable(name))
        if cause := _lettering.why_undrawable(font, name):
            run.notice(f"the label {name} is not drawn in full: {cause}")
        text, kept = name, len(name)
        while kept and _lettering.line_width(font, size, text) > strip.width:
            kept -= 1
            text = f"{name[: kept // 2]}…{name[len(name) - ceil_div(kept, 2) :]}"
        *colour, alpha = rgba_of(self.background_for(strip), strip, "montage --background")
        is_dark = alpha > strip.opaque / 2 and sum(colour) / 3 < strip.white / 2
        ink = WHITE if is_dark else BLACK
        return Text.with_values({"text": text, "size": size, "font": font, "color": ink})


def _names(frames: Sequence[Spec]) -> list[str]:
    names = [frame.file_name for frame in frames]
    tell_apart = len(set(names)) > 1 or (len(names) == 1 and names[0])
    return names if tell_apart else list(map(str, range(len(names))))
