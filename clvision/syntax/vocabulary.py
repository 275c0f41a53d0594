"""What vips, ImageMagick and plain English call clvision's steps and options."""

from __future__ import annotations

# Each {default} takes the next bare value on the line, if there is one, and {with} the second path.
_STEPS = {
    "resize --fit {256}": "thumbnail thumbnails thumb thumbnail-image vipsthumbnail fit downsize",
    "resize --scale {50%}": "scale rescale resample downscale downsample",
    "resize --scale {2}": "upscale upsample enlarge zoom magnify",
    "resize --scale 50%": "shrink reduce minify",
    "resize --fill {256}": "cover square",
    "resize --fit {640} --enlarge then pad --size {640}": "letterbox contain",
    "crop --size {256}x{256}": "smartcrop",
    "crop --region {100x100+0+0}": "extract-area extract cut",
    "pad --by {10}": "border margin frame",
    "pad --size {640}": "extent embed gravity canvas",
    "trim": "autocrop auto-crop find-trim",
    "flip --axis x": "flop mirror fliphor hflip",
    "flip --axis y": "flipver vflip",
    "rotate --angle {90}": "rot turn",
    "deskew": "straighten",
    "align --with {with}": "register coregister",
    "align": "stabilize stabilise deshake",
    "contours": "outlines polygonize vectorize trace",
    "perspective --corners {0,0/99,0/99,99/0,99}": "distort warp",
    "tile --size {256} --split": "tiles dzsave",
    "gray": "grayscale greyscale grey desaturate bw b-w",
    "threshold --otsu": "binarize binarise otsu monochrome",
    "invert": "negate negative",
    "normalize": "normalise auto-level autolevel autocontrast contrast-stretch stretch levels",
    "equalize": "equalise hist-equal histeq",
    "clahe": "hist-local",
    "adjust --brightness {1.2}": "brightness brighten lighten modulate exposure",
    "adjust --brightness {0.8}": "darken",
    "adjust --contrast {1.2}": "contrast",
    "adjust --saturation {1.2}": "saturation saturate",
    "adjust --white-balance auto": "white-balance whitebalance",
    "color --to srgb": "icc-transform icc profile srgb colourspace colorspace colour",
    "quantize --colors {256}": "colors colours palette quantise dither posterize pngquant",
    "depth --to {u8}": "cast",
    "lut --cube {look.cube}": "clut hald-clut lut3d cube",
    "channel --pick {0}": "extract-band separate",
    "merge --with {with}": "bandjoin combine",
    "expr '{v * 0.5}'": "fx evaluate math",
    "expr 'v * {1} + {0}'": "linear",
    "gaussian --sigma {2}": "gaussblur gaussian-blur smooth soften",
    "sharpen": "unsharp unsharp-mask",
    "median": "denoise rank",
    "canny": "edge edges",
    "dilate": "morph morphology",
    "convolve --matrix {1,2,1}": "conv",
    "label": "labelregions connected-components",
    "text '{Caption}' --gravity south": "annotate caption draw-text drawtext",
    "overlay --with {with}": "composite composite2 insert paste",
    "overlay --with {with} --gravity southeast --scale 20%": "watermark logo",
    "append --with {with} --axis x": "join concat concatenate hstack side-by-side",
    "append --with {with} --axis y": "vstack stack",
    "montage --sequence --labels": "arrayjoin contact-sheet contactsheet collage grid mosaic",
    "flatten": "remove-alpha",
    "transparent --color {white} --from-edges": "remove-background chromakey",
    "compare --with {with}": "diff difference ssim psnr",
    "hash --within 8": "phash dedupe dedup duplicates",
    "stats": "avg mean deviate statistics",
    "histogram": "hist hist-find",
    "copy": "auto-orient autorot orient jpegsave pngsave webpsave tiffsave heifsave gifsave",
    "copy --preset web": "optimize optimise compress",
    "copy --strip": "strip",
    "copy --split": "split explode frames coalesce",
    "copy --sequence": "animate gif",
    "--version": "version",
    "info": "identify vipsheader header metadata exif inspect size",
}
STEPS = {word: step for step, words in _STEPS.items() for word in words.split()}

_EFFECTS = """charcoal emboss implode liquid-rescale motion-blur noise paint polaroid raise sepia
sepia-tone shade shadow sketch solarize spread swirl tint vignette wave"""
NO_STEP = frozenset(_EFFECTS.split())
"""Effects that clvision lacks. A step that is spelt like one of them is no answer."""

# {} is the option's value. An empty answer means that clvision does so unasked.
_OPTIONS = {
    "-o {}": "--output --out --outdir --out-dir --output-dir --dest -O -path",
    "{}": "--input -i --text",
    "--quality {}": "-q -Q --Q",
    "--format {}": "-f --ext --type --to",
    "--jobs {}": "-j --threads --workers --parallel",
    "--max-bytes {}": "--max-size --target-size --filesize",
    "--dpi {}": "-density --density --resolution",
    "--compression {}": "--effort",
    "--strip": "--strip-metadata --no-metadata --remove-exif --strip-exif",
    "--progressive": "--interlace",
    "--preset web": "--optimize --optimise --web",
    "--no-clobber": "--skip-existing -n",
    "--in-place": "--inplace",
    "--explain": "--dry-run",
    "": "-r -R --recursive --overwrite --force -y --lossless -v --verbose -verbose --keep-aspect "
    "--keep-aspect-ratio --auto-orient -auto-orient +repage -coalesce",
    "--color {}": "--colour",
    "--colors {}": "--colours",
    "--background {}": "--bg",
    "--gravity {}": "--position --anchor",
    "--angle {}": "--degrees --deg",
    "--scale {}%": "--percent",
    "--scale {}": "--factor",
    "--interpolation {}": "--filter --kernel --resample",
    "--columns {}": "--cols --across",
    "--tolerance {}": "--fuzz",
    "--axis x": "--horizontal",
    "--axis y": "--vertical",
}
OPTIONS = {word: option for option, words in _OPTIONS.items() for word in words.split()}


def plain(word: str) -> str:
    """As the tables spell a step: vips writes `extract_area`, and some write `Resize`."""
    return word.lower().replace("_", "-")


def is_known(word: str) -> bool:
    return plain(word) in STEPS or plain(word) in NO_STEP


def advice(word: str) -> str:
    """For a word that `is_known`."""
    if plain(word) in NO_STEP:
        return "clvision has no such effect, and `clvision --help` lists what it has"
    step = STEPS[plain(word)].replace("{with}", "FILE").replace("{", "").replace("}", "")
    return f"in clvision that is `{step}`"
