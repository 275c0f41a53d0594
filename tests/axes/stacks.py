"""Stacks and maps, written by other libraries than the writers under test."""

import numpy as np
import rasterio
import tifffile

PLACE = rasterio.Affine(30, 0, 500000, 0, -30, 4000000)


def ramp(*colour):
    return (np.outer(colour, np.arange(256)) // 255).astype("uint8")


def save_ome(path, pixels, axes, names=None, **fields):
    channels = {"Channel": {"Name": names}} if names else {}
    metadata = {"axes": axes, **channels, **fields}
    tifffile.imwrite(path, pixels, ome=True, photometric="minisblack", metadata=metadata)


def save_imagej(path, pixels, axes, size=0.5, **fields):
    metadata = {"axes": axes, "unit": "um", **fields}
    tifffile.imwrite(path, pixels, imagej=True, resolution=(1 / size,) * 2, metadata=metadata)


def save_map(path, bands, names=None, **options):
    count, height, width = bands.shape
    options = {"crs": "EPSG:32633", "transform": PLACE, "dtype": bands.dtype} | options
    with rasterio.open(path, "w", "GTiff", width, height, count, **options) as file:
        file.write(bands)
        if names:
            file.descriptions = names


def load_map(path):
    with rasterio.open(path) as file:
        return file.read(masked=True)


def load_series(path):
    with tifffile.TiffFile(path) as file:
        return [(series.axes, series.asarray()) for series in file.series]
