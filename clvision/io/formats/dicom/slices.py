"""Puts the planes of a DICOM series in order, and finds its axes."""

from __future__ import annotations

import itertools
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Scale
from clvision.core.lazy import np

# Positions are rounded decimals, often to a hundredth of a millimetre.
_ROUNDING, _TOLERANCE = 0.011, 0.01


class Slice(NamedTuple):
    name: str
    """For messages."""
    header: Any
    frame: int
    """Its number in its file."""
    decode: Callable[[int], Any]

    def get(self, keyword: str, group: str = "") -> Any:
        """An enhanced file keeps `keyword` in `group`, for each frame or for all."""
        own = self.header.get("PerFrameFunctionalGroupsSequence") or ()
        shared = self.header.get("SharedFunctionalGroupsSequence") or ()
        for groups in (*own[self.frame : self.frame + 1], *shared) if group else ():
            for item in groups.get(group) or ():
                if keyword in item:
                    return item.get(keyword)
        return self.header.get(keyword)

    @property
    def rescale(self) -> tuple[float, float]:
        group = "PixelValueTransformationSequence"
        slope = self.get("RescaleSlope", group) or self.header.get("DoseGridScaling") or 1
        return float(slope), float(self.get("RescaleIntercept", group) or 0)

    @property
    def spacing(self) -> tuple[float, ...]:
        """Between rows, and then between columns."""
        return tuple(map(float, self.get("PixelSpacing", "PixelMeasuresSequence") or ()))

    @property
    def position(self) -> Any:
        given = self.get("ImagePositionPatient", "PlanePositionSequence")
        count = int(self.header.get("NumberOfFrames") or 1)
        if count == 1 or "PerFrameFunctionalGroupsSequence" in self.header:
            return given
        # The header gives only the first frame's, from which a dose grid counts along the normal.
        if self.header.get("GridFrameOffsetVector") is None:
            return None if self.frame else given
        offsets = self.header["GridFrameOffsetVector"]
        if count != offsets.VM:
            raise ValueError(f"its dose grid has {count} frames, but offsets for {offsets.VM}")
        shift = (offsets[self.frame] - offsets[0]) * np.cross(*self.orientation)
        return tuple(np.array(given or (0, 0, 0), float) + shift)

    @property
    def time(self) -> int:
        """The number of its time, or 0 if it states none."""
        index = self.get("TemporalPositionIndex", "FrameContentSequence")
        return int(index or self.header.get("TemporalPositionIdentifier") or 0)

    @property
    def orientation(self) -> Any:
        given = self.get("ImageOrientationPatient", "PlaneOrientationSequence")
        return np.array(given or (1, 0, 0, 0, 1, 0), float).reshape(2, 3)


def arranged(slices: Sequence[Slice], notice: Callable[[str], None]) -> tuple[list[Slice], Stack]:
    """Raises ValueError if they are not one even volume."""
    first = slices[0]
    for other in slices[1:]:
        _check_alike(first, other)
    if len(slices) == 1 or not any(each.position for each in slices[1:]):
        axis = _stated_axis(first, len(slices))
        # In nuclear medicine, a negative spacing says that the frames run downwards
        # (DICOM PS3.3, C.8.4.15).
        is_nuclear = first.header.get("Modality") == "NM" and axis.name == "z"
        if is_nuclear and (first.header.get("SpacingBetweenSlices") or 0) < 0:
            slices = slices[::-1]
        return sorted(slices, key=lambda each: each.time), Stack.of("ome", axis)
    if lacking := next((each for each in slices if not each.position), None):
        raise ValueError(f"{lacking.name} does not say where it lies")

    normal = np.cross(*first.orientation)

    def height(each: Slice) -> float:
        return round(float(normal @ np.array(each.position, float)), 3)

    def turn(each: Slice) -> tuple[int, int, list[int], int]:
        # An enhanced file numbers its echoes, phases and the like by these.
        indices = np.ravel(each.get("DimensionIndexValues", "FrameContentSequence") or ()).tolist()
        return each.time, int(each.header.get("InstanceNumber") or 0), indices, each.frame

    places = [sorted(g, key=turn) for _, g in itertools.groupby(sorted(slices, key=height), height)]
    times = _repeats(places)
    if times > 1:
        notice(f"each place has {times} slices, which are taken as times, by their numbers")
    column = [place[0] for place in places]
    depth = StackAxis("z", len(places))
    if len(places) > 1:
        depth = depth._replace(scale=_even_scale(column, list(map(height, column))))
        drift = first.orientation @ np.subtract(
            column[-1].position, column[0].position, dtype=float
        )
        if np.abs(drift).max() > min(first.spacing or (1,)) / 2:
            notice("its slices are shifted against each other, as by a tilted gantry, and stay so")
    ordered = [place[time] for time in range(times) for place in places]
    return ordered, Stack("ome", (StackAxis("c"), depth, StackAxis("t", times)))


def _check_alike(first: Slice, other: Slice) -> None:
    def differs(*keywords: str) -> bool:
        return any(first.header.get(word) != other.header.get(word) for word in keywords)

    coding = "SamplesPerPixel", "BitsAllocated", "BitsStored", "PixelRepresentation"
    faults = {
        "size": differs("Rows", "Columns"),
        "pixel type": differs(*coding, "PhotometricInterpretation"),
        "pixel spacing": not np.allclose(first.spacing or 0, other.spacing or 0, rtol=1e-3),
        "orientation": not np.allclose(first.orientation, other.orientation, atol=1e-3),
    }
    for what, is_faulty in faults.items():
        if is_faulty:
            raise ValueError(f"its slices {first.name} and {other.name} differ in {what}")


def _stated_axis(first: Slice, count: int) -> StackAxis:
    if interval := first.header.get("FrameTime"):
        return StackAxis("t", count, Scale(float(interval), "ms"))
    stated = (
        first.get(w, "PixelMeasuresSequence") for w in ("SpacingBetweenSlices", "SliceThickness")
    )
    spacing = next(filter(None, stated), None)
    return StackAxis("z", count, Scale(abs(float(spacing)), "mm") if spacing else None)


def _repeats(places: Sequence[Sequence[Slice]]) -> int:
    """How often the volume was taken."""
    fullest = max(places, key=len)
    identities = {(each.header.get("SOPInstanceUID"), each.frame) for each in fullest}
    if any(len(place) != len(identities) for place in places):
        raise ValueError(
            f"its slices are uneven: {fullest[0].name} and {fullest[1].name} lie in the same place"
        )
    for place in places if len(fullest) > 1 else ():
        for one, other in zip(fullest, place, strict=True):
            if one.time != other.time:
                raise ValueError(
                    f"its places differ in their times: {one.name} is of time {one.time}, "
                    f"and {other.name} of time {other.time}"
                )
    return len(fullest)


def _even_scale(slices: Sequence[Slice], heights: Sequence[float]) -> Scale:
    gaps = [upper - lower for lower, upper in itertools.pairwise(heights)]
    usual = statistics.median_low(gaps)
    for number, gap in enumerate(gaps):
        if abs(gap - usual) > max(_ROUNDING, _TOLERANCE * usual):
            raise ValueError(
                f"its slices are uneven: {slices[number].name} and {slices[number + 1].name} are "
                f"{gap:g} mm apart, and others {usual:g} mm"
                + ("; a slice may be missing" if gap > usual else "")
            )
    return Scale(round(statistics.fmean(gaps), 6), "mm", heights[0])
