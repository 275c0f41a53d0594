"""PDFs that are written out by hand here, and clvision's own as Poppler and qpdf see them."""

import io
import shutil
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import clvision
from tests.support.command import load, save
from tests.support.images import PUBLIC, assert_near, assert_same, needs_public_data, noise, ramps

pytest.importorskip("pypdfium2")
pytestmark = pytest.mark.filterwarnings("ignore::clvision.ClvisionWarning")
needs_tools = pytest.mark.skipif(
    not (shutil.which("pdfimages") and shutil.which("qpdf")), reason="no Poppler or qpdf"
)
BOX = "1 0 0 rg 0 0 36 36 re f"
WORDS = "BT /F 12 Tf {} Tr 5 5 Td (Words) Tj ET"


def stream(data, entries=""):
    return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def picture(pixels, data=None, entries=None):
    space = "RGB" if pixels.ndim == 3 else "Gray"
    entries = entries or f"/ColorSpace/Device{space}/BitsPerComponent 8/Filter/FlateDecode"
    size = f"/Subtype/Image/Width {pixels.shape[1]}/Height {pixels.shape[0]}"
    return stream(data or zlib.compress(pixels.tobytes()), size + entries)


def pdf(content, size=(72, 144), image=b"null", page="", more=b"null", path="a.pdf", root=""):
    """One page, whose picture is /P. `more` is object 6."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{root}>>".encode(),
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R{page}"
        f"/Resources<<{font}/XObject<</P 5 0 R/Q 6 0 R>>>>>>".encode(),
        stream(content.encode()),
        image,
        more,
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(data)
    Path(path).write_bytes(data + table + end)
    return path


def test_a_page_is_drawn_at_the_resolution_asked_for(cli):
    pdf(BOX)
    assert "150 dpi" in cli("copy a.pdf b.png").err and load("b.png").shape == (300, 150, 3)
    assert cli("copy a.pdf b.png --dpi 20").err == ""
    expected = np.full((40, 20, 3), 255, "uint8")
    expected[30:, :10] = 255, 0, 0
    assert_same(load("b.png"), expected)
    assert_same(clvision.read("a.pdf", dpi=20), expected)
    assert Image.open("b.png").info["dpi"] == pytest.approx((20, 20), abs=0.02)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_scan_gives_its_own_pixels_as_the_page_is_turned(here, rng, channels, turns):
    pixels = noise(rng, 301, 211, channels)
    size = 211 * 72 / 200, 301 * 72 / 200
    content = f"q {size[0]} 0 0 {size[1]} 0 0 cm /P Do Q " + WORDS.format(3)
    image = clvision.read(pdf(content, size, picture(pixels), f"/Rotate {90 * turns}"), dpi=72)
    assert_same(image, np.rot90(pixels, -turns))
    assert image.metadata.dpi == (200, 200)


def test_a_scan_may_be_turned_grouped_or_over_its_text(here, rng):
    pixels = noise(rng, 50, 100, 3)
    image = picture(pixels)
    assert_same(clvision.read(pdf("0 144 -72 0 72 0 cm /P Do", image=image)), np.rot90(pixels))
    assert_same(clvision.read(pdf("72 0 0 -144 0 144 cm /P Do", image=image)), pixels[::-1])
    assert_same(
        clvision.read(pdf(WORDS.format(0) + " 72 0 0 144 0 0 cm /P Do", image=image)), pixels
    )
    form = stream(b"36 0 0 72 0 0 cm /P Do", "/Subtype/Form/BBox[0 0 36 72]")
    assert_same(clvision.read(pdf("2 0 0 2 0 0 cm /Q Do", image=image, more=form)), pixels)


def test_what_lies_on_a_picture_is_not_lost(here):
    white = picture(np.full((20, 10), 255, "uint8"))
    drawn = np.asarray(clvision.read(pdf("q 72 0 0 144 0 0 cm /P Do Q " + BOX, image=white)))
    assert drawn.shape == (300, 150, 3) and drawn[-1, 0].tolist() == [255, 0, 0]
    stamp = "/Annots[<</Subtype/Square/Rect[0 0 36 36]/AP<</N 6 0 R>>>>]"
    look = stream(BOX.encode(), "/Subtype/Form/BBox[0 0 36 36]")
    stamped = clvision.read(pdf("72 0 0 144 0 0 cm /P Do", image=white, page=stamp, more=look))
    assert np.asarray(stamped)[-1, 0].tolist() == [255, 0, 0]


def test_a_stencil_and_inverted_bits_are_black_and_white(here, rng, caplog):
    ink = rng.random((40, 24)) < 0.5
    grey = "/ColorSpace/DeviceGray/BitsPerComponent 1"
    palette = "/ColorSpace[/Indexed/DeviceRGB 1<FFFFFF000000>]/BitsPerComponent 1"
    for entries in ("/ImageMask true/Decode[1 0]", grey + "/Decode[1 0]", palette):
        scan = picture(ink, np.packbits(ink, axis=1).tobytes(), entries)
        image = clvision.read(pdf("72 0 0 144 0 0 cm /P Do", image=scan))
        assert_same(image, np.where(ink, 0, 255).astype("uint8"), entries)
        assert image.metadata.bilevel and not caplog.records


def test_a_scan_with_margins_keeps_its_resolution(here, rng):
    scan = picture(noise(rng, 540, 270))
    image = clvision.read(pdf("64.8 0 0 129.6 3 3 cm /P Do", image=scan))
    assert image.shape == (600, 300) and image.metadata.dpi == (300, 300)


def test_a_jpeg_scan_and_scans_that_lack_pixels(cli, rng):
    pixels, file = noise(rng, 64, 32, 3), io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", subsampling=0)
    jpeg, entries = file.getvalue(), "/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode"
    content = "72 0 0 144 0 0 cm /P Do"
    whole = clvision.read(pdf(content, image=picture(pixels, jpeg, entries)))
    assert_near(whole, np.asarray(Image.open(file)), 1)
    assert "add --quality" in cli("invert a.pdf b.pdf").err
    for scan in (
        picture(pixels, jpeg[: len(jpeg) // 2], entries),
        picture(pixels, zlib.compress(pixels.tobytes())[:4000]),
    ):
        pdf(content, image=scan)
        assert "scan on page 1 is damaged" in cli("copy a.pdf b.png", 1).err


def test_a_huge_page_is_refused(cli):
    pdf(BOX, (14400, 14400))
    assert "over the limit" in cli("copy a.pdf b.png --dpi 600", 1).err


@needs_tools
def test_a_password_is_named(cli):
    pdf(BOX)
    subprocess.run(["qpdf", "--encrypt", "a", "b", "256", "--", "a.pdf", "locked.pdf"], check=True)
    assert "password" in cli("copy locked.pdf b.png", 1).err


def listed(path):
    """Each picture's width, height, colour, bits, coding and resolution."""
    subprocess.run(["qpdf", "--check", path], check=True, capture_output=True)
    lines = subprocess.check_output(["pdfimages", "-list", path], text=True).splitlines()[2:]
    return [[line.split()[n] for n in (3, 4, 5, 7, 8, 12)] for line in lines]


@needs_tools
def test_each_page_has_its_own_size_and_coding(cli, rng):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    pages = [(noise(rng, 60, 45) > 99) * np.uint8(255), noise(rng, 30, 50), ramps()]
    Image.fromarray(pages[0]).save("1.png", dpi=(300, 300))
    Image.fromarray(pages[1]).save("2.png", dpi=(100, 100))
    Image.fromarray(pages[2]).save("3.png", icc_profile=profile)
    assert "--dpi" in cli("copy --sequence 1.png 2.png 3.png -o a.pdf").err
    assert listed("a.pdf") == [
        ["45", "60", "gray", "1", "ccitt", "300"],
        ["50", "30", "gray", "8", "image", "100"],
        ["64", "48", "icc", "8", "image", "72"],
    ]
    subprocess.run(["pdfimages", "-png", "a.pdf", "page"], check=True)
    for number, pixels in enumerate(pages):
        assert_near(load(f"page-00{number}.png"), pixels, number // 2)
    cli("copy a.pdf b.pdf --quality 80 --strip --dpi 50")
    assert [row[4:] for row in listed("b.pdf")] == [
        ["ccitt", "300"],
        ["jpeg", "100"],
        ["jpeg", "72"],
    ]


@needs_tools
def test_a_page_keeps_its_size_and_title_and_tells_of_its_text(cli):
    pdf(WORDS.format(0), (595, 842))
    assert "searchable text" in cli("resize --scale 50% a.pdf b.pdf --dpi 144").err
    assert "595 x 842 pts" in subprocess.check_output(["pdfinfo", "b.pdf"], text=True)
    titled = clvision.Metadata(text=(("Title", "Ünï (cödé) \\ 字"),))
    clvision.write("c.pdf", clvision.Image(ramps(), metadata=titled))
    cli("invert c.pdf d.pdf")
    assert "Ünï (cödé) \\ 字" in subprocess.check_output(["pdfinfo", "d.pdf"], text=True)


def test_threads_may_read_at_once(rng):
    pixels = noise(rng, 4 * 90, 70, 3).reshape(4, 90, 70, 3)
    data = clvision.encode(pixels, "pdf", dpi=150)
    with ThreadPoolExecutor(4) as pool:
        for image in pool.map(clvision.decode, [data] * 24):
            assert_same(image, pixels)


@needs_tools
@needs_public_data
def test_a_real_scan_is_straightened_into_group_4(cli):
    source = PUBLIC / "real/skew.pdf"
    assert clvision.read(source).shape == (3300, 2550)
    cli(["deskew", "then", "threshold", "--otsu", source, "b.pdf"])
    assert [row[2:] for row in listed("b.pdf")] == [["gray", "1", "ccitt", "300"]]


@pytest.mark.parametrize(
    "what, parts",
    [
        ("XMP", {"root": "/Metadata 6 0 R", "more": stream(b"<x/>", "/Type /Metadata")}),
        ("bookmarks", {"root": "/Outlines<</First 6 0 R>>", "more": b"<</Title(One)>>"}),
        ("attached", {"root": "/Names<</EmbeddedFiles<</Names[(a)<</F(a)>>]>>>>"}),
        ("attached", {"page": "/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]>>]"}),
        ("link", {"page": "/Annots[<</Subtype/Link/Rect[0 0 9 9]>>]"}),
    ],
)
def test_what_a_picture_cannot_carry_is_told(cli, what, parts):
    assert what in cli(f"copy {pdf(BOX, **parts)} b.pdf --dpi 72").err
    assert not cli("copy a.pdf b.pdf --dpi 72 --strip").err
    assert not cli(f"copy {pdf(BOX)} b.pdf --dpi 72").err


def test_a_batch_tells_once_of_pictures_with_no_resolution(cli, rng):
    for name in "abc":
        save(f"in/{name}.png", noise(rng, 8, 8, 3, "uint8"))
    assert cli("copy in -o out --format pdf").err.count("1/72 inch") == 1
