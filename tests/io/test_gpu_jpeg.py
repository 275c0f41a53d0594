"""The JPEG kernels give the host codec's pixels and bytes, or nothing.

They are the GPU schedule's, and here run on whichever device is tested; scripts/oclgrind.sh runs
those that name it under Oclgrind.
"""

import io
import os

import cv2
import numpy as np
import pytest
import simplejpeg
from PIL import Image
from scipy import ndimage

from clvision.core.image import U8, Spec
from clvision.device.choice import choose
from clvision.io.formats.jpeg_gpu.decode import decode
from clvision.io.formats.jpeg_gpu.encode import encode
from clvision.io.formats.jpeg_segments import split_header
from clvision.run.engine import Engine, engine_for
from clvision.run.observer import Observer
from tests.support.images import assert_same, noise

OTHER_DEVICE = os.environ.get("CLVISION_TEST_OTHER_DEVICE")
SAMPLINGS = ("Gray", "444", "422", "420", "440", "411")
GUARD = 64

pytestmark = pytest.mark.slow


@pytest.fixture
def engine(monkeypatch):
    """Every array has guard bytes after it, which are checked at the end."""
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    engine, arrays = engine_for(choose(OTHER_DEVICE), Observer()), []
    allocate = engine.array

    def guarded(dtype, length, **options):
        arrays.append(allocate(dtype, length + GUARD, **options))
        return arrays[-1]._replace(length=length)

    if not OTHER_DEVICE:  # Oclgrind sees an overrun only if the buffer ends there
        monkeypatch.setattr(engine, "array", guarded)
    yield engine
    for array in arrays:
        assert set(engine.read(array)[-GUARD:].tobytes()) == {0xA5}


def picture(rng, height, width, sampling="420"):
    """Smooth, with grain and some saturated edges."""
    shape = height, width, 1 if sampling == "Gray" else 3
    smooth = ndimage.gaussian_filter(rng.normal(0, 900, shape), (3, 3, 0))
    return (128 + smooth + rng.normal(0, 6, shape)).clip(0, 255).astype("uint8")


def host_file(pixels, quality, sampling):
    return simplejpeg.encode_jpeg(
        pixels, quality, "GRAY" if sampling == "Gray" else "RGB", sampling
    )


def host_pixels(data, shrink=1):
    height, width, space, _ = simplejpeg.decode_jpeg_header(data)
    least = {"min_height": -(-height // shrink), "min_width": -(-width // shrink)}
    space = "GRAY" if space == "Gray" else "RGB"
    return simplejpeg.decode_jpeg(data, space, strict=True, **least if shrink > 1 else {})


def device_pixels(engine, data, shape):
    segments, spec = split_header(data), Spec(shape[1], shape[0], shape[2], U8)
    view = decode(engine, data, segments.found, segments.scan, spec)
    return view and engine.read_image(view)


def assert_decoded(engine, data, context, shrink=1):
    expected = host_pixels(data, shrink)
    pixels = device_pixels(engine, data, expected.shape)
    assert pixels is not None, f"{context} was left to the host"
    assert_same(pixels, expected, context)


def by_opencv(pixels, restart, optimise):
    options = [cv2.IMWRITE_JPEG_RST_INTERVAL, restart, cv2.IMWRITE_JPEG_OPTIMIZE, optimise]
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_every_sampling_and_size_is_decoded_to_the_hosts_pixels(engine, rng, sampling):
    sizes = [(1, 1), (2, 3), (3, 4), (9, 5), (16, 16), (17, 33), (1, 70), (70, 1), (150, 203)]
    for height, width in sizes + rng.integers(1, 50, (8, 2)).tolist():
        quality = int(rng.choice([5, 50, 90, 100]))
        data = host_file(picture(rng, height, width, sampling), quality, sampling)
        assert_decoded(engine, data, (height, width, quality))


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_reduced_sizes_are_the_hosts(engine, rng, sampling):
    for height, width in ((64, 64), (65, 79), (131, 90)):
        data = host_file(picture(rng, height, width, sampling), 92, sampling)
        for shrink in (2, 4, 8):
            assert_decoded(engine, data, (height, width, shrink), shrink)


def test_restart_markers_and_a_files_own_tables(engine, rng):
    flat = np.full((90, 200, 1), 77, "uint8")
    for pixels in (picture(rng, 200, 260), picture(rng, 150, 333, "Gray"), flat):
        for restart, optimise in ((0, 1), (1, 0), (1, 1), (2, 1), (17, 0), (5000, 0)):
            assert_decoded(engine, by_opencv(pixels, restart, optimise), (restart, optimise))


def test_steps_of_sixteen_bits(engine, rng):
    file = io.BytesIO()
    Image.fromarray(picture(rng, 40, 56)).save(file, "JPEG", qtables=[list(range(10, 650, 10))] * 2)
    assert b"\xff\xc1" in file.getvalue()
    assert_decoded(engine, file.getvalue(), "extended")


def test_a_scan_of_several_groups(engine, rng):
    pixels = picture(rng, 700, 900)
    pixels[300:420] = 255
    data = host_file(pixels, 90, "420")
    assert len(data) > 3 * 128 * 512
    assert_decoded(engine, data, "plain")
    assert_decoded(engine, by_opencv(pixels, 57, 1), "with restarts")


def test_other_kinds_are_left_to_the_host(engine, rng):
    image = Image.fromarray(picture(rng, 24, 24))
    kinds = (image, {"progressive": True}), (image, {"keep_rgb": True}), (image.convert("CMYK"), {})
    for each, options in kinds:
        file = io.BytesIO()
        each.save(file, "JPEG", **options)
        assert device_pixels(engine, file.getvalue(), (24, 24, 3)) is None


def mutated(rng, data):
    data, scan = bytearray(data), split_header(data).scan
    at = int(rng.integers(scan if rng.random() < 0.7 else 20, len(data) - 2))
    kind, count = rng.integers(6), int(rng.integers(1, 40))
    if kind < 2:
        data[at] ^= 1 << int(rng.integers(8))
    elif kind == 2:
        del data[at : min(at + count, len(data) - 2)]
    elif kind == 3:
        data[at:at] = bytes([0xFF, rng.choice([0, 0xD0, 0xD3, 0xD9, 0xFF])]) * count
    elif kind == 4:
        data[at:at] = bytes([rng.choice([0, 0x55, 0xFE])]) * 30 * count
    else:
        data[at : at + count] = rng.bytes(count)
    return bytes(data)


def test_damage_gives_the_hosts_pixels_or_nothing_also_under_oclgrind(engine, rng):
    pixels = picture(rng, 40, 48)
    files = host_file(pixels, 95, "420"), by_opencv(pixels, 2, 1), by_opencv(pixels[..., 0], 0, 0)
    decoded = refused = 0
    for number in range(24 if OTHER_DEVICE == "oclgrind" else 600):
        data = mutated(rng, files[number % 3])
        try:
            height, width, space, _ = simplejpeg.decode_jpeg_header(data)
            if height * width > 1 << 14:
                continue
            found = device_pixels(engine, data, (height, width, 1 if space == "Gray" else 3))
        except (ValueError, KeyError):
            continue  # the reader refuses such a header before any pixel is asked for
        if found is not None:
            assert_same(found, host_pixels(data), number)
        decoded, refused = decoded + (found is not None), refused + (found is None)
    assert decoded and refused


def device_file(engine, pixels, quality, sampling):
    view = engine.upload_image(pixels, Spec(pixels.shape[1], pixels.shape[0], pixels.shape[2], U8))
    return encode(engine, view, quality, sampling)


@pytest.mark.parametrize("sampling", SAMPLINGS[:4])
def test_an_encoded_file_is_the_hosts(engine, rng, sampling):
    sizes = [(1, 1), (8, 8), (16, 16), (9, 17), (18, 24), (24, 18), (8, 1536), (150, 203)]
    for height, width in sizes + rng.integers(1, 70, (8, 2)).tolist():
        pixels = picture(rng, height, width, sampling)
        extremes = noise(rng, *pixels.shape).reshape(pixels.shape) // 128 * 255
        cases = (pixels, int(rng.integers(1, 101))), (extremes, 100), (pixels * 0 + 128, 75)
        for each, quality in cases:
            expected = host_file(each, quality, sampling)
            assert device_file(engine, each, quality, sampling) == expected, (
                height,
                width,
                quality,
            )


def test_every_quality_is_the_hosts(engine, rng):
    pixels = noise(rng, 48, 64, 3)
    for quality in range(1, 101):
        assert device_file(engine, pixels, quality, "444") == host_file(pixels, quality, "444")


def test_where_the_hosts_fast_transform_overflows_the_host_encodes(engine):
    waves = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) > 0
    patterns = (np.equal.outer(down, across) for down in waves for across in waves)
    left = 0
    for pixels in (255 * pattern.astype("uint8")[..., None] for pattern in patterns):
        data = device_file(engine, pixels, 95, "Gray")
        assert data in (None, host_file(pixels, 95, "Gray"))
        left += data is None
    assert 0 < left < 16


def test_both_ways_also_under_oclgrind(engine, rng):
    for sampling, size in (("420", (70, 121)), ("Gray", (9, 17))):
        pixels = picture(rng, *size, sampling)
        data = host_file(pixels, 90, sampling)
        assert device_file(engine, pixels, 90, sampling) == data
        assert_decoded(engine, data, sampling)
        if min(size) >= 64:
            assert_decoded(engine, data, sampling, shrink=4)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_command_gives_one_file_by_either_codec(cli, monkeypatch, rng, orientation):
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    tags = Image.Exif()
    tags[274] = orientation
    Image.fromarray(picture(rng, 37, 50)).save("in.jpg", exif=tags)
    cli("invert in.jpg host.jpg")
    monkeypatch.setattr(Engine, "least_coded_pixels", 0)
    monkeypatch.setattr(simplejpeg, "decode_jpeg", None)
    monkeypatch.setattr(Engine, "read_image", None)
    cli("invert in.jpg device.jpg")
    with open("host.jpg", "rb") as host, open("device.jpg", "rb") as device:
        assert host.read() == device.read()


def test_a_draft_of_an_unusual_subsampling_is_made_from_the_full_size(cli, rng):
    # No library here writes 3:1:1, but a grey scan is simple: each block is "no change", "end".
    flat = np.full((128, 384, 3), 128, "uint8")
    data = host_file(flat, 90, "411")
    at = data.index(b"\xff\xc0") + 11
    start = split_header(data).scan + 14
    luma, chroma = "001010", "0000"
    bits = (3 * luma + 2 * chroma) * (128 // 8) * (384 // 24)
    scan = int(bits, 2).to_bytes(len(bits) // 8)
    with open("in.jpg", "wb") as file:
        file.write(data[:at] + b"\x31" + data[at + 1 : start] + scan + b"\xff\xd9")
    cli("resize --size 24x8 --draft in.jpg out.npy")
    assert_same(np.load("out.npy"), flat[:8, :24])
