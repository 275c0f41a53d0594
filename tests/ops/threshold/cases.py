from tests.support.cases import Case

CASES = {
    "threshold": [
        Case(dtype="float32", channels=1, value=-100, upper=300),
        Case(dtype="uint8", channels=3, value=(10, 20, 30), upper=200),
        Case(dtype="uint8", channels=1, otsu=True),
        Case(dtype="uint8", channels=1, adaptive="mean", size=7, offset=3),
        Case(dtype="uint8", channels=1, adaptive="sauvola", size=(9, 6)),
        Case(dtype="uint16", channels=1, adaptive="sauvola", size=5, border="wrap"),
    ]
}
