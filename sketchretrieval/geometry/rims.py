"""The closed edges of a mesh's flat faces: the mouths of holes, the feet of bosses, the ends of shafts.

They come from triangles, so that a solid and a mesh file are measured alike.
"""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Mesh

MOST = 2000  # The largest so many are kept.
_FLAT = 1 - 0.01**2 / 2  # The cosine between two triangles of one flat face.
_CORNERS = 8  # A loop with fewer is a polygon, even if they lie on a circle.


class Rims(NamedTuple):
    """One row a rim, the largest first."""

    centres: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3), out of the flat face.
    diameters: np.ndarray  # Of one that is not round, such as a slot, its width.
    round: np.ndarray
    inner: np.ndarray  # The flat face lies around it, not within it.
    sunk: np.ndarray  # Beyond it the surface falls, as into a hole; otherwise it rises, as up a boss.

    @property
    def holes(self) -> np.ndarray:
        return self.inner & self.sunk

    def where(self, chosen: np.ndarray) -> "Rims":
        return Rims(*(column[chosen] for column in self))

    def axes(self) -> np.ndarray:
        """For each, the first row that lies on the same axis."""
        if not len(self.centres):
            return np.zeros(0, int)
        ways = self.normals * np.sign(self.normals @ (0.31, 0.57, 0.76))[:, None]
        centres = self.centres - self.centres[0]
        lines = np.hstack([20 * ways, centres - _dot(centres, ways)[:, None] * ways])
        return (scipy.spatial.distance.cdist(lines, lines) < 0.05).argmax(axis=1)

    def narrowest(self) -> np.ndarray:
        """For each, the smallest round hole on its axis: the bore under a counterbore."""
        axes, least = self.axes(), np.full(len(self.centres), np.inf)
        bores = self.holes & self.round
        np.minimum.at(least, axes[bores], self.diameters[bores])
        return np.minimum(least[axes], self.diameters)


def rims_of(mesh: Mesh) -> Rims:
    """Vertices need not be shared."""
    areas = triangles.area_vectors(mesh)
    sizes = np.sqrt(_dot(areas, areas))
    points, faces, areas = mesh.vertices, _welded(mesh)[sizes > 0], areas[sizes > 0]
    normals = areas / sizes[sizes > 0, None]
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    own = np.arange(len(starts)) // 3
    other = _twins(np.minimum(starts, ends) * len(points) + np.maximum(starts, ends)) // 3
    flat = (_dot(normals[own], normals[other]) > _FLAT) & (own != other)
    region = _components(own[flat], other[flat], len(faces))
    edges = np.flatnonzero((np.bincount(region) >= _CORNERS - 2)[region[own]] & ~flat)
    edges = edges[(region[own[edges]] != region[other[edges]]) | (own[edges] == other[edges])]
    if not len(edges):
        return Rims(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), *np.zeros((3, 0), bool))
    keys = region[own[edges]] * len(points) + np.array([starts[edges], ends[edges]])
    nodes = np.unique(keys.ravel(), return_inverse=True)[1].reshape(2, -1)
    loop = _components(nodes[0], nodes[1], int(nodes.max()) + 1)[nodes[0]]
    order = np.argsort(loop, kind="stable")
    edges, loop = edges[order], loop[order]
    beyond = points[faces[other[edges]]].mean(axis=1)
    return _fitted(loop, points[starts[edges]], points[ends[edges]], normals[own[edges]], beyond)


def _fitted(loop: np.ndarray, starts: np.ndarray, ends: np.ndarray, faces: np.ndarray, beyond: np.ndarray) -> Rims:
    """One row an edge, sorted by `loop`, with the normal of its face and a point of the triangle on its other side."""
    counts = np.bincount(loop)
    first = np.cumsum(counts) - counts
    middles = np.add.reduceat(starts, first) / counts[:, None]
    spokes, sides = starts - middles[loop], ends - starts
    areas = np.add.reduceat(np.cross(spokes, sides), first)
    inner = _dot(areas, np.add.reduceat(faces, first)) < 0
    normals = areas * (np.where(inner, -1, 1) / np.sqrt(_dot(areas, areas)).clip(1e-30))[:, None]
    spread = np.add.reduceat(spokes[:, :, None] * spokes[:, None], first) + normals[:, :, None] * normals[:, None]
    pull = np.add.reduceat(spokes * _dot(spokes, spokes)[:, None], first) / 2
    shifts = np.linalg.solve(spread + 1e-9 * np.eye(3), pull[:, :, None])[:, :, 0]  # To the least-squares circle.
    spokes -= shifts[loop]
    reach, lengths = np.sqrt(_dot(spokes, spokes)), _dot(sides, sides).clip(1e-30)
    radii = np.maximum.reduceat(reach, first)
    round_ = (np.minimum.reduceat(reach, first) > 0.995 * radii) & (counts >= _CORNERS)
    round_ &= np.maximum.reduceat(lengths, first) < (0.8 * radii) ** 2
    nearest = spokes - (_dot(spokes, sides) / lengths).clip(-1, 0)[:, None] * sides
    radii = np.where(round_, radii, np.sqrt(np.minimum.reduceat(_dot(nearest, nearest), first)))
    sunk = np.add.reduceat(np.sign(_dot(beyond - starts, faces)), first) < 0
    rims = Rims(middles + shifts, normals, 2 * radii, round_, inner, sunk)
    kept = np.flatnonzero((round_ | inner) & (radii > 0))
    return rims.where(kept[np.argsort(-radii[kept].round(3), kind="stable")[:MOST]])


def _welded(mesh: Mesh) -> np.ndarray:
    """The faces, with one index for all the vertices that share a place."""
    keys = np.rint(mesh.vertices * 1e4).astype(np.int64) @ np.array([1, 2_654_435_761, 6_364_136_223_846_793_005])
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse][mesh.faces]


def _twins(keys: np.ndarray) -> np.ndarray:
    """For each key another place that holds it, or its own. Where two solids share an edge, each keeps its pair."""
    order = np.argsort(keys, kind="stable")
    ranked, twins = keys[order], np.arange(len(keys))
    second = np.flatnonzero((twins - np.searchsorted(ranked, ranked)) % 2)
    twins[order[second]], twins[order[second - 1]] = order[second - 1], order[second]
    return twins


def _components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    graph = scipy.sparse.coo_array(
        (np.ones(len(first)), (first.astype(np.int32), second.astype(np.int32))), shape=(count, count)
    )
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.int64)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
