"""What differs between two parts: their dimensions, and the features that only one of them has."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sketchretrieval.geometry.feature import Feature
from sketchretrieval.parts import Part

SAME = 0.005  # Millimetres.


class Differences(NamedTuple):
    """`dimensions` has Length, Width, Thickness and Volume where they differ, each with the two values."""

    dimensions: dict[str, tuple[float, float]]
    only_first: list[str]  # Names of features.
    only_second: list[str]


def differences(first: Part, second: Part, ones: Sequence[Feature], others: Sequence[Feature]) -> Differences:
    """Between two parts that have these features."""
    sides = zip(sorted(first.size, reverse=True), sorted(second.size, reverse=True), strict=True)
    named = zip(("Length", "Width", "Thickness"), sides, strict=True)
    dimensions = {name: (one, other) for name, (one, other) in named if abs(one - other) > SAME}
    if abs(first.volume - second.volume) > 1e-5 * first.volume:
        dimensions["Volume"] = first.volume, second.volume
    a, b = (Counter(feature.name for feature in features) for features in (ones, others))
    return Differences(dimensions, list((a - b).elements()), list((b - a).elements()))
