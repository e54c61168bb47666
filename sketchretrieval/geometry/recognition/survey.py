"""What every step of the recogniser asks about a solid, and which patches the steps have explained so far."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from sketchretrieval.geometry.feature import Feature, FeatureKind, Outline
from sketchretrieval.geometry.patterns import pattern_of
from sketchretrieval.geometry.recognition import blends
from sketchretrieval.geometry.solid import NEAR, TILT, Border, Solid, across, cross, frame, unit


class Survey:
    """A solid whose patches, named by their numbers, are taken one feature at a time."""

    def __init__(self, solid: Solid) -> None:
        self.solid, self.patches = solid, solid.patches
        self.free = {number for number, borders in enumerate(solid.around) if borders}
        self.rounds = blends.rounds(solid)
        self.chamfers = blends.chamfers(solid)
        # The rounds and the chamfers that may lie in the inside corners of another feature, with their supports.
        self.fillers = {number: supports for number, (_, supports) in self.rounds.items()}
        for number, (_, supports) in self.chamfers.items():
            if any(border.bend < 0 and border.right in supports for border in solid.around[number]):
                self.fillers[number] = supports
        self._twins: dict[int, list[int]] = {}
        self._axes = np.array([patch.axis for patch in solid.patches])
        self._origins = np.array([patch.origin for patch in solid.patches])

    def take(
        self,
        kind: FeatureKind,
        name: str,
        patches: Iterable[int],
        dimensions: dict[str, float],
        place: np.ndarray,
        basis: np.ndarray,
        through: bool = False,
        profile: tuple[Outline, ...] = (),
        section: Outline | None = None,
    ) -> Feature:
        """One feature, whose patches are no longer free. The rows of `basis` are the axes of its frame."""
        patches = set(patches)
        self.free -= patches
        faces = tuple(sorted(face for number in patches for face in self.patches[number].faces))
        matrix = np.eye(4)
        matrix[:3] = np.c_[basis.T, place]
        sizes = {key: round(float(value), 6) for key, value in dimensions.items()}
        return Feature(kind, name, faces, sizes, matrix[None], pattern_of(place[None]), through, profile, section)

    def of(self, *surfaces: str) -> list[int]:
        """The free patches on such surfaces."""
        return [number for number in sorted(self.free) if self.patches[number].surface in surfaces]

    def twins(self, number: int) -> list[int]:
        """All the patches on the surface of this one, and it among them."""
        if number not in self._twins:
            patch = self.patches[number]
            shifts = self._origins - patch.origin
            apart = (
                np.abs(shifts @ patch.axis) if patch.surface == "plane" else np.abs(across(shifts, patch.axis)).max(1)
            )
            near = np.flatnonzero((apart < 10 * NEAR) & (np.abs(self._axes @ patch.axis) > 1 - TILT)).tolist()
            self._twins[number] = [n for n in near if n == number or patch.same_surface(self.patches[n])]
        return self._twins[number]

    def is_concave(self, border: Border) -> bool:
        """Whether a border is an inside corner, or the tangent edge of a hollow curve."""
        curved = [self.patches[side] for side in (border.left, border.right) if self.patches[side].surface != "plane"]
        return border.bend < 0 if border.bend else bool(curved) and all(patch.hollow for patch in curved)

    def inside_corners(self, number: int) -> set[int]:
        """The patches that meet this one in an inside corner, sharp or filleted."""
        found = set()
        for border in self.solid.around[number]:
            supports = self.fillers.get(border.right, ())
            if number in supports and (border.bend < 0 or (not border.bend and self.patches[border.right].hollow)):
                found |= set(supports) - {number}
            elif self.is_concave(border):
                found.add(border.right)
        return found

    def beyond(self, border: Border) -> set[int]:
        """The patch across a border or, if that only blends this edge, those on its far side."""
        _, supports = self.rounds.get(border.right) or self.chamfers.get(border.right) or (0, ())
        return set(supports) - {border.left} if border.left in supports and len(supports) > 1 else {border.right}

    def blended(self, patches: Iterable[int]) -> set[int]:
        """`patches`, with the rounds and chamfers along their edges."""
        edges = [border for number in patches for border in self.solid.around[number]]
        return {b.left for b in edges} | {b.right for b in edges if self.beyond(b) != {b.right}}

    def points(self, patches: Iterable[int]) -> np.ndarray:
        return np.concatenate([self.solid.points[number] for number in patches])

    def reach(self, patches: Iterable[int], direction: np.ndarray) -> tuple[float, float]:
        """The least and the greatest height of some patches in a direction."""
        heights = self.points(patches) @ direction
        return float(heights.min()), float(heights.max())

    def outwards(self, axis: np.ndarray, patches: Iterable[int]) -> np.ndarray:
        """Of the two ways along what goes right through, the one towards the nearer outside of the solid."""
        axis = axis * np.sign(axis[np.abs(axis).round(6).argmax()])
        (low, high), heights = self.reach(patches, axis), self.cloud @ axis
        return -axis if low - heights.min() < (heights.max() - high) / 2 - NEAR else axis

    @cached_property
    def cloud(self) -> np.ndarray:
        """Points along all the borders, the straight ones too."""
        shares = np.linspace(0, 1, 7)[:, None]
        runs = [border.points for border in self.solid.borders]
        return np.concatenate([run if len(run) > 2 else run[0] + shares * (run[1] - run[0]) for run in runs])

    @cached_property
    def stock(self) -> np.ndarray:
        """The box round the solid, square to its main planes, as six rows of an inward normal and its least height."""
        flat = [number for number, patch in enumerate(self.patches) if patch.surface in ("plane", "cylinder")]
        basis = np.eye(3)
        if flat:
            normals = self._axes[flat]
            rims = [sum(border.length for border in self.solid.around[number]) for number in flat]
            votes = (np.abs(normals @ normals.T) > 1 - TILT) @ np.array(rims)
            basis = frame(z := normals[votes.argmax()])
            if (votes := votes * (np.abs(normals @ z) < TILT)).any():
                basis = np.array([x := unit(across(normals[votes.argmax()], z)), cross(z, x), z])
        inwards = np.concatenate([basis, -basis])
        return np.c_[inwards, (self.cloud @ inwards.T).min(axis=0)]
