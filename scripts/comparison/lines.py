"""Random command lines. In a template, {a|b} is one of the two, and {NAME} one of _PARTS."""

import random
import re
import shlex

_PARTS = {
    "BORDER": "{|||--border reflect|--border reflect101|--border wrap|--border-value 9"
    "|--border undefined}",
    "WARP": "{|--interpolation nearest|--interpolation bicubic|--border reflect|--border wrap}",
    "WINDOW": "{|--size 5x2|--radius 4 --shape disk}",
    "ROI": "{|||||--roi 40x50+9+13}",
    "OTHER": "{--with input|--with in/stills/grey.png|--value 37}",
}
_STEPS = (
    "{dilate|erode|open|close|gradient|tophat} {WINDOW} {BORDER} {ROI}",
    "median {|--size 5|--size 13} {BORDER}",
    "nms {|--size 7}",
    "box --size {3|9|40x3} {BORDER} {ROI}",
    "gaussian {|--sigma 2|--sigma 9|--sigma 40} {BORDER} {ROI}",
    "{sharpen|bilateral|lbp} {BORDER}",
    "convolve --matrix {1,2,1/2,4,2/1,2,1|0,-1,0/-1,5,-1/0,-1,0} {BORDER}",
    "{sobel|sobel --axis x|scharr|laplacian|canny} {BORDER}",
    "threshold {--value 100|--otsu|--adaptive mean|--adaptive sauvola} {ROI}",
    "{add|subtract|absdiff|min|max|blend|and|xor} {OTHER} {ROI}",
    "{multiply|divide} --value {2|0.7}",
    "select --with in/stills/bits.png",
    "expr {v*v/white|v+x-y}",
    "{invert|not|gamma|gray|equalize|normalize|normalize --percentile 2|clahe} {ROI}",
    "depth --to {u8|u16|f32}",
    "color --to {hsv|yuv|lab|rgb|rgba}",
    "channel --pick {0|bgr}",
    "resize {--scale 0.4|--size 211x95|--fit 60 --draft} {|--interpolation lanczos} {BORDER}",
    "crop {--region 50x120+20+31|--region 9x9+0+0|--valid}",
    "pad --by 7,30 {|--border reflect|--border wrap|--border replicate}",
    "{flip|flip --axis y|flip --axis both|transpose|rotate --angle 90|rotate --angle 270}",
    "{rotate --angle 17|affine --matrix 1,0.2,3/0,1,-4|affine --matrix 1,0,5/0,1,8} {WARP}",
    "perspective --corners 10,5/140,20/150,190/3,170 {WARP}",
    "{trim --tolerance 90|deskew|integral}",
    "threshold --otsu then {label|fill-holes|despeckle|distance|skeletonize|watershed}",
    "threshold --otsu then label then {expand-labels --distance 4|despeckle --min-area 90}",
    "{project|project --method max|project --method median|accumulate|pyramid --levels 3}",
    "as a then {invert|dilate|gaussian --sigma 2} then absdiff --with a",
    "save {side.tif|side.png} then invert",
    "from in/stacks/loop.gif then project --method min then as b then from input then max --with b",
)
_MEASURES = (
    "{stats|minmax|histogram --bins 8|fast --threshold 5|fast --threshold 5 --max 7|harris} {ROI}",
    "{measure|measure --with input|hough|hog --cell 32|track --max 20}",
    "compare --with input",
)
_DRAWINGS = "{minmax|histogram|fast --threshold 5|harris|measure|hough|compare --with input} --draw"
_OPTIONS = "{||--max-memory 150K|--max-memory 600K|--max-memory 3M} {|||||||--no-orient|--indexed}"
_FORMATS = "{tif|tif|tif|tif|png|png|npy|jpg|webp|pam|gif}"


def _filled(template, rng):
    for name, part in _PARTS.items():
        template = template.replace(f"{{{name}}}", part)
    return re.sub(r"\{([^{}]*)\}", lambda found: rng.choice(found[1].split("|")), template)


def _line(inputs, rng):
    steps = rng.choices(_STEPS, k=rng.choice((1, 1, 2, 2, 3, 4)))
    source = rng.choice(inputs.stacks if rng.random() < 0.25 else inputs.stills)
    ending = rng.choices(("file", "table", "drawing", "batch"), (12, 4, 2, 1))[0]
    if ending == "table":
        steps.append(rng.choice(_MEASURES))
        paths = f"{source} {{|--json}}"
    elif ending == "batch":
        paths = f"{inputs.folder} -o out {{|--suffix _x|--format tif}} --report report.jsonl"
    else:
        if ending == "drawing":
            steps.append(_DRAWINGS)
        paths = f"{source} out.{_FORMATS} {{||||--strip|--split}}"
    return shlex.split(_filled(f"{' then '.join(steps)} {_OPTIONS} {paths}", rng))


def random_lines(inputs, count, seed):
    """The first lines are the same whatever the count."""
    return [_line(inputs, random.Random(f"{seed} {number}")) for number in range(count)]
