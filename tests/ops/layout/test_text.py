import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from ttf_opensans import OPENSANS_BOLD, OPENSANS_REGULAR

import clvision
from tests.ops.layout.pictures import assert_rounded, fractions, image_of, picture
from tests.support.command import load, save
from tests.support.images import assert_same

PAPER = np.full((60, 400, 3), 255, "uint8")


def drawn(text, size, corner, font=OPENSANS_REGULAR, base=PAPER, colour="black"):
    canvas = Image.fromarray(base)
    ImageDraw.Draw(canvas).text(corner, text, colour, ImageFont.truetype(font.path, size))
    return np.array(canvas)


@pytest.mark.parametrize("text", ["Café © Ωμέγα Привет", '%w \\n $(id) <b>{stem}"', "@file */"])
def test_the_text_is_literal_and_as_pillow_draws_it(cli, rng, text):
    base = save("in.png", picture(rng, 60, 400, 3))
    options = ["--size", "20", "--color", "teal", "--gravity", "northwest", "--offset", "7,5"]
    assert not cli(["text", text, *options, "in.png", "out.png"]).err
    assert (
        abs(load("out.png") - drawn(text, 20, (7, 5), base=base, colour="teal").astype(int)).max()
        <= 1
    )


def test_a_font_a_percentage_and_two_lines():
    result = clvision.text(
        PAPER, "Ab\nCd", size="25%", font=OPENSANS_BOLD.path, gravity="northwest"
    )
    pitch = sum(ImageFont.truetype(OPENSANS_BOLD.path, 15).getmetrics())
    first = drawn("Ab", 15, (0, 0), OPENSANS_BOLD)
    assert_same(result, drawn("Cd", 15, (0, pitch), OPENSANS_BOLD, first))


def test_the_box_goes_by_gravity():
    result = clvision.text(PAPER, "Hi", background="red", gravity="southeast", offset=(9, 4))
    rows, columns = np.nonzero((result != 255).any(axis=2))
    assert (rows.max(), columns.max()) == (55, 390)
    assert result[rows.min(), columns.min()].tolist() == [255, 0, 0] and result[..., 0].min() < 60


def test_letters_on_nothing_have_their_colour_and_their_ink_as_alpha():
    clear = image_of(np.zeros((60, 400, 2), "uint16"))
    result = clvision.text(clear, "Hello", size=30, color="#00f8", gravity="northwest")
    ink = 1 - fractions(drawn("Hello", 30, (0, 0)))[..., 0]
    assert_rounded(result, np.dstack([0 * ink, 0 * ink, ink > 0, ink * 8 / 15]))


def test_text_that_does_not_fit_is_told_of_for_that_file_alone(cli):
    for name, width in (("a", 400), ("b", 30), ("c", 400)):
        save(f"in/{name}.png", PAPER[:, :width])
    told = [
        line
        for line in cli("text 'A caption' in -o out --jobs 1").err.splitlines()
        if "cut" in line
    ]
    assert len(told) == 1 and "b.png" in told[0]


def test_what_cannot_be_drawn_is_refused_before_any_work(cli, here):
    (here / "bad.ttf").write_bytes(OPENSANS_BOLD.path.read_bytes()[:300])
    for words, cause in (
        (["東京"], "has no U+6771"),
        (["a\x1b[2J"], "U+001B is a control character"),
        (["a" * 10_001], "10001 characters"),
        (["a", "--font", "bad.ttf"], "bad.ttf is not a TrueType"),
        (["a", "--font", "absent.ttf"], "there is no file absent.ttf"),
        (["a", "--font", "."], "cannot read"),
        (["a", "--color", "blakc"], "did you mean black"),
    ):
        assert cause in cli(["text", *words, "absent.png", "out.png"], status=2).err


def test_resume_knows_a_font_by_its_content(cli, here):
    save("in/a.png", PAPER)
    for font, summary in (
        (OPENSANS_BOLD, "1 done"),
        (OPENSANS_BOLD, "1 skipped"),
        (OPENSANS_REGULAR, "1 done"),
    ):
        (here / "f.ttf").write_bytes(font.path.read_bytes())
        assert summary in cli("text Hi --font f.ttf in -o out --resume").err
