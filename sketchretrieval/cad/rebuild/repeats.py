"""Equal steps that stand evenly round or along one of the Body's axes, as one step and a pattern."""

import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from sketchretrieval.cad.rebuild.steps import Holes, Ring, Row, Sketched, Turn

_SAME = 1e-5  # Millimetres.
_ROW = 4  # Fewer are simpler in one sketch.


def patterned(steps: list[Sketched]) -> list[Sketched]:
    """`steps`, each of one profile, without those that a `repeat` of another now makes."""
    alike = defaultdict(list)
    for step in steps:
        sides = sorted((round(math.dist(side.start, side.end), 4), round(side.radius, 4)) for side in step.loops[0])
        alike[settings(step), *sides].append(step)
    copies = {copy for group in alike.values() if len(group) > 2 for copy in _ring(group) or _row(group)}
    return [step for step in steps if step not in copies]


def settings(step: Sketched) -> tuple:
    """All but where a step is and what its sketch holds."""
    through = getattr(step, "through", False)
    sizes = [np.sign(step.span) if through else step.span]
    if isinstance(step, Holes):
        sizes += [step.diameter, step.head_diameter, step.head_depth, step.head_angle, step.tip_angle]
    return type(step), step.adds, through, *np.round(sizes, 5).tolist()


def marks(step: Sketched) -> np.ndarray:
    """Points, (n, 3), that fix a step of a known shape in the Body."""
    if isinstance(step, Turn):
        return np.array([step.placed(side.start * (0, 1)) for loop in step.loops for side in loop])
    points = [
        side.start if len(loop) > 1 or side.centre is None else side.centre for loop in step.loops for side in loop
    ]
    return np.array([step.placed(point, height) for point in points for height in (0, step.span)])


def _ring(group: list[Sketched]) -> list[Sketched]:
    flat = np.ptp([step.frame for step in group], axis=0).max() < _SAME
    for axis in (2, 1, 0):
        for count in range(len(group), 2, -1):
            if len(group) % count == 0 and not (flat and count == 4):  # Those are the corners of a square.
                turn = Rotation.from_rotvec(np.eye(3)[axis] * math.tau / count)
                if copies := _follow(group, turn.apply, Ring(count, axis)):
                    return copies
    return []


def _row(group: list[Sketched]) -> list[Sketched]:
    centres = np.array([marks(step).mean(axis=0) for step in group])
    for axis in np.argsort(-np.ptp(centres, axis=0)).tolist():
        places = np.sort(centres[:, axis])
        count, length = 1 + int((np.diff(places) > _SAME).sum()), float(np.ptp(places))
        if count >= _ROW:
            ordered = [group[index] for index in np.argsort(centres[:, axis], kind="stable")]
            if copies := _follow(ordered, (np.eye(3)[axis] * length / (count - 1)).__add__, Row(count, axis, length)):
                return copies
    return []


def _follow(group: list[Sketched], move: Callable[[np.ndarray], np.ndarray], repeat: Row | Ring) -> list[Sketched]:
    """The copies, if all of `group` falls into chains of them; the first of each chain then gets `repeat`."""
    left, firsts = {step: KDTree(marks(step)) for step in group}, []
    while left:
        firsts.append(next(iter(left)))
        points = left.pop(firsts[-1]).data
        for _ in range(repeat.copies - 1):
            points = move(np.array(points))
            if (
                copy := next((step for step, tree in left.items() if tree.query(points)[0].max() < _SAME), None)
            ) is None:
                return []
            del left[copy]
    for first in firsts:
        first.repeat = repeat
    return [step for step in group if step not in firsts]
