from tests.support.cases import Case

CASES = {
    "accumulate": [
        Case(frames=3, dtype="uint16", channels=3, method="squared", shift=4),
        Case(frames=3, dtype="uint8", channels=1, method="weighted", weight=0.3),
    ],
    "slice": [Case(frames=3, frame="1:", dtype="uint8", channels=3)],
    "project": [
        Case(frames=3, dtype="float32", channels=1),
        Case(frames=3, dtype="uint8", channels=2, method="max"),
        Case(frames=4, dtype="float32", channels=1, method="median"),
        Case(frames=3, dtype="uint8", channels=1, method="stddev"),
    ],
}
