"""A file keeps what its owner put in it, and nothing that is no longer true."""

import hashlib
import io
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image, JpegImagePlugin, PngImagePlugin

import clvision
from tests.support.command import load
from tests.support.images import assert_same, noise

needs_exiftool = pytest.mark.skipif(
    not shutil.which("exiftool"), reason="exiftool is not installed"
)
XMP = b"http://ns.adobe.com/xap/1.0/\0"
NAMESPACES = {
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "GCamera": "http://ns.google.com/photos/1.0/camera/",
}


def packet(**properties):
    """From keywords such as tiff_Orientation."""
    used = {name.partition("_")[0] for name in properties}
    words = [f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in sorted(used)]
    words += [f'{name.replace("_", ":")}="{value}"' for name, value in properties.items()]
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {" ".join(words)}/></rdf:RDF></x:xmpmeta>'
    ).encode()


def write_jpeg(path, pixels, *segments, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), "jpeg", **options)
    added = b"".join(
        bytes([255, mark]) + (len(body) + 2).to_bytes(2) + body for mark, body in segments
    )
    with open(path, "wb") as out:
        out.write(file.getvalue()[:20] + added + file.getvalue()[20:])


def by_exiftool(path):
    ran = subprocess.run(["exiftool", "-json", "-n", "-G0", path], capture_output=True, check=True)
    return json.loads(ran.stdout)[0]


@needs_exiftool
@pytest.mark.parametrize("extension", ["jpg", "png", "tif"])
def test_iptc_goes_there_and_back(cli, rng, extension):
    write_jpeg("in.jpg", noise(rng, 16, 16, 3))
    fields = {"IPTC:CopyrightNotice": "(c) Agency", "IPTC:Caption-Abstract": "A quay."}
    words = [f"-{name}={value}" for name, value in fields.items()]
    subprocess.run(["exiftool", "-q", *words, "in.jpg"], check=True)
    assert cli(f"invert in.jpg out.{extension}").err == cli(f"copy out.{extension} b.jpg").err == ""
    for path in (f"out.{extension}", "b.jpg"):
        assert by_exiftool(path).items() >= fields.items()
    assert clvision.read("b.jpg").metadata.iptc == clvision.read("in.jpg").metadata.iptc
    assert "no place for the IPTC" in cli("copy --quality 80 in.jpg out.webp").err
    cli("copy --strip in.jpg out.jpg")
    assert "IPTC:Caption-Abstract" not in by_exiftool("out.jpg")


@pytest.mark.parametrize("extension", ["jpg", "png", "gif"])
def test_a_comment_goes_there_and_back(cli, rng, extension):
    words = "Café 東京 " * 40
    write_jpeg("in.jpg", noise(rng, 16, 16), comment=words.encode())
    assert cli(f"invert in.jpg out.{extension}").err == cli(f"copy out.{extension} b.jpg").err == ""
    assert Image.open("b.jpg").info["comment"] == words.encode()
    assert "no place for the comment" in cli("copy in.jpg out.tif").err


def test_png_text_of_every_kind(cli, rng):
    info = PngImagePlugin.PngInfo()
    info.add_text("Title", "Größe")
    info.add_text("parameters", "steps: 20\n" * 99, zip=True)
    info.add_itxt("Author", "山田", "ja", "著者", zip=True)
    Image.fromarray(noise(rng, 8, 8)).save("in.png", pnginfo=info)
    assert cli("invert in.png out.png").err == ""
    text = Image.open("out.png").text
    assert text == Image.open("in.png").text and text["Author"].tkey == "著者"
    assert "no place for the text" in cli("copy in.png out.jpg").err
    cli("copy --strip in.png out.png")
    assert Image.open("out.png").text == {}


@needs_exiftool
def test_extended_xmp_is_kept_joined_and_split_again(cli, rng):
    history = "x" * 150_000
    rest = packet(photoshop_History=history)
    name = hashlib.md5(rest).hexdigest().upper()
    head = b"http://ns.adobe.com/xmp/extension/\0" + name.encode() + len(rest).to_bytes(4)
    pieces = [
        (0xE1, head + at.to_bytes(4) + rest[at:][:60000]) for at in range(0, len(rest), 60000)
    ]
    first = 0xE1, XMP + packet(xmpNote_HasExtendedXMP=name, xmp_Rating=4)
    write_jpeg("in.jpg", noise(rng, 8, 8), first, *pieces[::-1])
    for line in ("in.jpg a.jpg", "in.jpg b.png", "b.png c.jpg"):
        assert cli(f"invert {line}").err == ""
        found = by_exiftool(line.split()[1])
        assert (found["XMP:History"], found["XMP:Rating"]) == (history, 4)
    assert "XMP:HasExtendedXMP" not in by_exiftool("b.png")


def test_xmp_says_nothing_that_is_no_longer_true(cli, rng):
    said = packet(hdrgm_Version="1.0", GCamera_MotionPhoto=1, exif_PixelXDimension=32, xmp_Rating=4)
    write_jpeg("in.jpg", noise(rng, 16, 32), xmp=said)
    told = cli("resize --scale 50% in.jpg out.jpg").err
    assert "gain map" in told and "video" in told
    left = Image.open("out.jpg").info["xmp"]
    assert b'xmp:Rating="4"' in left and b'PixelXDimension="16"' in left
    assert b"gain-map" not in left and b"MotionPhoto" not in left


def exif_with_orientation(type, value):
    """Big-endian. Values of 8 bytes follow the directory."""
    inline = value.ljust(4, b"\0") if len(value) <= 4 else (26).to_bytes(4)
    count = len(value) if type == 2 else 1
    return (
        b"MM\0*\0\0\0\x08\0\1" + struct.pack(">HHI", 274, type, count) + inline + bytes(4) + value
    )


@pytest.mark.parametrize(
    ("type", "value"),
    [
        (1, b"\6"),
        (2, b"6\0"),
        (4, b"\0\0\0\6"),
        (8, b"\0\6"),
        (9, b"\0\0\0\6"),
        (10, struct.pack(">ii", 12, 2)),
        (11, struct.pack(">f", 6)),
    ],
)
def test_an_orientation_of_any_type_is_applied_once(cli, rng, type, value):
    write_jpeg(
        "in.jpg", noise(rng, 8, 16), (0xE1, b"Exif\0\0" + exif_with_orientation(type, value))
    )
    cli("copy in.jpg out.png")
    assert_same(clvision.read("out.png"), np.rot90(load("in.jpg"), -1))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
def test_an_orientation_in_xmp_alone(cli, rng, extension):
    said, info = packet(tiff_Orientation=6), PngImagePlugin.PngInfo()
    info.add_itxt("XML:com.adobe.xmp", said.decode())
    how = {"png": {"pnginfo": info}, "tif": {"tiffinfo": {700: said}}}.get(extension, {"xmp": said})
    Image.fromarray(noise(rng, 8, 16, 3)).save(f"in.{extension}", **how)
    cli(f"copy in.{extension} out.png")
    stored = np.asarray(clvision.read(f"in.{extension}", orient=False))
    assert stored.shape[:2] == (8, 16)
    assert_same(clvision.read("out.png"), np.rot90(stored, -1))


def test_exif_in_a_text_chunk(cli, rng):
    tags, info, pixels = Image.Exif(), PngImagePlugin.PngInfo(), noise(rng, 8, 16)
    tags.update({274: 8, 315: "Someone"})
    data = tags.tobytes()
    info.add_text("Raw profile type APP1", f"\nAPP1\n{len(data):8}\n{data.hex(chr(10), -36)}\n")
    Image.fromarray(pixels).save("in.png", pnginfo=info)
    cli("copy in.png out.png")
    assert_same(load("out.png"), np.rot90(pixels))
    assert dict(Image.open("out.png").getexif()) == {274: 1, 315: "Someone"}


@pytest.mark.parametrize("extension", ["avif", "jxl"])
@pytest.mark.parametrize("turn", range(1, 9))
def test_an_orientation_in_the_formats_own_header(cli, rng, extension, turn):
    tags, pixels = Image.Exif(), noise(rng, 2, 3).repeat(8, 0).repeat(8, 1)
    tags.update({274: turn, 315: "Someone"})
    Image.fromarray(pixels).save("in.png", exif=tags)
    cli(f"copy --no-orient in.png out.{extension}")
    upright, result = np.asarray(clvision.read("in.png")), clvision.read(f"out.{extension}")
    assert np.abs(upright.astype(int) - result).max() < 8 and b"Someone" in result.metadata.exif
    if extension == "avif":
        assert Image.open("out.avif").getexif().get(274, 1) == turn


@pytest.mark.parametrize("plays", [0, 1, 3])
@pytest.mark.parametrize("extension", ["gif", "webp", "avif", "jxl", "tif"])
def test_timing_and_plays_go_there_and_back(cli, extension, plays):
    first, *rest = (Image.new("RGB", (16, 16), (80 * n, 0, 0)) for n in range(3))
    first.save("in.png", save_all=True, append_images=rest, duration=[40, 500, 1000], loop=plays)
    assert cli(f"copy in.png out.{extension}").err == ""
    if extension == "gif":
        assert Image.open("out.gif").info.get("loop") == {0: 0, 1: None, 3: 2}[plays]
    cli(f"copy --quality 90 out.{extension} back.webp")
    with Image.open("back.webp") as back:
        for number, duration in enumerate((40, 500, 1000)):
            back.seek(number)
            back.load()
            assert (back.info["duration"], back.info["loop"]) == (duration, plays)


def test_a_gif_keeps_the_pace_of_times_that_it_must_round(cli):
    first, *rest = (Image.new("L", (8, 8), 8 * n) for n in range(30))
    first.save("in.png", save_all=True, append_images=rest, duration=33)
    assert "rounded" in cli("copy in.png out.gif").err
    assert sum(frame.metadata.duration for frame in clvision.read("out.gif").frames) == 990
    assert "timing" in cli("copy in.png out.npy").err


@pytest.mark.parametrize("sampling", [0, 2])
def test_a_jpeg_keeps_full_chroma(cli, rng, sampling):
    write_jpeg("in.jpg", noise(rng, 16, 16, 3), subsampling=sampling)
    for options in ("", "--strip", "--quality 70"):
        cli(f"invert {options} in.jpg out.jpg")
        assert JpegImagePlugin.get_sampling(Image.open("out.jpg")) == sampling


@pytest.mark.parametrize("turn", [1, 3, 6, 8])
@pytest.mark.parametrize("side", [1001, 1003])
def test_a_draft_weighs_the_last_row_and_column_rightly(cli, turn, side):
    pixels, tags = np.full((side, side), 255, "uint8"), Image.Exif()
    pixels[:, 1000:], pixels[1000:, :500], tags[274] = 0, 60, turn
    write_jpeg("in.jpg", pixels, exif=tags, quality=100, dpi=(300, 300))
    cli("resize --fit 125 --draft in.jpg draft.png")
    cli("resize --fit 125 in.jpg full.png")
    assert np.abs(load("draft.png") - load("full.png").astype(int)).max() <= 20
    assert Image.open("draft.png").info["dpi"] == Image.open("full.png").info["dpi"]


def test_what_windows_lets_its_user_type_goes_through_tiff(cli, rng):
    tags = Image.Exif()
    tags.update({18246: 4, 40094: "harbour;night\0".encode("utf-16-le")})
    write_jpeg("in.jpg", noise(rng, 8, 8), exif=tags)
    cli("copy in.jpg out.tif")
    cli("copy out.tif back.png")
    assert dict(Image.open("back.png").getexif()) == dict(tags)


@pytest.mark.parametrize(("dpi", "is_told"), [(72, False), (300, True)])
def test_a_chosen_resolution_is_not_lost_silently(cli, rng, dpi, is_told):
    Image.fromarray(noise(rng, 8, 8)).save("in.png", dpi=(dpi, dpi))
    assert ("resolution" in cli("copy in.png out.webp").err) == is_told


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "bmp", "jp2", "exr", "webp"])
def test_an_absurd_resolution_costs_no_pixel(here, extension):
    pixels = np.full((5, 6, 3), 255, "uint8")
    for dpi in (1e-300, 4e9, 1e308):
        clvision.write(
            f"a.{extension}", clvision.Image(pixels, metadata=clvision.Metadata(dpi=(dpi, dpi)))
        )
        assert np.asarray(clvision.read(f"a.{extension}")).shape == pixels.shape


def test_a_page_of_no_size_is_not_written(rng):
    image = clvision.Image(noise(rng, 5, 6), metadata=clvision.Metadata(dpi=(4e9, 4e9)))
    with pytest.raises(clvision.Error, match="set --dpi"):
        clvision.encode(image, "pdf")


@pytest.mark.parametrize("turn", [2, 6])
def test_an_avif_animation_with_an_orientation_is_refused_and_crashes_nothing(cli, rng, turn):
    tags = Image.Exif()
    tags[274] = turn
    first, second = (Image.fromarray(noise(rng, 8, 6, 3)) for _ in range(2))
    first.save("in.webp", save_all=True, append_images=[second], exif=tags)
    assert "leave out --no-orient" in cli("copy --no-orient in.webp out.avif", 1).err
    cli("copy in.webp out.avif")
    assert Image.open("out.avif").n_frames == 2


def test_a_code_point_that_cannot_be_one_is_unspecified(rng):
    data = clvision.encode(noise(rng, 8, 8, 3), "avif")
    assert b"nclx\0\1" in data
    assert clvision.decode(data.replace(b"nclx\0\1", b"nclx\7\1")).metadata.cicp is None
