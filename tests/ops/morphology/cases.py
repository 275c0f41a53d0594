from tests.support.cases import Case

CASES = {
    "dilate": [
        Case(),
        Case(size=(9, 8), border="wrap", dtype="uint8"),
        Case(radius=4, shape="disk", border_value=7, dtype="int16"),
    ],
    "erode": [Case(size=5, shape="cross", border="reflect101", dtype="uint16", channels=3)],
}
