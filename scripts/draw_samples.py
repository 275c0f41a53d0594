#!/usr/bin/env python3
"""Draw the pictures in sample_images/. The facts that tests rely on are the constants here."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

Array = np.ndarray[Any, Any]
FOLDER = Path(__file__).resolve().parents[1] / "sample_images"
SMOOTHING = 4  # pictures are drawn this much larger, then reduced

PAGE_SKEW = 2.5  # degrees, anticlockwise
PAGE_TEXT = (
    "The survey counted trees along the river in early spring.",
    "Each plot was walked twice, and the mean height was noted.",
    "Willow and alder grow closest to the water, while oak and",
    "birch prefer the drier ground behind the old stone wall.",
)
PAGE_TABLE = (
    ("Tree", "Plots", "Count", "Height"),
    ("Willow", "12", "148", "9.5"),
    ("Alder", "10", "96", "14.2"),
    ("Birch", "7", "61", "17.8"),
    ("Oak", "4", "23", "21.4"),
)
CELL_COUNT = 42
TOUCHING_PAIRS = 6


def reduced(picture: Image.Image) -> Array:
    return np.asarray(picture.reduce(SMOOTHING), "float64")


def page(rng: np.random.Generator) -> Array:
    """A skewed, unevenly lit scan with text, a ruled table and some dust."""
    s = SMOOTHING
    sheet = Image.new("L", (800 * s, 600 * s), 255)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(23 * s)
    draw.text((70 * s, 50 * s), "River Woodland Survey", 0, ImageFont.load_default(36 * s))
    for number, line in enumerate(PAGE_TEXT):
        draw.text((70 * s, (120 + 36 * number) * s), line, 0, font)
    for row in range(len(PAGE_TABLE) + 1):
        draw.line([70 * s, (300 + 46 * row) * s, 710 * s, (300 + 46 * row) * s], 0, 2 * s)
    for column in range(5):
        draw.line([(70 + 160 * column) * s, 300 * s, (70 + 160 * column) * s, 530 * s], 0, 2 * s)
    for row, cells in enumerate(PAGE_TABLE):
        for column, cell in enumerate(cells):
            draw.text(((88 + 160 * column) * s, (309 + 46 * row) * s), cell, 0, font)
    paper = reduced(sheet.rotate(PAGE_SKEW, Image.Resampling.BICUBIC, fillcolor=255)) / 255
    paper[rng.integers(0, 600, 90), rng.integers(0, 800, 90)] = 0
    y, x = np.ogrid[:600, :800]
    light = 245 - 150 * np.exp(-((x / 420) ** 2) - ((y - 420) / 520) ** 2)
    return (light * (0.2 + 0.8 * paper)).round().astype("uint8")


def cell_discs(rng: np.random.Generator) -> list[tuple[float, float, float]]:
    """Centres and radii. The first few pairs touch; all others stand apart."""
    discs: list[tuple[float, float, float]] = []
    while len(discs) < CELL_COUNT:
        x, y, radius, turn = rng.uniform((45, 45, 12, 0), (595, 435, 19, 2 * np.pi))
        new = [(x, y, radius)]
        if len(discs) < 2 * TOUCHING_PAIRS:
            new.append((x + 1.8 * radius * np.cos(turn), y + 1.8 * radius * np.sin(turn), radius))
        inside = all(25 < a < 615 and 25 < b < 455 for a, b, _ in new)
        apart = all(np.hypot(a - c, b - d) > r + q + 12 for a, b, r in new for c, d, q in discs)
        discs += new if inside and apart else []
    return discs


def glow(rng: np.random.Generator) -> Array:
    """The cells' brightness, from 0 to 1."""
    y, x = np.ogrid[:480, :640]
    plate = np.zeros((480, 640))
    for centre_x, centre_y, radius in cell_discs(rng):
        distance = np.hypot(x - centre_x, y - centre_y)
        body = np.clip((radius - distance) / 1.5 + 0.5, 0, 1) * (
            1 - 0.25 * (distance / radius) ** 2
        )
        plate = np.maximum(plate, rng.uniform(0.75, 1) * body)
    return ndimage.gaussian_filter(plate, 0.7)


def cells(rng: np.random.Generator) -> Array:
    grain = rng.normal(0, 2, (480, 640)).round()
    return np.clip(22 + 215 * glow(rng) + grain, 0, 255).astype("uint8")


def vignette() -> Array:
    y, x = np.ogrid[:480, :640]
    return np.asarray(np.exp(-(((x - 350) / 480) ** 2) - ((y - 220) / 400) ** 2))


def frame16(rng: np.random.Generator) -> Array:
    """A fluorescence frame: cells over a haze, lit unevenly, above the camera's dark level."""
    counts = 1200 + vignette() * (9000 + 42000 * glow(rng))
    return (counts + 16 * rng.normal(0, 2, counts.shape).round()).astype("uint16")


def scene(rng: np.random.Generator) -> Array:
    """A street of houses at dusk, full of corners."""
    s = SMOOTHING
    height = np.linspace(0, 1, 480 * s)[:, None, None]
    sky = (1 - height) * (38, 70, 140) + height * (330, 205, 130)
    picture = Image.fromarray(np.clip(sky, 0, 255).astype("uint8").repeat(640 * s, 1))
    draw = ImageDraw.Draw(picture)

    def box(left: float, top: float, width: float, tall: float, colour: Any) -> None:
        draw.rectangle([left * s, top * s, (left + width) * s - 1, (top + tall) * s - 1], colour)

    draw.ellipse([500 * s, 44 * s, 560 * s, 104 * s], (255, 240, 200))
    for x, y in rng.integers((10, 8), (630, 130), (28, 2)):
        box(x, y, 2, 2, (255, 255, 235))
    walls = (196, 84, 68), (236, 190, 92), (70, 140, 150), (232, 222, 200), (120, 96, 160)
    for number, (wall, floors) in enumerate(zip(walls, (3, 4, 2, 4, 3), strict=True)):
        left, top = 22 + 121 * number, 356 - 50 * floors
        box(left, top, 112, 420 - top, wall)
        roof = [(left - 5, top), (left + 56, top - 46), (left + 117, top)]
        draw.polygon([(x * s, y * s) for x, y in roof], (58, 44, 56))
        for floor in range(floors):
            for window in range(3):
                colour = (255, 232, 140) if rng.random() < 0.55 else (36, 46, 76)
                box(left + 12 + 33 * window, top + 14 + 50 * floor, 22, 30, colour)
        box(left + 42, 372, 28, 48, (70, 46, 40))
    box(0, 420, 640, 60, (52, 56, 66))
    for column in range(32):
        box(20 * column, 440 + 20 * (column % 2), 20, 20, (205, 205, 200))
    return reduced(picture).astype("uint8")


def main() -> None:
    for draw, options in ((page, {"dpi": (200, 200)}), (cells, {}), (scene, {}), (frame16, {})):
        picture = Image.fromarray(draw(np.random.default_rng(7)))
        picture.save(FOLDER / f"{draw.__name__}.png", optimize=True, **options)


if __name__ == "__main__":
    main()
