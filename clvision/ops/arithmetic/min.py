from clvision.ops.arithmetic._extreme import Extreme


class Min(Extreme):
    """Take the smaller of the image and a second image or a constant.

    NaN is passed over. A value that the result's type lacks is rounded to nearest, halves up, and
    saturated; two NaNs give NaN, or 0 in an integer type.
    """

    example = "min --value 140 scene.png out.png"
    erases = True
    largest = False
