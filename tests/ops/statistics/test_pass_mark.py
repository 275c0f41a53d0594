import numpy as np
import pytest
from skimage.metrics import structural_similarity

from tests.support.command import save
from tests.support.images import noise


@pytest.fixture
def ssim(here, rng):
    """Of two files of 2000 pixels, 30 of which differ."""
    other = save("old/a.png", noise(rng, 40, 50, 3)).copy()
    other[10:15, 10:16] ^= 128
    first = other.copy()
    first[10:15, 10:16] ^= 128
    return structural_similarity(first, save("new/a.png", other), channel_axis=2)


def test_the_status_follows_the_marks(cli, ssim):
    for marks, passes in (
        ("--max-changed 30", True),
        ("--max-changed 29", False),
        ("--max-changed 1.5%", True),
        ("--max-changed 1.49%", False),
        (f"--min-ssim {ssim - 1e-4}", True),
        (f"--min-ssim {ssim + 1e-4}", False),
        ("--min-ssim 0.5 --max-changed 0", False),
    ):
        [row] = cli(f"compare {marks} new/a.png old/a.png", status=0 if passes else 4).rows
        assert row["passed"] == str(passes)
    assert "passed" not in cli("compare new/a.png old/a.png", status=4).rows[0]


def test_a_file_on_one_side_fails_any_mark_and_an_equal_one_passes(cli, ssim):
    save("old/tiny.png", np.zeros((2, 2, 3), "uint8"))
    cli("compare --min-ssim 1 old/tiny.png old/tiny.png")
    assert "no partner" in cli("compare --min-ssim 0 --with old new", status=4).err
