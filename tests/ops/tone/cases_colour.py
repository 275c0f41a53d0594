from tests.support.cases import Case

_RGB = {"dtype": "uint8", "channels": 3}

CASES = {
    "color": [
        Case(to="yuv", range="limited", **_RGB),
        Case(to="hsv", **_RGB),
        Case(from_="hsv", **_RGB),
        Case(to="lab", dtype="float32", channels=3),
        Case(from_="lab", **_RGB),
        Case(to="rgba", dtype="uint16", channels=1),
    ],
    "channel": [Case(pick="bgr", **_RGB)],
    "merge": [Case(make=lambda rng, a: (a, a[::-1], a[:, ::-1]), dtype="uint8", channels=1)],
}
