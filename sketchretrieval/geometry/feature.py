"""A feature of a solid, as a plain value."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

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
    What goes `through` has the depth of its first member.
    """

    kind: FeatureKind
    name: str  # As on a drawing, such as "Ø3.4 through".
    faces: tuple[int, ...]  # Indices from 0 into the Faces of the part's shape.
    dimensions: dict[str, float]
    frames: np.ndarray  # (n, 4, 4), in the order of `pattern`. Some may be mirrored, or in other planes.
    pattern: Pattern
    through: bool = False
    profile: tuple[Outline, ...] = ()  # The outer one first.
    # In place of a profile. A channel's lies in the YZ plane and runs `length` along X. That of a groove round a shaft
    # or in a bore lies in the XZ plane, and turns about an axis along X.
    section: Outline | None = None
    open_sides: tuple[tuple[int, int], ...] = ()  # Where a profile has no wall: 0 for X or 1 for Y, and -1 or 1.

    @property
    def place(self) -> np.ndarray:
        """The middle of the first member's mouth, or of its foot."""
        return self.frames[0, :3, 3]

    @property
    def direction(self) -> np.ndarray:
        """Out of the material at `place`."""
        return self.frames[0, :3, 2]


class Listed(NamedTuple):
    """A row of a part's list: a recognised feature, an operation of its history, or a feature that one made."""

    label: str
    kind: str  # Of the feature, or else of the operation.
    feature: Feature | None
    operation: str  # Its name in the part's file.
    triangles: np.ndarray  # (n, 3, 3): of the feature's faces.
    lines: np.ndarray  # (n, 2, 3): their edges, or the box round the operation.
