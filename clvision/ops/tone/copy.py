from clvision.core.op import Alpha, Node, Op


class Copy(Op):
    """Copy the image, to change its file format.

    No step is applied, but the run's options are: the picture is turned upright unless
    `--no-orient`, and a lossy format compresses it anew, unless it goes from JPEG to JPEG
    unchanged. What the new format cannot hold is converted or dropped, with a notice.
    """

    example = "copy scene.png out.jpg"
    takes_volumes = True
    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node:
        return image
