"""Resolution in whole dots a metre, as PNG and BMP store it."""

INCH = 0.0254


def to_per_metre(dpi: float) -> int:
    return round(min(max(dpi / INCH, 1), 2**31 - 1))


def from_per_metre(across: int, down: int) -> tuple[float, float] | None:
    """In dots an inch: 200 where the file can only say 199.9996."""

    def dpi(per_metre: int) -> float:
        nearest = round(per_metre * INCH)
        return nearest if nearest and to_per_metre(nearest) == per_metre else per_metre * INCH

    return (dpi(across), dpi(down)) if across > 0 and down > 0 else None
