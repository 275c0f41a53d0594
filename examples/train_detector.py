#!/usr/bin/env python3
"""Train a model for `clvision detect` on generated pictures, and find the object with it.

    python examples/train_detector.py disc.txt
    clvision detect --model disc.txt --size 48 --draw sample_images/cells.png found.png

The object is a bright disc. For another, supply your own windows in `training_windows`.
"""

import sys

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

import clvision

WINDOW = 48
SAMPLES = 600
RIDGE = 3.0


def blank(rng, height, width):
    return rng.uniform(10, 80) + rng.normal(0, rng.uniform(1, 4), (height, width))


def paint(picture, rng, shape, centre_x, centre_y):
    y, x = np.indices(picture.shape)
    x, y, radius = x - centre_x, y - centre_y, rng.uniform(11, 20)
    distance = {
        "disc": np.hypot(x, y),
        "square": np.maximum(abs(x), abs(y)),
        "diamond": (abs(x) + abs(y)) * 0.8,
    }[shape]
    cover = np.clip((radius - distance) / rng.uniform(1, 3) + 0.5, 0, 1)
    picture += cover * (rng.uniform(150, 230) - picture.mean(where=cover == 0))


def to_u8(picture):
    return picture.clip(0, 255).round().astype("uint8")


def training_windows(rng):
    """Windows, and +1 for a disc in the middle or −1 for one off it, another shape or nothing."""
    for number in range(SAMPLES):
        window, turn = blank(rng, WINDOW, WINDOW), rng.uniform(0, 2 * np.pi)
        shape = ("disc", "disc", "disc", "square", "diamond", None)[number % 6]
        wanted = number % 6 < 2
        # `detect` moves its window by 8 pixels, so an object may be 5.7 from the nearest middle.
        offset = rng.uniform(0, 5.7) if wanted else rng.uniform(12 * (shape == "disc"), 30)
        if shape in ("square", "diamond") and number % 12 < 6:
            offset /= 5
        if shape:
            middle = (WINDOW - 1) / 2
            paint(window, rng, shape, *(middle + offset * np.array([np.cos(turn), np.sin(turn)])))
        yield to_u8(window), 1 if wanted else -1


def train(rng):
    """The weights and then the bias, by ridge regression."""
    windows, labels = zip(*training_windows(rng), strict=True)
    table = clvision.hog(np.stack(windows)[..., np.newaxis])
    values = [name for name in table.dtype.names if name.startswith("v")]
    features = structured_to_unstructured(table[values], "float64").reshape(len(windows), -1)
    labels, mean = np.array(labels), features.mean(axis=0)
    centred = features - mean
    gram = centred @ centred.T + RIDGE * np.eye(len(labels))
    weights = centred.T @ np.linalg.solve(gram, labels - labels.mean())
    return np.append(weights, labels.mean() - mean @ weights)


def scene(rng):
    """A picture of discs among other shapes, and the discs' centres."""
    picture, discs = blank(rng, 200, 400), []
    for number, shape in enumerate(["disc", "square", "diamond", "disc"] * 2):
        centre = np.array([50 + 100 * (number % 4), 50 + 100 * (number // 4)]) + rng.uniform(
            -9, 9, 2
        )
        paint(picture, rng, shape, *centre)
        discs += [centre] * (shape == "disc")
    return to_u8(picture), np.array(discs)


def main(path):
    rng = np.random.default_rng(1)
    heading = f"Bright discs, for `clvision detect --size {WINDOW}`; made by train_detector.py."
    np.savetxt(path, train(rng), "%.4f", header=heading)
    picture, discs = scene(rng)
    found = clvision.detect(picture, model=path, size=WINDOW)
    for x, y in discs:
        print(f"drew a disc at {x:.0f}, {y:.0f}")
    for row in found:
        x, y = row["left"] + WINDOW // 2, row["top"] + WINDOW // 2
        print(f"found one at {x}, {y} with score {row['score']:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: train_detector.py MODEL.txt")
    main(sys.argv[1])
