from clvision.ops.morphology._extreme import Extreme


class Dilate(Extreme):
    """Grow bright areas.

    Each sample becomes the largest under the window, which is mirrored about its anchor as in
    `scipy.ndimage.grey_dilation`. NaN is passed over.
    """

    example = "dilate --radius 3 --shape disk scene.png out.png"
    largest = True
