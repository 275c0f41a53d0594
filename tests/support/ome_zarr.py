"""OME-Zarr by other libraries than the code under test."""

import importlib

import pytest

_AXES = {
    "t": ({"type": "time", "unit": "millisecond"}, 50.0),
    "c": ({"type": "channel"}, 1.0),
    "z": ({"type": "space", "unit": "micrometer"}, 2.5),
    "y": ({"type": "space", "unit": "nanometer"}, 200.0),
    "x": ({"type": "space", "unit": "nanometer"}, 300.0),
}


def make_zarr(path, data, axes, version, **coding):
    """With two levels."""
    zarr = pytest.importorskip("zarr")
    group = zarr.open_group(path, mode="w", zarr_format=2 if version == "0.4" else 3)
    if version == "0.4":
        coding["chunk_key_encoding"] = {"name": "v2", "separator": "/"}
        coding.setdefault("compressors", {"id": "blosc", "cname": "lz4"})
    else:
        coding["dimension_names"] = list(axes)
    datasets = []
    for level, step in enumerate((1, 2)):
        group.create_array(str(level), data=data[..., ::step, ::step], **coding)
        scale = [_AXES[name][1] * (step if name in "yx" else 1) for name in axes]
        changes = [{"type": "scale", "scale": scale}]
        datasets.append({"path": str(level), "coordinateTransformations": changes})
    multiscale = {"axes": [{"name": name} | _AXES[name][0] for name in axes], "datasets": datasets}
    ome = {"multiscales": [multiscale]}
    if "c" in axes:
        window = {"min": 0, "max": 255, "start": 10, "end": 200}
        colours = ["00FFFF", "FF8000", "FFFFFF"][: data.shape[axes.index("c")]]
        channels = [
            {"label": f"dye {n}", "color": each, "window": window} for n, each in enumerate(colours)
        ]
        ome["omero"] = {"channels": channels}
    (multiscale if version == "0.4" else ome)["version"] = version
    group.attrs.update(ome if version == "0.4" else {"ome": ome})


def pixels_of(path, level=0):
    return pytest.importorskip("zarr").open_group(path, mode="r")[str(level)][...]


def validated(path, version, model="Image"):
    """Its OME attributes, if ome-zarr-models accepts it."""
    pytest.importorskip("ome_zarr_models")
    group = pytest.importorskip("zarr").open_group(path, mode="r")
    models = importlib.import_module(f"ome_zarr_models.v{version.replace('.', '')}")
    getattr(models, model).from_zarr(group)
    return group.attrs.asdict() if version == "0.4" else group.attrs["ome"]
