import shlex

import pytest

from clvision import ops
from clvision.syntax import vocabulary
from tests.support.command import files_under, load, save
from tests.support.images import assert_same, noise


@pytest.fixture
def image(here, rng):
    save("photos/c.png", noise(rng, 9, 12))
    save("b.png", noise(rng, 9, 12))
    return save("a.png", noise(rng, 9, 12))


ANSWERS = {
    "thumbnail a.png o.png 6 --height 4": "resize --fit 6x4 a.png o.png",
    "vips thumbnail a.png o.jpg[Q=80,strip] 6": "resize --fit 6 a.png o.jpg --quality 80 --strip",
    "thumbnail --size 6 photos small/": "resize --fit 6 photos -o small/",
    "identify -verbose a.png": "info a.png",
    "diff a.png b.png o.png": "compare --with b.png --draw a.png o.png",
    "compare -metric AE a.png b.png o.png": "compare --with b.png --draw a.png o.png",
    "grayscale a.png o.png": "gray a.png o.png",
    "a.png -resize 50% o.png": "resize --scale 50% a.png o.png",
    "convert a.png -colorspace Gray -rotate 90 -blur 0x2 -quality 80 o.jpg": (
        "gray then rotate --angle 90 then gaussian --sigma 2 a.png o.jpg --quality 80"
    ),
    "magick a.png -crop 2x3+1+2 +repage o.png": "crop --region 2x3+1+2 a.png o.png",
    "mogrify -flop -path out a.png b.png": "flip --axis x a.png b.png -o out",
    "convert a.png png:-": "copy a.png - --format png",
    "resize --width 8 a.png o.png": "resize --size 8x a.png o.png",
    "resize -w 8 -h 6 a.png o.png": "resize --size 8x6 a.png o.png",
    "resize a.png o.png 0.5": "resize --scale 0.5 a.png o.png",
    "crop a.png o.png 1 2 3 4": "crop --region 3x4+1+2 a.png o.png",
    "a.png o.jpg -q 80": "copy a.png o.jpg --quality 80",
    "gray -q -r photos --output out": "gray photos --quiet -o out",
    "a.png flip --horizontal o.png": "flip --axis x a.png o.png",
    "a.gif[0] o.png": "slice --frame 0 a.gif o.png",
    "gray a.tif[1-2] o.tif": "slice --frame 1:3 then gray a.tif o.tif",
    "annotate '{it} costs $5' a.png o.png": "text '{it} costs $5' --gravity south a.png o.png",
    "composite b.png a.png o.png": "overlay --with b.png a.png o.png",
    "composite2 a.png b.png o.png": "overlay --with b.png a.png o.png",
    "magick a.png -crop 50x25%+1+0 o.png": "crop --region 50%x25%+1+0 a.png o.png",
    "composite -gravity SouthEast -geometry +1+2 b.png a.png o.png": (
        "overlay --with b.png --gravity southeast --offset 1,2 a.png o.png"
    ),
    "convert a.png b.png +append o.png": "append --with b.png --axis x a.png o.png",
    "convert a.png -resize 8x8^ -gravity north -extent 8x8 o.png": (
        "resize --fill 8x8 --gravity north a.png o.png"
    ),
    "convert -delay 20 a.png b.png o.gif": "copy --sequence a.png b.png -o o.gif --fps 5",
    "montage a.png b.png -tile 2x o.png": "montage --sequence --columns 2 a.png b.png -o o.png",
    "resize 800 a.png o.png": "resize --fit 800 a.png o.png",
    "help thumbnail": "resize --fit 256 IN OUT",
}


@pytest.mark.parametrize("guess", ANSWERS)
def test_another_tools_line_is_answered_with_ours(cli, image, guess):
    first, line = cli(guess, 2).err.splitlines()
    assert shlex.split(line) == ["clvision", *shlex.split(ANSWERS[guess])]
    assert "did you mean " not in first and "without" not in first
    assert files_under(".") == ["a.png", "b.png", "photos/c.png"]


def test_what_has_no_counterpart_is_named(cli, image):
    first, line = cli("convert a.png -negate -swirl 90 o.png", 2).err.splitlines()
    assert "without -swirl" in first and line == "  clvision invert a.png o.png"


@pytest.mark.parametrize("guess", ["solarize", "sepia", "nope", "gray -shade", "dilate -raise 2"])
def test_a_similar_spelling_is_no_answer(cli, image, guess):
    assert "did you mean" not in cli(f"{guess} a.png o.png", 2).err


def test_a_recipe_is_answered_too(cli, here, image):
    (here / "r.txt").write_text("gray\nnegate\n")
    assert (
        "line 2: there is no step 'negate'; in clvision that is `invert`"
        in cli("--recipe r.txt a.png o.png", 2).err
    )


def test_every_word_of_the_vocabulary_gets_a_whole_line(cli, image):
    for word in vocabulary.STEPS.keys() - {"version"}:
        assert "\n  clvision " in cli(f"{word} a.png o.png", 2).err, word


def test_the_vocabulary_hides_no_step():
    assert not any(map(vocabulary.is_known, [*ops.families(), *ops.ALIASES]))


def test_a_sequence_without_o_is_told_to_name_a_file(cli, image):
    assert "--sequence takes IN... -o OUT" in cli("montage --sequence a.png b.png o.png", 2).err


def test_paths_alone_are_copied(cli, image):
    cli("a.png o.tif")
    assert_same(load("o.tif"), image)
    cli("--format tif photos -o out")
    assert_same(load("out/c.tif"), load("photos/c.png"))
    cli("a.png invert -o never", 2)


def test_brackets_in_a_real_name_are_part_of_it(cli, here, image):
    (here / "a.png").rename("a.png[0]")
    cli("a.png[0] o.png")
    assert_same(load("o.png"), image)


def test_help_is_a_command(cli):
    assert cli("help resize").out == cli("resize --help").out
    assert cli("help info").out == cli("info --help").out
    everything = cli("help").out.decode()
    assert everything == cli("--help").out.decode()
    assert (
        everything.index("resize --fit") < everything.index("Geometry") < everything.index("dilate")
    )


def test_info_of_a_frame_in_brackets(cli):
    with open("a.gif", "wb"):
        pass
    assert cli("info a.gif[0]", 2).err.endswith("\n  clvision info a.gif\n")


def test_a_frame_in_brackets_as_an_extra_image(cli):
    assert "slice --frame" in cli("overlay --with a.gif[0] a.png o.png", 2).err


def test_draw_on_a_step_without_it_is_not_taken_for_the_step(cli):
    assert "then draw" not in cli("hash --draw a.png b.png", 2).err
