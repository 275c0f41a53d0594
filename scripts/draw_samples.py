#!/usr/bin/env python3
"""Draw the pictures in sample_images/. The facts that tests rely on are the constants here."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage
from skimage import transform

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
FOCI = (3, 0, 5, 1, 7, 2)  # in each nucleus, in raster order
VOXEL = (1, 0.5, 0.5)  # z, y and x, in µm
NUCLEI = (  # z, y, x and radius, in µm
    *((7, 12, 14, 4.5), (15, 14, 17, 4.5), (12, 11, 34, 5), (11, 13, 52, 4)),
    *((13, 34, 13, 5.5), (10, 35, 31, 4), (12, 33, 50, 5)),
)
DARK_LEVEL = 1200
HAZE, CELL_PEAK = 9000, 42000  # counts where the light is strongest
FLAT_PEAK = 30000
CLASS_COLOURS = {3: (230, 80, 60), 7: (70, 190, 110), 12: (80, 130, 240)}  # by palette index
PAN = (3.5, 1.5)  # how far the camera moves between frames, right and down
PAN_FRAMES = 12
CARS = ((96, 424, 84, 40), (404, 430, 84, 40))  # left, top, width, height
DRIVE_FRAMES, DRIVE_STEP = 6, 96  # the car comes in the second frame, and moves this far in each
BOARD_SIZE = (600, 400)
BOARD_CORNERS = ((78, 62), (588, 28), (604, 446), (52, 392))
BOARD_FRAME = (30, 30, 569, 369)  # a rectangle in ink: left, top, right, bottom


def reduced(picture: Image.Image) -> Array:
    return np.asarray(picture.reduce(SMOOTHING), "float64")


def typeset(ruled: bool = True) -> Image.Image:
    """A heading, a paragraph and a table, black on white and not yet reduced."""
    s = SMOOTHING
    sheet = Image.new("L", (800 * s, 600 * s), 255)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(23 * s)
    draw.text((70 * s, 50 * s), "River Woodland Survey", 0, ImageFont.load_default(36 * s))
    for number, line in enumerate(PAGE_TEXT):
        draw.text((70 * s, (120 + 36 * number) * s), line, 0, font)
    for row in range(len(PAGE_TABLE) + 1 if ruled else 0):
        draw.line([70 * s, (300 + 46 * row) * s, 710 * s, (300 + 46 * row) * s], 0, 2 * s)
    for column in range(5 if ruled else 0):
        draw.line([(70 + 160 * column) * s, 300 * s, (70 + 160 * column) * s, 530 * s], 0, 2 * s)
    for row, cells in enumerate(PAGE_TABLE):
        for column, cell in enumerate(cells):
            draw.text(((88 + 160 * column) * s, (309 + 46 * row) * s), cell, 0, font)
    return sheet


def page(rng: np.random.Generator) -> Array:
    """A skewed, unevenly lit scan with text, a ruled table and some dust."""
    paper = reduced(typeset().rotate(PAGE_SKEW, Image.Resampling.BICUBIC, fillcolor=255)) / 255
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
    counts = DARK_LEVEL + vignette() * (HAZE + CELL_PEAK * glow(rng))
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


def table(ruled: bool = True) -> Image.Image:
    """The page's table, straight and evenly lit."""
    return typeset(ruled).reduce(SMOOTHING).crop((50, 280, 730, 550))


def classes(rng: np.random.Generator) -> Image.Image:
    """A segmentation mask of the cells, whose palette indices are classes."""
    mask = Image.new("P", (640, 480))
    mask.putpalette([part for index in range(256) for part in CLASS_COLOURS.get(index, (0, 0, 0))])
    for number, (x, y, radius) in enumerate(cell_discs(rng)):
        ImageDraw.Draw(mask).circle((x, y), radius, list(CLASS_COLOURS)[number % 3])
    return mask


def darks(rng: np.random.Generator) -> Array:
    """Frames taken with the shutter closed: the dark level, and the noise of reading each row."""
    return (DARK_LEVEL + rng.normal(0, 12, (8, 480, 1))).round().astype("uint16").repeat(640, 2)


def flat() -> Array:
    """An evenly bright slide under frame16's light, less the dark level."""
    return (FLAT_PEAK * vignette()).round().astype("uint16")


def with_cars(street: Image.Image, cars: Any) -> Image.Image:
    picture = street.copy()
    draw = ImageDraw.Draw(picture)
    for left, top, width, height in cars:
        right, bottom = left + width - 1, top + height - 1
        draw.rounded_rectangle([left + 16, top, right - 20, top + 20], 7, (120, 200, 240))
        draw.rounded_rectangle([left, top + 14, right, bottom - 7], 6, (255, 120, 60))
        for x in (left + 18, right - 18):
            draw.circle((x, bottom - 8), 8, (0, 0, 0))
    return picture


def pan(street: Image.Image) -> list[Image.Image]:
    """The street at half size, through a window that moves by fractions of a pixel."""
    places = [(round(2 * PAN[0] * n), 160 + round(2 * PAN[1] * n)) for n in range(PAN_FRAMES)]
    return [street.crop((x, y, x + 400, y + 280)).reduce(2) for x, y in places]


def drive(street: Image.Image) -> list[Image.Image]:
    cars = ([(DRIVE_STEP * n, *CARS[0][1:])] if n else [] for n in range(DRIVE_FRAMES))
    return [with_cars(street, car) for car in cars]


def whiteboard() -> Image.Image:
    """A board seen from one side, under a warm lamp that leaves a corner dim."""
    board = Image.new("RGB", BOARD_SIZE, "white")
    draw, font = ImageDraw.Draw(board), ImageFont.load_default(30)
    draw.rectangle(BOARD_FRAME, outline=(20, 20, 20), width=3)
    draw.text((60, 56), "Plan for the survey", (20, 20, 20), ImageFont.load_default(44))
    inks = (200, 30, 30), (20, 130, 60), (30, 60, 200)
    for number, (word, ink) in enumerate(zip(("Walk", "Count", "Report"), inks, strict=True)):
        left = 60 + 170 * number
        draw.rounded_rectangle([left, 150, left + 135, 220], 14, outline=ink, width=4)
        draw.text((left + 68, 185), word, ink, font, "mm")
    draw.text((60, 280), "Two plots a day, until May", (30, 60, 200), font)
    right, bottom = BOARD_SIZE[0] - 1, BOARD_SIZE[1] - 1
    corners = np.array([(0, 0), (right, 0), (right, bottom), (0, bottom)])
    view = transform.estimate_transform("projective", np.array(BOARD_CORNERS), corners)
    # The board goes on for a little beyond the corners that the cookbook names.
    wide = np.pad(np.asarray(board), ((8, 8), (8, 8), (0, 0)), "edge")
    to_wide = view + transform.EuclideanTransform(translation=(8, 8))
    seen = transform.warp(wide, to_wide, output_shape=(480, 640), order=1, cval=0.4)
    y, x = np.ogrid[:480, :640]
    light = 0.45 + 0.5 * np.exp(-(((x - 520) / 380) ** 2) - ((y - 80) / 360) ** 2)
    return Image.fromarray((light[..., None] * (255, 238, 200) * seen).round().astype("uint8"))


def logo() -> Image.Image:
    """A badge with white letters, on a transparent ground."""
    s = SMOOTHING
    badge = Image.new("RGBA", (240 * s, 120 * s), (200, 40, 60, 0))
    draw = ImageDraw.Draw(badge)
    draw.ellipse((8 * s, 8 * s, 232 * s, 112 * s), (200, 40, 60, 255))
    draw.text((120 * s, 60 * s), "LOGO", "white", ImageFont.load_default(56 * s), "mm")
    return badge.reduce(s)


def save_film(frames: list[Image.Image], name: str) -> None:
    """With one palette for all the frames, so that what stands still does not flicker."""
    palette = frames[-1].quantize(128, dither=Image.Dither.NONE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / name, save_all=True, append_images=rest, duration=100, loop=0)


def save_photos(street: Image.Image) -> None:
    """A small tree: a sharp photo, a blurry one, and one from a camera held on its side."""
    (FOLDER / "photos/trip").mkdir(parents=True, exist_ok=True)
    street.save(FOLDER / "photos/street.jpg", quality=85)
    street.filter(ImageFilter.GaussianBlur(4)).save(FOLDER / "photos/trip/blurry.jpg", quality=85)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    on_its_side = street.crop((140, 0, 500, 480)).transpose(Image.Transpose.ROTATE_90)
    on_its_side.save(FOLDER / "photos/trip/upright.jpg", quality=85, exif=exif)


def save_cookbook_inputs() -> None:
    street = Image.fromarray(scene(np.random.default_rng(7)))
    table().save(FOLDER / "table.png", optimize=True)
    classes(np.random.default_rng(7)).save(FOLDER / "classes.png", optimize=True)
    with_cars(street, CARS).save(FOLDER / "cars.png", optimize=True)
    logo().save(FOLDER / "logo.png", optimize=True)
    whiteboard().save(FOLDER / "whiteboard.jpg", quality=90)
    stack = darks(np.random.default_rng(7))
    calibration = {"darks": stack, "dark": stack.mean(0, "float32"), "flat": flat()}
    for name, pixels in calibration.items():
        tifffile.imwrite(FOLDER / f"{name}.tif", pixels, compression="zlib", predictor=True)
    save_film(pan(street), "pan.gif")
    save_film(drive(street), "drive.gif")
    save_photos(street)


def foci(rng: np.random.Generator) -> Array:
    """Nuclei in blue, in rows, and their foci in red."""
    y, x = np.ogrid[:360, :480]
    nuclei, spots = np.zeros((2, 360, 480))
    for number, count in enumerate(FOCI):
        row, column = divmod(number, 3)
        cx, cy = 85 + 155 * column + rng.integers(-12, 13), 80 + 175 * row + 12 * column
        nuclei += np.hypot((x - cx) / rng.uniform(52, 62), (y - cy) / 52) < 1
        for n in range(count):
            angle, radius = 2 * np.pi * n / count + number, rng.uniform(18, 38)
            spots[int(cy + radius * np.sin(angle)), int(cx + radius * np.cos(angle))] = 1
    nuclei = ndimage.gaussian_filter(nuclei, 2)
    red = 25 * nuclei + 7000 * ndimage.gaussian_filter(spots, 2.4)
    picture = np.dstack([red, 0 * red, 170 * nuclei]) + 10
    return np.asarray(
        (picture + rng.integers(0, 8, picture.shape) * [1, 0, 1]).clip(0, 255), "uint8"
    )


def channels(rng: np.random.Generator) -> Array:
    """As CYX: the nuclei of `foci` at half the size, a glow that differs among them, and foci."""
    picture = foci(rng)[::2, ::2].astype("uint16")
    nuclei, count = ndimage.label(picture[..., 2] > 95)
    glow = ndimage.gaussian_filter(np.r_[0, np.arange(count) * 250 + 300.0][nuclei], 5)
    return np.stack([picture[..., 2] * 16, glow.astype("uint16"), picture[..., 0] * 16])


def tissue(side: int) -> Array:
    """Where two sections lie on a square slide."""
    y, x = np.mgrid[:side, :side] / side
    sections = ((0.3, 0.35, 0.22), (0.7, 0.68, 0.18))
    return np.any(
        [
            np.hypot(x - cx, y - cy) < radius * (1 + 0.15 * np.sin(5 * np.arctan2(y - cy, x - cx)))
            for cx, cy, radius in sections
        ],
        axis=0,
    )


def slide(rng: np.random.Generator) -> Array:
    stain = ndimage.gaussian_filter(rng.random((1024, 1024)), 5) > 0.505
    colours = np.where(stain[..., None], (140, 80, 165), (225, 140, 185))
    return np.where(tissue(1024)[..., None], colours, 242).astype("uint8")


def bands(rng: np.random.Generator) -> Array:
    """Six bands of fields and a river, as YXC. Band 2 is red and 3 infrared; a corner is nodata."""
    y, x = np.mgrid[:150, :200]
    green = np.kron(rng.random((6, 8)), np.ones((25, 25)))
    land = np.multiply.outer(green, (-200, 100, -900, 2500, -500, -700)) + 1400
    river = np.abs(y - 80 - 25 * np.sin(x / 30)) < 6
    values = np.where(river[..., None], (900, 800, 600, 300, 150, 100), land)
    return np.where((x + y < 40)[..., None], 0, values).astype("uint16")


def save_calibrated() -> None:
    """A microscope's channels, a slide's pyramid and a map."""
    ramps = [
        np.outer(colour, range(256)).astype("uint8") for colour in ((0, 0, 1), (0, 1, 0), (1, 0, 1))
    ]
    facts = {"axes": "CYX", "unit": "um", "mode": "composite", "Labels": ["DAPI", "GFP", "Cy5"]}
    facts |= {"LUTs": ramps, "Ranges": (200, 3000, 0, 2500, 600, 3000)}  # type: ignore[dict-item]
    pixels = channels(np.random.default_rng(7))
    options: dict[str, Any] = {"compression": "zlib"}
    tifffile.imwrite(
        FOLDER / "channels.tif", pixels, imagej=True, resolution=(4, 4), metadata=facts, **options
    )
    with tifffile.TiffWriter(FOLDER / "slide.ome.tif") as file:
        pixels, size = slide(np.random.default_rng(7)), {"PhysicalSizeX": 8, "PhysicalSizeY": 8}
        file.write(pixels, tile=(256, 256), subifds=1, metadata=size, **options)
        file.write(pixels[::4, ::4], tile=(256, 256), subfiletype=1, **options)
    keys = (1, 1, 0, 4, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 32633, 3076, 0, 1, 9001)
    place = [(33550, "d", 3, (30, 30, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 5e6, 0))]
    options |= {"extratags": [*place, (34735, "H", len(keys), keys), (42113, "s", 0, "0")]}
    options |= {"photometric": "minisblack", "planarconfig": "contig", "metadata": None}
    tifffile.imwrite(FOLDER / "bands.tif", bands(np.random.default_rng(7)), **options)


def psf(rng: np.random.Generator) -> Array:
    """Of a lens that is out of focus."""
    y, x = np.ogrid[-5:6, -5:6]
    return np.asarray(255 * (4.5 - np.hypot(x, y)).clip(0, 1), "uint8")


def in_focus() -> Array:
    return reduced(typeset())[30:330, 50:450] * 0.8 + 20


def blurred(rng: np.random.Generator) -> Array:
    spread = psf(rng) / psf(rng).sum()
    return np.asarray(ndimage.convolve(in_focus(), spread).round(), "uint8")


def nuclei() -> Array:
    """A stack of balls, of which the first two touch."""
    places = np.moveaxis(np.indices((24, 96, 128)), 0, -1) * VOXEL
    inside = [np.linalg.norm(places - centre, axis=-1) <= radius for *centre, radius in NUCLEI]
    return np.any(inside, axis=0) * 180.0


def bead() -> Array:
    """A cone of light on either side of the focus."""
    z, y, x = np.ogrid[-3:4, -5:6, -5:6]
    spread = 1 + 0.5 * abs(z)
    return np.asarray(255 * np.exp(-(x**2 + y**2) / 2 / spread**2) / spread**2, "uint8")


def save_volumes() -> None:
    seen = ndimage.convolve(nuclei(), bead() / bead().sum()).round().astype("uint8")
    options: dict[str, Any] = {"imagej": True, "resolution": (1 / VOXEL[2], 1 / VOXEL[1])}
    options["metadata"] = {"axes": "ZYX", "unit": "um", "spacing": VOXEL[0]}
    for name, pixels in (("nuclei.tif", seen), ("bead.tif", bead())):
        tifffile.imwrite(FOLDER / name, pixels, compression="zlib", **options)


def main() -> None:
    for draw in (foci, psf, blurred):
        picture = Image.fromarray(draw(np.random.default_rng(7)))
        picture.save(FOLDER / f"{draw.__name__}.png", optimize=True)
    for draw, options in ((page, {"dpi": (200, 200)}), (cells, {}), (scene, {}), (frame16, {})):
        picture = Image.fromarray(draw(np.random.default_rng(7)))
        picture.save(FOLDER / f"{draw.__name__}.png", optimize=True, **options)
    save_cookbook_inputs()
    save_calibrated()
    save_volumes()


if __name__ == "__main__":
    main()
