"""The contract tests' calls with `volume=True`: one for each kernel or code path."""

import numpy as np

from tests.support.cases import Case


def volume(*words, **options):
    return Case(*words, frames=7, volume=True, **options)


def mask(rng, image):
    return [(image > np.quantile(image, 0.6)).astype("uint8")]


def sparse(rng, image):
    return [(rng.random(image.shape) < 0.002).astype("uint8")]


def blocks(rng, image):
    """Few enough objects that their table is small."""
    coarse = rng.random([side // step + 1 for side, step in zip(image.shape, STEPS, strict=True)])
    fine = np.kron(coarse < 0.2, np.ones(STEPS, "uint8"))
    return [fine[tuple(map(slice, image.shape))].copy()]


def with_values(rng, image):
    return [*blocks(rng, image), image]


def with_markers(rng, image):
    markers = rng.integers(1, 9, image.shape, "uint8") * (rng.random(image.shape) < 0.05)
    return [image, markers]


def with_psf(rng, image):
    return [image, rng.random((2, 3, 3, 1), "float32")]


STEPS = 2, 9, 7, 1
GREY = {"channels": 1, "dtype": "uint8"}
CASES = {
    "dilate": [volume(border="wrap"), volume(size="9x1x3", border_value=7)],
    "median": [volume(shape="cross"), volume(size="5x3x3", border="reflect")],
    "gaussian": [volume(sigma="1x2x0.6", dtype="uint16")],
    "box": [volume(size="4x3x2", border="reflect101")],
    "convolve": [volume(matrix="1,2/3,-4//0,6/7,8")],
    "deconvolve": [volume(iterations=1, make=with_psf, **GREY)],
    "sobel": [volume(**GREY)],
    "resize": [volume(scale=1.4), volume(size="70%x130%x60%", interpolation="nearest")],
    "crop": [volume(size="80%")],
    "pad": [volume(by=2, border="reflect")],
    "flip": [volume(axis="z")],
    "label": [volume(make=blocks, connectivity=18, **GREY), volume(make=blocks, **GREY)],
    "fill-holes": [volume(make=blocks, invert=True, **GREY)],
    "despeckle": [volume(make=blocks, min_area=200, **GREY)],
    "distance": [volume(make=mask, **GREY), volume(make=sparse, invert=True, **GREY)],
    "expand-labels": [volume(make=sparse, distance="3x2x1", **GREY)],
    "measure": [volume(make=with_values, columns="axis_major_length,on_border", **GREY)],
    "keep": [volume(make=blocks, where="depth > 2", **GREY)],
    "watershed": [volume(make=blocks, **GREY), volume(make=with_markers, markers=True, **GREY)],
    "peaks": [volume(threshold=250, **GREY)],
    "minmax": [volume(**GREY)],
    "compare": [volume(**GREY)],
    "ridges": [volume(sigma="1x1x0.5", **GREY)],
}
