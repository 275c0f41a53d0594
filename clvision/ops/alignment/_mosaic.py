"""Tiles that wait in a temporary file, and the picture that they make, a band at a time."""

from __future__ import annotations

import tempfile
import threading
import weakref
from collections.abc import Sequence

from clvision.core.errors import FileError
from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect


class Spool:
    """Frames by number. The file has no name, and goes when nothing refers to this."""

    def __init__(self) -> None:
        self.specs: list[Spec] = []
        self._starts = [0]
        self._lock = threading.Lock()
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, pixels: NDArray, spec: Spec) -> None:
        rest = np.ascontiguousarray(pixels).data.cast("B")
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise FileError(
                f"stitch cannot keep its tiles in {tempfile.gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with room for them all"
            ) from None
        self.specs.append(spec)
        self._starts.append(self._starts[-1] + spec.bytes)

    def read(self, number: int, box: Rect) -> NDArray:
        spec = self.specs[number]
        rows = np.empty((box.height, spec.width, spec.channels), spec.type.dtype)
        rest = rows.data.cast("B")
        with self._lock:
            self._file.seek(self._starts[number] + box.top * spec.row_bytes)
            while rest:
                rest = rest[self._file.readinto(rest) :]
        return rows[:, box.left : box.right]


def mosaic(run: Run, spool: Spool, tiles: Sequence[tuple[int, Rect]], spec: Spec) -> Frame:
    """Of these frames of the spool, each at its place."""

    def read(box: Rect) -> NDArray:
        pixels = np.full((box.height, box.width, spec.channels), spec.nodata or 0, spec.type.dtype)
        earlier: list[Rect] = []
        # From here on, coordinates are the box's own.
        area = Rect(0, 0, box.width, box.height)
        for number, place in tiles:
            if place.top < box.bottom and box.top < place.bottom:
                place = place.moved(-box.left, -box.top)
                if not (part := place.intersection(area)).empty:
                    own = spool.read(number, part.moved(-place.left, -place.top))
                    _lay(run, spec, pixels, own, place, earlier)
                    earlier.append(place)
        return pixels

    height = max(spool.specs[tiles[0][0]].bytes // spec.row_bytes, 1)
    return Frame(spec, read, band_height=min(height, spec.height))


def _lay(
    run: Run, spec: Spec, pixels: NDArray, own: NDArray, place: Rect, earlier: Sequence[Rect]
) -> None:
    """Put `own`, the part of the tile at `place` that lies in `pixels`, over the earlier tiles."""
    part = place.intersection(Rect(0, 0, pixels.shape[1], pixels.shape[0]))
    under = [other for other in earlier if not other.intersection(part).empty]
    kernel = run.kernel(
        "alignment/seam.cl",
        "blend_seam",
        T=spec.type,
        CHANNELS=spec.channels,
        ALPHA=spec.alpha,
        ROWS=8,
    )
    seams, nodata = [], float(np.nan if spec.nodata is None else spec.nodata)
    for seam in (other.intersection(part) for other in under):
        size = spec.sized(seam.width, seam.height)
        sides = [(r.left, r.top, r.right, r.bottom) for r in (place, *under)]
        tiles = run.upload((np.array(sides) - seam[:2] * 2).astype("int32"))
        pair = pixels[seam.slices], own[seam.moved(-part.left, -part.top).slices]
        old, new = (run.pack(run.upload_image(each, size)) for each in pair)
        kernel.over_pixels(
            seam.width, seam.height, blended := run.image(size), old, new, tiles, len(sides), nodata
        )
        seams.append((seam, blended))
    # Kernels may be reading `pixels` until the first of these is there.
    results = [(seam, run.read_image(blended)) for seam, blended in seams]
    pixels[part.slices] = own
    for seam, result in results:
        pixels[seam.slices] = result
