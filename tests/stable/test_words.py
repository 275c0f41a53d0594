"""Lines that scripts hold must still be taken. These have the values that surface.txt cannot list.

`--explain` checks a whole line without running it.
"""

import shutil

import pytest

from tests.support.images import SAMPLES


def each(line, words):
    return [line.replace("WORD", word) for word in words.split()]


WRITTEN = (
    "png jpg jpeg tif tiff webp gif bmp pbm pgm ppm pnm pam pfm npy avif jxl jp2 j2k tga "
    "ico hdr exr pdf mp4 mov mkv webm zarr zarr:0.4"
)
LAYOUTS = "gray gray16le rgb24 rgba nv12 nv21 yuv420p yuv444p yuyv422 uyvy422 nv12:full nv12:bt601"
FUNCTIONS = "abs floor ceil round trunc sqrt isnan exp log log2 log10 sin cos"
LINES = {
    "formats": [
        *each("scene.png -o out --format WORD", f"{WRITTEN} jpg,webp"),
        *each("scene.png - --format raw:WORD", LAYOUTS),
        *each("photos -o out --include WORD", "pdf mp4 mov mkv webm pdf,mp4"),
    ],
    "publishing": [
        *each(
            "scene.png out.jpg --strip --keep WORD",
            "icc copyright orientation date camera dpi exif xmp iptc icc,copyright",
        ),
        "scene.png out.jpg --preset web --max-bytes 60K --dpi 300",
        "scene.png -o out --format jpg,webp --quality jpg=80,webp=75",
        "pan.gif -o out --split --name {dir}/{stem}-{width:04}x{height}-{frame}.{ext}",
        "page.png out.png --bits 1",
        *each("pan.gif out.gif --fps WORD", "25 12.5 30000/1001"),
    ],
    "colours": each(
        "pad --by 1 --border-value 'WORD' scene.png out.png",
        "7 1,2,3 red rebeccapurple transparent #abc #abc8 #aabbcc #aabbcc80",
    ),
    "lengths": [
        *each("resize --fit WORD scene.png out.png", "80 80x60 80x x60"),
        *each("crop --size 50%x20 --offset WORD scene.png out.png", "3 3,4 2%"),
        "crop --aspect 16:9 scene.png out.png",
        *each("gaussian --sigma WORD channels.tif out.tif", "500nm 0.5um 0.5µm 0.0005mm"),
        "threshold --otsu then despeckle --min-area 3um2 channels.tif out.tif",
        *each("scalebar --length WORD bands.tif out.tif", "200m 0.2km"),
    ],
    "axes and maps": [
        *each("slice --z WORD nuclei.tif out.tif", "3 2:10"),
        *each("channel --pick WORD channels.tif out.tif", "1 2,0 DAPI,GFP"),
        *each("stats bands.tif --nodata WORD", "0 none"),
        "stats slide.ome.tif --series 0 --level 1",
        "perspective --corners auto whiteboard.jpg out.png",
    ],
    "volumes": [
        f"{step} --3d nuclei.tif out.tif"
        for step in (
            *each("dilate --size WORD", "3 5x3x1 2um"),
            "gaussian --sigma 2x2x1",
            "convolve --matrix 1,2/3,4//5,6/7,8",
            "crop --region 8x8x2+1+1+1",
            "pad --by 1,2,3,4,5,6",
            "resize --size 8x8x4",
            "flip --axis z",
            "threshold --otsu then despeckle --min-area 30um3",
        )
    ],
    "formulas": [
        *each("expr WORD(v) scene.png out.png", FUNCTIONS),
        *each("expr WORD(v,2) scene.png out.png", "pow atan2 hypot min max"),
        "expr 'clamp(v.r + v[1] + x + y + c, pi, white) % width ^ 2 / height' scene.png out.png",
        "expr 'not v > 1 and v < 9 or v == 3 ? v2 : input' --with cars.png scene.png out.png",
        "label then keep --where 'area > 50 and not on_border' cells.png out.tif",
    ],
}


@pytest.mark.parametrize("topic", LINES)
def test_lines_are_still_taken(cli, here, topic):
    shutil.copytree(SAMPLES, here, dirs_exist_ok=True)
    for line in LINES[topic]:
        assert b"#0   read " in cli(f"{line} --explain").out, line
