import numpy as np

from tests.support.cases import Case

CASES = {
    "depth": [Case(to="u8", scale="1/4", dtype="uint16", make=lambda rng, image: [image >> 7])],
    "gamma": [Case(dtype="float32", channels=1)],
    "lut": [
        Case(entries=np.arange(256) * 7 % 256, dtype="uint8", channels=3),
        Case(entries="10,20,30.5,40", dtype="int32", channels=1),
    ],
}
