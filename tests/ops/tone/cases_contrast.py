from tests.support.cases import Case

CASES = {
    "equalize": [Case(dtype="uint8", channels=3)],
    "normalize": [Case(dtype="uint8", channels=1), Case(dtype="float32", channels=1, to="u8")],
    "clahe": [Case(dtype="uint8", channels=3, grid=(3, 2))],
}
