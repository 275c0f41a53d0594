import numpy as np
import pytest
from PIL import Image

import clvision
from tests.ops.layout.pictures import image_of, picture
from tests.support.command import load, save
from tests.support.images import assert_same


def pasted(size, colour, *parts):
    sheet = Image.new("RGB", size, colour)
    for pixels, corner in parts:
        sheet.paste(Image.fromarray(pixels), corner)
    return np.array(sheet)


def test_append_equals_pasting(rng):
    a, b, grey = picture(rng, 9, 40, 3), picture(rng, 14, 7, 3), picture(rng, 4, 5, 1)[..., 0]
    assert_same(clvision.append(a, a[::-1]), np.hstack([a, a[::-1]]))
    expected = pasted((56, 14), "white", (a, (0, 2)), (b, (42, 0)), (grey, (51, 5)))
    assert_same(clvision.append(a, b, grey, gap=2), expected)
    expected = pasted((40, 13), "red", (grey, (35, 0)), (a, (0, 4)))
    assert_same(clvision.append(grey, a, axis="y", gravity="east", background="red"), expected)


def test_append_keeps_what_each_picture_has(rng):
    rgb, deep = picture(rng, 5, 6, 3), picture(rng, 5, 4, 2, "uint16")
    left = np.dstack([rgb, np.full((5, 6), 255)]).astype("uint16") * 257
    assert_same(clvision.append(rgb, image_of(deep)), np.hstack([left, deep[..., [0, 0, 0, 1]]]))
    signed = np.full((5, 2, 3), -32767, "int16")
    assert_same(clvision.append(left[..., :3], signed)[:, 6:], np.full((5, 2, 3), -1, "float32"))


def test_labels_are_appended_as_they_are(rng):
    labels = rng.integers(0, 9, (4, 6), "uint16")
    first, second = (clvision.Image(each, labels=True) for each in (labels, labels[:2]))
    expected = np.hstack([labels, np.pad(labels[:2], ((1, 1), (0, 0)))])
    assert_same(clvision.append(first, second), expected)
    with pytest.raises(clvision.ImageError, match="would change their meaning"):
        clvision.append(first, labels)


def test_montage_of_a_mixed_sequence(cli, rng):
    shapes = (10, 20, 3), (6, 9, 3), (10, 4, 3)
    a, b, c = (save(f"in/{n}.png", picture(rng, *shape)) for n, shape in enumerate(shapes))
    grey = save("in/10.png", picture(rng, 3, 20, 1)[..., 0])
    cli("montage --columns 3 --gap 2 --background navy --sequence in -o out.png")
    parts = (a, (0, 0)), (b, (27, 2)), (c, (52, 0)), (grey, (0, 15))
    assert_same(load("out.png"), pasted((64, 22), "navy", *parts))
    assert clvision.montage(np.stack([a] * 5)).shape[-3:] == (20, 60, 3)


def test_labels_are_the_frames_numbers(rng):
    frames = np.stack([picture(rng, 30, 140, 3)] * 2)
    sheet = np.asarray(clvision.montage(clvision.Image(frames), labels=True, background="black"))
    assert_same(sheet[:30], np.hstack(frames))
    for number, strip in enumerate(np.hsplit(sheet[30:], 2)):
        assert_same(strip, clvision.text(0 * strip, str(number), size=10, color="white"))


def test_pictures_in_different_colour_spaces_get_a_notice(rng):
    pixels = picture(rng, 5, 6, 3)
    wide = clvision.Image(pixels, metadata=clvision.Metadata(cicp=(12, 13, True)))
    with pytest.warns(clvision.ClvisionWarning, match="different colour spaces"):
        clvision.append(pixels, wide)


def test_labels_are_the_files_names_as_text(cli):
    names = "%f $(id) é.png", "a\x1b[2J.png", "b" + "W" * 60 + "-end.png", "東.png"
    for name in names:
        save(f"in/{name}", np.zeros((20, 140), "uint8"))
    ran = cli("montage --labels --columns 4 --sequence in -o out.png")
    assert "has no U+6771" in ran.err and "\x1b" not in ran.err
    strips = np.hsplit(load("out.png")[20:], 4)
    for strip, shown in zip(strips, (names[0], "a\\x1b[2J.png"), strict=False):
        assert_same(strip, clvision.text(strip | 255, shown, size=10))
    assert strips[2][:, 100:].min() < 128 and strips[2].min(axis=0)[:30].min() < 128
