"""The options that decide how a file is coded, and what metadata it keeps."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, IptcImagePlugin, PngImagePlugin
from skimage import data, metrics

import clvision
from tests.support import profiles
from tests.support.command import files_under, process
from tests.support.images import assert_same, noise

Tag, GPS = ExifTags.Base, ExifTags.IFD.GPSInfo
XMP = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 exif:GPSLatitude="secret"><dc:rights><rdf:Alt><rdf:li xml:lang="x-default">© the owner</rdf:li>
</rdf:Alt></dc:rights><dc:title>secret</dc:title></rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""


@pytest.fixture(scope="module")
def picture():
    return Image.fromarray(data.astronaut()[:200, 100:340])


def photo(picture, path="a.jpg", orientation=1, **settings):
    """Everything that must go says "secret"."""
    exif = Image.Exif()
    exif.update({Tag.Copyright: "the owner", Tag.Model: "secret camera", 274: orientation})
    exif.get_ifd(GPS)[ExifTags.GPS.GPSMapDatum] = "secret place"
    exif.get_ifd(ExifTags.IFD.Exif)[Tag.DateTimeOriginal] = "2020:02:29 12:00:00"
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    picture.save(path, exif=exif, xmp=XMP.encode(), comment="secret", **settings)


def pixels(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)))


def coded(picture, format, **settings):
    picture.save(file := io.BytesIO(), format, **settings)
    return file.getvalue()


@pytest.mark.parametrize(
    "settings", [{}, {"progressive": True}, {"subsampling": 0, "restart_marker_rows": 1}]
)
def test_a_jpeg_is_stripped_without_compressing_again(cli, picture, settings):
    photo(picture, quality=60, **settings)
    with open("a.jpg", "ab") as file:
        file.write(b"a video with a secret \xff\xd9")
    assert not cli("copy --strip a.jpg o.jpg").err
    assert_same(pixels("o.jpg"), pixels("a.jpg"))
    assert b"secret" not in Path("o.jpg").read_bytes() and not Image.open("o.jpg").getexif()
    assert os.path.getsize("o.jpg") < os.path.getsize("a.jpg")

    clvision.write("p.jpg", clvision.read("a.jpg"))
    assert_same(pixels("p.jpg"), pixels("a.jpg"))
    assert Image.open("p.jpg").getexif().get_ifd(GPS)


def test_a_comment_between_scans_is_stripped_too(cli, picture):
    head, marker, tail = coded(picture, "JPEG", progressive=True).rpartition(b"\xff\xda")
    Path("a.jpg").write_bytes(head + b"\xff\xfe\0\x08secret" + marker + tail)
    cli("copy --strip a.jpg o.jpg")
    assert b"secret" not in Path("o.jpg").read_bytes()
    assert_same(pixels("o.jpg"), pixels("a.jpg"))


def test_a_jpeg_that_must_be_compressed_again(cli, picture):
    photo(picture, orientation=3, quality=60)
    assert "add --keep orientation" in cli("copy --strip a.jpg o.jpg").err
    assert np.abs(pixels("o.jpg") - pixels("a.jpg").astype(int)).mean() < 2
    assert not cli("copy --strip --no-orient --keep orientation a.jpg o.jpg").err
    assert_same(pixels("o.jpg"), pixels("a.jpg"))

    picture.save("rgb.jpg", keep_rgb=True)
    assert "compressed again" in cli("copy rgb.jpg o.jpg").err
    assert np.abs(pixels("o.jpg") - pixels("rgb.jpg").astype(int)).mean() < 4

    picture.save("b.jpg", quality=90)
    cli("copy --quality 20 b.jpg o.jpg")
    assert os.path.getsize("o.jpg") < os.path.getsize("b.jpg") / 2
    cli("resize --scale 50% --draft b.jpg o.jpg")
    assert Image.open("o.jpg").size == (120, 100)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_turned_jpeg_is_stripped_without_loss_if_it_keeps_its_tag(cli, picture, orientation):
    photo(picture, orientation=orientation, quality=60, dpi=(100, 200))
    assert not cli("copy --strip --keep orientation,dpi a.jpg o.jpg").err
    assert_same(pixels("o.jpg"), pixels("a.jpg"))
    result = Image.open("o.jpg")
    assert dict(result.getexif()) == {274: orientation} and result.info["dpi"] == (100, 200)
    assert b"secret" not in Path("o.jpg").read_bytes()

    for line in ("--keep orientation,xmp", "--keep orientation --quality 90"):
        cli(f"copy --strip {line} a.jpg o.jpg")
        assert np.asarray(Image.open("o.jpg")).shape == pixels("a.jpg").shape
        assert 274 not in Image.open("o.jpg").getexif()


def test_a_damaged_jpeg_is_not_copied(cli, picture):
    whole = coded(picture, "JPEG")
    Path("a.jpg").write_bytes(whole[: len(whole) // 2] + b"\xff\xd9")
    cli("copy a.jpg o.jpg", 1)
    assert files_under(".") == ["a.jpg"]


@pytest.mark.parametrize("out", ["o.jpg", "o.png", "o.webp", "o.tif"])
def test_keep_spares_only_what_it_names(cli, picture, out):
    profile = Path("p.icc")
    profile.write_bytes(b"\0" * 16 + b"RGB " + b"\0" * 112)
    photo(picture, icc_profile=profile.read_bytes())
    cli(f"copy --strip --keep icc,copyright a.jpg {out}")
    result, content = Image.open(out), Path(out).read_bytes()
    assert result.info["icc_profile"] == profile.read_bytes()
    assert result.getexif()[Tag.Copyright] == "the owner" and not result.getexif().get_ifd(GPS)
    assert "© the owner" in result.info["xmp"].decode()
    assert b"secret" not in content + result.info["xmp"] and b"2020:02" not in content

    assert "--keep icc" in cli(f"copy --strip --keep date a.jpg {out}").err
    details = Image.open(out).getexif().get_ifd(ExifTags.IFD.Exif)
    assert details == {Tag.DateTimeOriginal: "2020:02:29 12:00:00"}


def test_progressive_changes_no_pixel(cli, picture, rng):
    for image, quality in ((picture, 80), (Image.fromarray(noise(rng, 400, 400, 3)), 100)):
        image.save("a.png")
        image.save("plain.jpg", quality=quality, subsampling=0 if quality > 95 else 2)
        cli(f"copy a.png o.jpg --quality {quality} --progressive")
        assert Image.open("o.jpg").info["progressive"]
        assert_same(pixels("o.jpg"), pixels("plain.jpg"))


@pytest.mark.parametrize(("format", "settings"), [("jpeg", {"optimize": True}), ("webp", {})])
def test_max_bytes_takes_the_best_quality_that_fits(cli, picture, format, settings):
    picture.save("a.png")
    cli(f"copy a.png o.{format} --max-bytes 6K")
    best = next(
        file
        for quality in range(95, 0, -1)
        if len(file := coded(picture, format, quality=quality, **settings)) <= 6 * 1024
    )
    assert os.path.getsize(f"o.{format}") <= 6 * 1024
    assert_same(pixels(f"o.{format}"), pixels(io.BytesIO(best)))

    clvision.write(f"p.{format}", np.asarray(picture), max_bytes="6K")
    assert Path(f"p.{format}").read_bytes() == Path(f"o.{format}").read_bytes()


def test_what_cannot_fit_is_not_written(cli, picture):
    picture.save("a.png")
    assert "even at quality 1" in cli("copy a.png o.jpg --max-bytes 300", 1).err
    assert "use .jpg or .webp" in cli("copy a.png o.png --max-bytes 6K", 1).err
    assert files_under(".") == ["a.png"]
    assert len(process("copy a.png - --format jpg --max-bytes 5000").out) in range(4500, 5001)


def test_each_format_has_its_quality(cli, picture):
    photo(picture, "in/a.jpg")
    picture.save("in/b.webp", lossless=True)
    picture.save("in/c.png")
    cli("copy in -o out --quality jpeg=30,webp=50")
    assert (
        Image.open("out/a.jpg").quantization
        == Image.open(io.BytesIO(coded(picture, "JPEG", quality=30))).quantization
    )
    assert_same(pixels("out/b.webp"), pixels(io.BytesIO(coded(picture, "WEBP", quality=50))))
    assert "3 skipped" in cli("copy in -o out --quality webp=50,jpg=30 --resume").err
    assert "3 done" in cli("copy in -o out --quality webp=51,jpg=30 --resume").err


def test_a_lossy_webp_that_grows_is_told_of_once(cli, picture):
    os.mkdir("in")
    for name in "ab":
        picture.save(f"in/{name}.webp", quality=70)
    assert cli("invert in -o out").err.count("--quality 80") == 1
    assert "grown" not in cli("invert in -o out --quality 99").err
    picture.save("exact.webp", lossless=True, method=6)
    assert not cli("copy exact.webp o.webp").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("o.jpg --keep icc", "without --strip"),
        ("o.jpg --strip --keep icc,gps", "'gps' is not one of icc, copyright"),
        ("o.png --progressive", "for JPEG"),
        ("o.jpg --max-bytes small", "such as 60K"),
        ("o.jpg --quality webp=70", "no output is WebP"),
        ("o.jpg --quality png=70", "PNG has no quality"),
        ("o.jpg --quality 70,80", "there are two"),
        ("o.jpg --quality jpg=0", "--quality"),
    ],
)
def test_what_is_refused(cli, picture, options, message):
    picture.save("a.png")
    assert message in cli(f"copy a.png {options}", 2).err


@pytest.mark.parametrize(
    "options",
    [{"keep": "icc"}, {"strip": True, "keep": ["gps"]}, {"max_bytes": 0}, {"preset": "print"}],
)
def test_what_python_refuses(here, picture, options):
    with pytest.raises(clvision.UsageError):
        clvision.write("o.jpg", np.asarray(picture), **options)


def test_the_web_preset_gives_srgb_with_only_the_copyright(cli, picture):
    wide = profiles.rgb("ProPhoto", profiles.PROPHOTO_INKS, [1.8] * 3)
    photo(picture, icc_profile=wide, quality=100, subsampling=0, orientation=6)
    assert not cli("a.jpg o.jpg --preset web").err
    source, target = ImageCms.ImageCmsProfile(io.BytesIO(wide)), ImageCms.createProfile("sRGB")
    seen = np.asarray(ImageCms.profileToProfile(Image.fromarray(pixels("a.jpg")), source, target))
    shift = np.abs(pixels("o.jpg").mean((0, 1)) - seen.mean((0, 1))).max()
    assert shift < 1 < 4 < np.abs(pixels("a.jpg").mean((0, 1)) - seen.mean((0, 1))).max()
    result = Image.open("o.jpg")
    assert dict(result.getexif()) == {Tag.Copyright: "the owner"}
    assert "icc_profile" not in result.info and b"secret" not in Path("o.jpg").read_bytes()

    clvision.write("p.jpg", clvision.read("a.jpg"), preset="web")
    assert Path("p.jpg").read_bytes() == Path("o.jpg").read_bytes()


def test_the_web_presets_jpeg_is_smaller_than_libjpegs_own_at_the_same_ssim(cli, picture):
    def likeness(file):
        return metrics.structural_similarity(np.asarray(picture), pixels(file), channel_axis=2)

    picture.save("a.png")
    cli("a.png o.jpg --preset web")
    files = (coded(picture, "JPEG", quality=quality, progressive=True) for quality in range(70, 96))
    ours = likeness("o.jpg")
    last_worse = [file for file in files if likeness(io.BytesIO(file)) < ours][-1]
    assert os.path.getsize("o.jpg") < len(last_worse)


def test_the_copyright_is_kept_in_iptc_and_in_png_text(cli, picture):
    def dataset(number, text):
        return bytes([0x1C, 2, number, 0, len(text)]) + text

    iptc = dataset(90, b"secret city") + dataset(116, b"the owner") + dataset(120, b"secret!")
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + len(iptc).to_bytes(4) + iptc + bytes(len(iptc) % 2)
    picture.save("a.jpg", extra=b"\xff\xed" + (len(block) + 2).to_bytes(2) + block)
    cli("a.jpg o.jpg --strip --keep copyright")
    assert IptcImagePlugin.getiptcinfo(Image.open("o.jpg")) == {(2, 116): b"the owner"}

    text = PngImagePlugin.PngInfo()
    for keyword in ("Copyright", "Source", "Comment"):
        text.add_text(keyword, "the owner" if keyword == "Copyright" else "secret")
    picture.save("a.png", pnginfo=text)
    cli("a.png o.png --strip --keep copyright")
    assert Image.open("o.png").text == {"Copyright": "the owner"}

    for source in ("a.jpg", "a.png"):
        assert not cli(f"{source} o.webp --preset web").err
        assert dict(Image.open("o.webp").getexif()) == {Tag.Copyright: "the owner"}
