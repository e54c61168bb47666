"""The main sizes of a rebuilt part, and how each point of it moves when they change.

A *quantity* is an array: a length as it is now, and then how much it grows for each millimetre of each stretch.
"""

from bisect import bisect
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchretrieval.geometry.solid import NEAR


class Stretch(NamedTuple):
    """An overall size. `cuts` part one of the Body's axes into zones, each of which moves at one of `rates`."""

    name: str
    value: float
    axis: int
    cuts: tuple[float, ...]
    rates: tuple[float, ...]
    radial: bool = False  # The zones are rings round the axis.

    def rate(self, place: float) -> float:
        return self.rates[bisect(self.cuts, place)]


@dataclass(frozen=True)
class Sizes:
    stretches: tuple[Stretch, ...] = ()

    def fixed(self, length: float) -> np.ndarray:
        """The quantity that never changes."""
        return np.r_[length, np.zeros(len(self.stretches))]

    def point(self, point: np.ndarray) -> np.ndarray:
        """Three quantities."""
        found = np.c_[point, np.zeros((3, len(self.stretches)))]
        for column, stretch in enumerate(self.stretches, 1):
            if not stretch.radial:
                found[stretch.axis, column] = stretch.rate(point[stretch.axis])
        return found

    def radius(self, radius: float, origin: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The quantity of a radius about the line through `origin`."""
        found = self.fixed(radius)
        for column, stretch in enumerate(self.stretches, 1):
            if stretch.radial and np.abs(np.delete([origin, direction], stretch.axis, axis=1)).max() < NEAR:
                found[column] = stretch.rate(radius)
        return found

    def formula(self, quantity: np.ndarray, holder: str) -> str | None:
        """An expression in the properties of the object named `holder`; None for a quantity that is fixed."""
        terms, rest = [], quantity[0]
        for stretch, rate in zip(self.stretches, quantity[1:].round(9), strict=True):
            if rate:
                factor = {1: "", 0.5: " / 2"}.get(abs(rate), f" * {abs(rate):.10g}")
                terms.append((rate < 0, f"{holder}.{stretch.name}{factor}"))
                rest -= rate * stretch.value
        if not terms:
            return None
        if rest := round(rest, 8):
            terms.append((rest < 0, f"{abs(rest):.12g} mm"))
        terms.sort(key=lambda term: term[0])
        return "".join(f" {'-' if minus else '+'} {text}" for minus, text in terms).removeprefix(" +").strip()
