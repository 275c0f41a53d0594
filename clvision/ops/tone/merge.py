from clvision.core.errors import ImageError
from clvision.core.image import MAX_CHANNELS, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Operands
from clvision.core.params import Choice


class Merge(PixelOp):
    """Join two to four images as the channels of one.

    `merge R G B OUT` takes the channels in that order. The images have one size and type, and at
    most four channels in all, counting alpha. A fourth channel becomes alpha and a second does not,
    unless `--last` says otherwise.
    """

    example = (
        "channel --pick r then as red then from input then gray "
        "then merge --with red --with red scene.png out.png"
    )
    alpha = Alpha.CHANNEL
    gives = Kind.PICTURE
    operands = Operands("The images with the next channels.", most=3, any_channels=True)
    last = Choice(None, ("alpha", "data"), help="What the last of two or four channels is.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        images = (image, *operands)
        channels = sum(one.channels for one in images)
        if channels > MAX_CHANNELS:
            counts = " + ".join(str(one.channels) for one in images)
            raise ImageError(
                f"merge would give {counts} channels, but an image has at most {MAX_CHANNELS}; "
                "take some out with `gray` or `channel`"
            )
        for other in operands:
            if other.type != image.type:
                raise ImageError(
                    f"merge needs images of one type, but got {image.type} and {other.type}; "
                    "convert one with `depth`"
                )
        if self.last == "alpha" and channels == 3:
            raise ImageError("merge --last alpha needs two or four channels in all, not 3")
        alpha = self.last == "alpha" if self.last else channels == 4
        return image._replace(
            channels=channels,
            alpha=alpha,
            maximum=image.maximum
            if all(one.maximum == image.maximum for one in operands)
            else None,
            colour=image.colour if not image.alpha and channels - alpha == image.channels else None,
        )

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction(
            "tone/merge.cl", defines={"IMAGES": 1 + len(operands)}, all_channels=True
        )
