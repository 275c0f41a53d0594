from clvision.core.op import Alpha, Node, Op


class Copy(Op):
    """Copy the image, to change its file format.

    The pixels and the metadata stay as they are, as far as the new format holds them.
    """

    example = "copy scene.png out.jpg"
    takes_volumes = True
    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node:
        return image
