"""What a file's headers say, for `clvision info`."""

from __future__ import annotations

from typing import Any

from clvision.core import colour_spaces
from clvision.core.description import Colour
from clvision.io.options import ReadOptions
from clvision.io.reading import open_image
from clvision.io.tables import file_cell


def summary(path: str, orient: bool = True) -> dict[str, Any]:
    with open_image(
        path, ReadOptions(orient=orient, max_pixels=1 << 62, headers_only=True)
    ) as file:
        first = next(file.frames)
        frames = 1 + sum(1 for _ in file.frames)
    spec, metadata = first.spec, first.metadata
    dpi, size = metadata.dpi or (None, None), metadata.pixel_size or (None, None, None)
    # What reading has converted is sRGB now, but the file is not.
    colour = spec.colour if not (spec.colour and spec.colour.is_converted) else None
    colour = Colour(file.profile) if file.profile else colour
    return {
        "file": file_cell(path),
        "format": file.format.name,
        "width": spec.width,
        "height": spec.height,
        "type": spec.type.name,
        "channels": spec.channels,
        "alpha": spec.alpha,
        "frames": frames,
        "maximum": spec.maximum,
        "orientation": file.orientation if file.orientation != 1 else None,
        "dpi_x": dpi[0],
        "dpi_y": dpi[1],
        "pixel_width": size[0],
        "pixel_height": size[1],
        "pixel_unit": size[2],
        "duration_ms": metadata.duration,
        "icc_bytes": len(metadata.icc) if metadata.icc else None,
        "exif_bytes": len(metadata.exif) if metadata.exif else None,
        "color_model": file.model or ("RGB" if spec.channels > 2 else "gray"),
        "profile": colour_spaces.name(colour),
    }
