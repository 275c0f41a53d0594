"""What a file's headers say, for `clvision info`."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import Any

from clvision.core import colour_spaces
from clvision.core.axes import Stack
from clvision.core.description import Colour
from clvision.core.image import Spec
from clvision.io.options import ReadOptions
from clvision.io.reading import open_image
from clvision.io.tables import file_cell


def summary(path: str, orient: bool = True) -> dict[str, Any]:
    with open_image(
        path, ReadOptions(orient=orient, max_pixels=1 << 62, headers_only=True)
    ) as file:
        first = next(file.frames)
        series = Counter(_series(frame.spec) for frame in itertools.chain([first], file.frames))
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
        "frames": series.total(),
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
        **_axes(spec),
        "series": len(series) if len(series) > 1 else None,
        "levels": spec.tags.levels if spec.tags.levels > 1 else None,
        **_map(spec),
    }


def _series(spec: Spec) -> int:
    return spec.stack.series if spec.stack else 0


def _axes(spec: Spec) -> dict[str, Any]:
    stack = spec.stack or Stack.of("")
    names, z, t = stack.long_axes, stack.axis("z").scale, stack.axis("t").scale
    return {
        "axes": f"{names}yx" if names else None,
        **{f"size_{name}": spec.length(name) if name in names else None for name in "tzc"},
        "channel_names": ",".join(spec.channel_names) or None,
        "z_spacing": z and z.spacing,
        "z_unit": (z and z.unit) or None,
        "t_spacing": t and t.spacing,
        "t_unit": (t and t.unit) or None,
    }


def _map(spec: Spec) -> dict[str, Any]:
    place = spec.grid.georeference
    return {
        "crs": place and (f"EPSG:{place.epsg}" if place.epsg else "custom"),
        "map_x": place and place.transform[2],
        "map_y": place and place.transform[5],
        # As text, since JSON has no NaN.
        "nodata": None if spec.nodata is None else f"{spec.nodata:.10g}",
    }
