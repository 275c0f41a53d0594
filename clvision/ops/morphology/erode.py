from clvision.ops.morphology._extreme import Extreme


class Erode(Extreme):
    """Grow dark areas.

    Each sample becomes the smallest under the window, as in `scipy.ndimage.grey_erosion`.
    NaN is passed over.
    """

    example = "erode --radius 3 --shape disk scene.png out.png"
    largest = False
