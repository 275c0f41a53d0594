from clvision.ops.arithmetic._bitwise import Bitwise


class Or(Bitwise):
    """Set the bits that a second image or a constant has.

    Both have one integer type, and a constant may be hexadecimal, such as 0xF0. Of two masks,
    this gives their union.
    """

    example = "or --value 128,0,0 scene.png out.png"
