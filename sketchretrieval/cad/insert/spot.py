"""Where a part is wanted. The window imports this before any geometry is needed."""

from collections.abc import Sequence
from typing import NamedTuple

from sketchretrieval.cad.aliases import Target


class Spot(NamedTuple):
    """On a face or edge, at a point, both, or (with neither) beside what exists."""

    target: Target | None = None
    at: Sequence[float] | None = None
    flip: bool = False  # End for end.
    turn: int = 0  # Steps about the axis.
