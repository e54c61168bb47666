"""A feature of a solid, as a plain value."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sketchretrieval.geometry.patterns import Pattern

FeatureKind = Literal["hole", "cutout", "pocket", "slot", "step", "groove", "boss", "chamfer", "round"]
# A closed chain of runs, each (n, 2): two points make a line, three an arc, and more a spline through them.
Outline = list[np.ndarray]


@dataclass(frozen=True, eq=False)
class Feature:
    """One feature, or several equal ones. Lengths are in millimetres and angles in degrees.

    Its `profile` lies in the XY plane of each of its `frames`, on the surface from which it is cut or raised, and Z
    points out of that surface. A cut goes `depth` down from there, and a boss `height` up. A hole has no profile, but
    `diameter` and `depth` (to its shoulder), and where it has them `counterbore_diameter`, `counterbore_depth`,
    `countersink_diameter`, `countersink_angle` and `tip_angle`. A chamfer has `size`, and a round `radius`.
    """

    kind: FeatureKind
    name: str  # As on a drawing, such as "Ø3.4 through".
    faces: tuple[int, ...]  # Indices from 0 into the Faces of the part's shape.
    dimensions: dict[str, float]
    frames: np.ndarray  # (n, 4, 4): one for each member, in the order of `pattern`. They need not share a plane.
    pattern: Pattern
    through: bool = False
    profile: tuple[Outline, ...] = ()  # The outer one first.
    # In place of a profile: of a channel that runs `length` along Y, or of a groove round a shaft or in a bore, whose
    # axis runs along X. It lies in the XZ plane of the frames.
    section: Outline | None = None

    @property
    def place(self) -> np.ndarray:
        """The middle of the first member's mouth, or of its foot."""
        return self.frames[0, :3, 3]

    @property
    def direction(self) -> np.ndarray:
        """Out of the material at `place`."""
        return self.frames[0, :3, 2]
