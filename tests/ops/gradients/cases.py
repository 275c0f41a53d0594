from tests.support.cases import Case

CASES = {
    "ridges": [Case(dtype="uint8", channels=1)],
    "sobel": [
        Case(dtype="uint8", channels=1),
        Case(size=5, border="wrap", dtype="uint16", channels=1),
    ],
    "scharr": [Case(axis="y", dtype="uint8", channels=3)],
    "derivative": [Case(dtype="float32", channels=2)],
    "laplacian": [Case(border_value=3, dtype="uint8", channels=1)],
    "magnitude": [Case(dtype="int32", channels=1)],
    "phase": [Case(dtype="int16", channels=1)],
    "canny": [
        Case(low=300, high=900, dtype="uint8", channels=3),
        Case(low=900, norm="l2", border="wrap", dtype="float32", channels=1),
    ],
}
