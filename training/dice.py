"""Random choices that can be replayed a little wrong, as someone drawing from memory would make them."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice:
    """Dice with one `seed` make the same design. `slip` disturbs its sizes and counts, and forgets its details."""

    def __init__(self, seed: int, slip: float = 0.0, take: int = 0) -> None:
        self._design = np.random.default_rng(seed)
        self._error = np.random.default_rng([seed, take])
        self.slip = slip

    def between(self, low: float, high: float) -> float:
        """A position or an angle."""
        return float(self._design.uniform(low, high) + self._error.normal() * self.slip * 0.3 * (high - low))

    def size(self, low: float, high: float) -> float:
        return float(np.exp(self._design.uniform(np.log(low), np.log(high)) + self._error.normal() * self.slip))

    def girth(self, low: float, high: float) -> float:
        """The radius of a limb, which people often draw fatter than it is, or as a single line."""
        radius, style = self.size(low, high), self._error.random()
        if self.slip and radius < 0.075 and style < 0.4:
            return 0.002
        return radius * (1 + 3 * self.slip * style)

    def repeats(self, low: int, high: int) -> int:
        """The count of a pattern. Nobody counts past six."""
        count, error = self.whole(low, high), self._error.normal(-0.1, 0.2)
        return max(6, round(count * np.exp(error))) if self.slip and count > 6 else count

    def whole(self, low: int, high: int) -> int:
        return int(self._design.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self._design.random() < probability)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.whole(0, len(options) - 1)]

    def recalled(self) -> bool:
        """Whether a minor feature is drawn. No other choice may depend on this."""
        return bool(self._error.random() >= min(0.4, 2 * self.slip))
