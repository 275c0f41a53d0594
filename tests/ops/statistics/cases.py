from tests.support.cases import Case

CASES = {
    "stats": [Case(dtype="uint8", channels=3), Case(dtype="float32", channels=1)],
    "minmax": [Case(dtype="uint8", channels=3, locations=4)],
    "histogram": [
        Case(dtype="uint8", channels=3),
        Case(dtype="uint16", channels=1, bins=100, offset=7),
        Case(dtype="float32", channels=2, offset=-500, range=1200),
    ],
    "integral": [Case(dtype="uint8", channels=3), Case(dtype="int16", channels=1)],
    "hash": [Case(dtype="uint8", channels=1)],
    "compare": [Case(dtype="uint8", channels=4, tolerance=100)],
}
