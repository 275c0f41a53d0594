#!/usr/bin/env python3
"""Draw the cookbook's pictures, by running the commands on its page."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import PICTURES, ROOT, side_by_side

SIZE = (400, 300)
SHOWN = {
    1: ("page.png", "out/page.png"),
    2: ("table.png", "out/table.png"),
    3: ("cells.png", "out/cells.png"),
    4: ("classes.png", "out/classes.png"),
    5: ("stored.png", "out/thumbnails/trip/upright.jpg"),
    6: ("photos/street.jpg", "out/edges/street.png"),
    7: ("laplacians/street.png", "laplacians/trip/blurry.png"),
    8: ("pan-0000.png", "tracks.png"),
    9: ("scene.png", "out/cars.png"),
    10: ("frame16.png", "out/frame.tif"),
    11: ("cars.png", "out/diff.png"),
    12: ("whiteboard.jpg", "out/whiteboard.png"),
    13: ("foci.png", "out/foci.png"),
    14: ("blurred.png", "out/sharp.png"),
    15: ("merged.png", "out/nuclei.tif"),
    16: ("channels.tif", "out/figure.png"),
    17: ("slide.ome.tif", "out/tissue.png"),
    18: ("infrared.png", "out/ndvi.png"),
    19: ("from-above.png", "labels-from-above.png"),
    20: ("middle.png", "middle-deconvolved.png"),
}
EVERYDAY = (
    "out/squares/trip/upright.jpg out/images/street.jpg out/masks/classes.png "
    "out/marked/street.jpg out/caption.png out/pair.png out/rounded.png out/red.png"
)
# For what the page's commands do not write as a picture.
FURTHER_COMMANDS = (
    "clvision project --method max then resize --scale 3 nuclei.tif from-above.png",
    "clvision project --method max then resize --scale 3 then colorize out/labels.tif"
    " labels-from-above.png",
    "clvision slice --z 12 then resize --scale 3 nuclei.tif middle.png",
    "clvision slice --z 12 then resize --scale 3 then depth --to u8 out/deconvolved.tif"
    " middle-deconvolved.png",
    "clvision colorize channels.tif merged.png",
    "clvision channel --pick 3 then colorize then resize --scale 2 bands.tif infrared.png",
    "clvision copy --no-orient --strip photos/trip/upright.jpg stored.png",
    "clvision gray then laplacian then add --value 128 --to u8 photos/ -o laplacians/ --format png",
    "clvision resize --scale 2 pan.gif pan.png --split",
    "clvision track --max 50 --with pan-0003.png --draw pan-0000.png tracks.png",
)


def main() -> None:
    page = (ROOT / "docs/cookbook.md").read_text(encoding="utf-8")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", f"{folder}/examples")
        with contextlib.chdir(shutil.copytree(ROOT / "sample_images", f"{folder}/sample_images")):
            for command in (*re.findall(r"```sh\n(.*?)```", page, re.DOTALL), *FURTHER_COMMANDS):
                ran = subprocess.run(command, shell=True, stdout=subprocess.DEVNULL)
                if ran.returncode not in (0, 4):
                    sys.exit(f"this failed: {command}")
            sheet = (
                "resize --fit 190 --enlarge then montage --columns 4 --gap 8 --labels --sequence"
            )
            words = [*sheet.split(), *EVERYDAY.split(), "-o", PICTURES / "everyday.webp"]
            subprocess.run(["clvision", *words, "--quality", "80"], check=True)
            for job, (before, after) in SHOWN.items():
                side_by_side(Path(before), Path(after), PICTURES / f"job-{job}.webp", SIZE)


if __name__ == "__main__":
    main()
