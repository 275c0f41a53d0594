import json

import numpy as np
import pytest
from PIL import Image
from scipy.fft import dctn

import clvision
from clvision.ops.statistics import _near_hashes
from tests.support.command import save
from tests.support.images import SAMPLES


def distance(one, other):
    return (int(one, 16) ^ int(other, 16)).bit_count()


def rgb(name):
    return Image.open(SAMPLES / name).convert("RGB")


def test_it_is_phash():
    for name in ("scene.png", "photos/street.jpg", "whiteboard.jpg"):
        small = rgb(name).convert("L").resize((32, 32), Image.Resampling.LANCZOS)
        lowest = dctn(np.array(small, float))[:8, :8]
        expected = np.packbits(lowest > np.median(lowest)).tobytes().hex()
        for pixels in (np.array(rgb(name)), np.array(rgb(name), "uint16") * 257):
            [digits] = clvision.hash(pixels)["hash"]
            assert len(digits) == 16 and distance(digits, expected) <= 2
    assert clvision.hash(np.full((50, 70), 99, "uint8"))["hash"] == "8000000000000000"


def test_near_duplicates_are_grouped_in_input_order(cli):
    save("in/=a.png", np.array(rgb("scene.png")))
    save("in/b.png", np.array(rgb("whiteboard.jpg")))
    save("in/c.jpg", np.array(rgb("scene.png").reduce(2)))
    save("in/d.png", np.array(rgb("whiteboard.jpg")))
    groups = [row["group"] for row in cli("hash --within 6 in --jobs 2").rows]
    assert groups == ["in/=a.png", "in/b.png", "in/=a.png", "in/b.png"]
    assert list(cli("hash in/b.png").rows[0]) == ["file", "frame", "hash"]
    save("=e.png", np.array(rgb("scene.png")))
    row = json.loads(cli("hash --within 0 --json =e.png").out)
    assert row["group"] == row["file"] == "./=e.png"


def test_in_python_a_group_is_a_frame():
    scene = np.array(rgb("scene.png"))
    table = clvision.hash(np.stack([scene, scene[::-1], scene // 2]), within=6)
    assert table["group"].tolist() == [0, 1, 0]


@pytest.mark.parametrize("within", [0, 2, 5, 8, 30])
def test_the_tables_find_what_comparing_all_finds(rng, monkeypatch, within):
    monkeypatch.setattr(_near_hashes, "_MAX_UNLISTED", 300)
    monkeypatch.setattr(_near_hashes, "_LOOKUP_COST", 1)
    hashes = [int(each) for each in rng.integers(0, 2**64, 1200, "uint64")]
    for index in range(1, len(hashes), 2):
        changed = rng.choice(64, rng.integers(max(within - 1, 0), within + 2), replace=False)
        hashes[index] = hashes[rng.integers(index)] ^ sum(1 << int(bit) for bit in changed)
    near = _near_hashes.NearHashes(within)
    for bits in hashes:
        first = next(n for n, other in enumerate(hashes) if (bits ^ other).bit_count() <= within)
        assert near.add(bits) == first
