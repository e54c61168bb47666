"""Which of many boxes hold each of many points."""

import numpy as np
import scipy

_FAN = 4


class BoxTree:
    """A hierarchy over the boxes from `low` to `high`, both (n, 3), which is walked for all points at once."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        # Boxes are neighbours if both their corners are, so that long ones do not swell the groups of small ones.
        self._order = scipy.spatial.KDTree(np.c_[low, high], leafsize=_FAN).indices
        limits = np.c_[low, -high][self._order].T.astype(np.float32)
        self._levels: list[np.ndarray] = []
        while not self._levels or limits.shape[1] > 1:
            limits = np.pad(limits, ((0, 0), (0, -limits.shape[1] % _FAN)), constant_values=np.inf).reshape(6, -1, _FAN)
            self._levels.insert(0, limits)
            limits = limits.min(axis=2)

    def near(self, points: np.ndarray, margin: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The indices of each point and box that lie within `margin` of each other, in the order of the points."""
        bounds = (np.r_[points.T, -points.T] + margin).astype(np.float32)[..., None]
        which, nodes = np.arange(len(points)), np.zeros(len(points), np.intp)
        for limits in self._levels:
            inside = (limits.take(nodes, axis=1) <= bounds.take(which, axis=1)).all(axis=0)
            pairs, children = np.nonzero(inside)
            which, nodes = which[pairs], nodes[pairs] * _FAN + children
        return which, self._order[nodes]
