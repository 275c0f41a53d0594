from clvision.ops.arithmetic._bitwise import Bitwise


class Xor(Bitwise):
    """Flip the bits that a second image or a constant has.

    Both have one integer type, and a constant may be hexadecimal, such as 0xF0. Of two masks,
    this gives where they differ.
    """

    example = "xor --value 0x80 scene.png out.png"
