"""Small input files of many kinds, written by other libraries than clvision."""

from typing import NamedTuple

import numpy as np
import tifffile
from PIL import Image, ImageCms
from scipy import ndimage

WIDTH, HEIGHT = 157, 203


class Inputs(NamedTuple):
    """Paths under in/. All the pictures have one size once they are upright."""

    stills: list[str]
    stacks: list[str]
    folder: str


def _picture(rng, channels=1):
    """Blobs and a little noise, from 0 to 1."""
    blobs = ndimage.gaussian_filter(rng.normal(size=(HEIGHT, WIDTH, channels)), (4, 4, 0))
    values = blobs / np.ptp(blobs) * 1.4 + 0.5 + rng.normal(0, 0.02, blobs.shape)
    return values.clip(0, 1).squeeze()


def _bytes(rng, channels=1):
    return (_picture(rng, channels) * 255).astype("uint8")


def _write_stills(folder, rng):
    exif = Image.Exif()
    exif[271], exif[274] = "a camera", 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    sideways = Image.fromarray(np.rot90(_bytes(rng, 3)))
    sideways.save(folder / "photo.jpg", exif=exif, icc_profile=profile, dpi=(300, 150))
    Image.fromarray(_bytes(rng, 3)).save(folder / "rgb.png", icc_profile=profile, dpi=(72, 96))
    Image.fromarray(_bytes(rng)).save(folder / "grey.png", dpi=(200, 200))
    Image.fromarray(_bytes(rng, 4)).save(folder / "rgba.png")
    Image.fromarray(_bytes(rng) > 128).save(folder / "bits.png")
    Image.fromarray(_bytes(rng, 3)).quantize(12).save(folder / "palette.png")
    tifffile.imwrite(folder / "tiled.tif", _bytes(rng), tile=(32, 48), compression="zlib")
    np.save(folder / "float.npy", _picture(rng).astype("float32"))
    counts = (_picture(rng) * 4095).astype(">u2")
    (folder / "counts.pgm").write_bytes(b"P5 %d %d 4095\n" % (WIDTH, HEIGHT) + counts.tobytes())


def _write_stacks(folder, rng):
    stack = np.stack([_bytes(rng) for _ in range(6)]).reshape(3, 2, HEIGHT, WIDTH)
    imagej = {"axes": "ZCYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite(folder / "imagej.tif", stack, imagej=True, resolution=(4, 2), metadata=imagej)
    ome = {"axes": "TYX", "PhysicalSizeX": 0.3, "PhysicalSizeY": 0.4, "TimeIncrement": 5}
    tifffile.imwrite(folder / "movie.ome.tif", stack[0], metadata=ome)
    first, *rest = (Image.fromarray(_bytes(rng, 3)).quantize(16) for _ in range(3))
    first.save(
        folder / "loop.gif", save_all=True, append_images=rest, duration=[50, 70, 90], loop=2
    )


def write_inputs(folder, seed):
    rng = np.random.default_rng(seed)
    for name, write in (("stills", _write_stills), ("stacks", _write_stacks)):
        (folder / name).mkdir(parents=True)
        write(folder / name, rng)
    stills, stacks = (
        [f"in/{name}/{path.name}" for path in sorted((folder / name).iterdir())]
        for name in ("stills", "stacks")
    )
    return Inputs(stills, stacks, "in/stills")
