"""How far points are from a surface, and the small move that lays them on it."""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry.surface import FACING, REACH, Samples, Surface, above

SIGHT = 0.01  # Of the diagonal: how far a point looks for the surface while it is being laid on it.
FACET = 0.75  # The least cosine between a facet and its patch. A chamfer is no facet.


class Move(NamedTuple):
    """A rotation (3, 3), and then a shift."""

    turn: np.ndarray
    shift: np.ndarray

    def apply(self, samples: Samples) -> Samples:
        """`samples` after the move."""
        return Samples(samples.points @ self.turn.T + self.shift, samples.slack, samples.normals @ self.turn.T)

    def inverse(self) -> "Move":
        """The move back."""
        return Move(self.turn.T, -self.shift @ self.turn)


class _Pairs(NamedTuple):
    """Points, each with a triangle near it."""

    point: np.ndarray
    is_exact: np.ndarray  # Whether the triangle has a patch.
    sag: np.ndarray
    height: np.ndarray  # Signed, above the triangle's patch or else its plane.
    normal: np.ndarray
    beside: np.ndarray  # How far the point is from lying over the triangle.
    allowed: np.ndarray  # The height that the true surface may have there.
    excess: np.ndarray


def excesses(samples: Samples, surface: Surface, margin: float) -> np.ndarray:
    """How much further each sample is from `surface` than its slack and the facets explain; infinite past `margin`."""
    pairs = _pairs(samples.points, surface, samples.slack + margin)
    # The wall of a pocket is no facet of the face around it, however shallow it is.
    cosines = abs(np.einsum("ij,ij->i", pairs.normal, samples.normals[pairs.point]))
    is_facet = (
        (samples.slack[pairs.point] > 0) & (surface.versus == "mesh") & pairs.is_exact
    )  # A mesh's vertices have no slack.
    facing = (cosines > np.where(is_facet, FACET, FACING / 2)) | ~samples.normals.any(axis=1)[pairs.point]
    found = np.full(len(samples.points), np.inf)
    np.minimum.at(found, pairs.point[facing], (pairs.excess - pairs.sag * is_facet)[facing])
    return found - samples.slack


def refined(move: Move, probes: Samples, surface: Surface, precision: float) -> Move:
    """`move`, corrected to lay `probes` on `surface`: Gauss-Newton steps that trust stray points less and less."""
    sight = scale = SIGHT * surface.diagonal
    for _ in range(5):
        points, slack, normals = move.apply(probes)
        pairs = _pairs(points, surface, sight)
        cosines = abs(np.einsum("ij,ij->i", pairs.normal, normals[pairs.point]))
        cost = abs(pairs.height) + np.maximum(pairs.beside, 0) + scale * (1 - cosines)
        order = np.lexsort((cost, pairs.point))
        order = order[cosines[order] > FACING]
        best = order[np.diff(pairs.point[order], prepend=-1) > 0]
        point, height, normal = pairs.point[best], pairs.height[best], pairs.normal[best]
        allowed = pairs.allowed[best] + slack[point] + precision / 4
        if (abs(height) <= allowed).all():
            break
        rows, step = np.c_[np.cross(points[point], normal) / surface.diagonal, normal], np.zeros(6)
        for trust in (scale, scale / 8, scale / 64):
            weights = (allowed**2 + trust**2 + (height + rows @ step) ** 2) ** -0.5
            step = np.linalg.lstsq(rows * weights[:, None], -height * weights, rcond=1e-5)[0]
        turn = scipy.spatial.transform.Rotation.from_rotvec(step[:3] / surface.diagonal).as_matrix()
        move = Move(turn @ move.turn, turn @ move.shift + step[3:])
        if abs(step).max() < max(precision / 10, abs(height).max() / 100):
            break
        scale = min(scale, 4 * abs(step).max())
        sight = min(sight, 10 * abs(step).max() + REACH * surface.diagonal / 2)
    return move


def _pairs(points: np.ndarray, surface: Surface, margin: np.ndarray | float) -> _Pairs:
    point, triangle = surface.tree.near(points, margin)
    planes = surface.planes.take(triangle, axis=0)
    inside = np.einsum("pij,pj->ip", planes, np.c_[points, np.ones(len(points))].take(point, axis=0))
    rows, faceted = surface.patches.rows[triangle], surface.versus != "equal mesh"
    bulges, rims = surface.bulges[triangle] * faceted, surface.rims[triangle] * faceted
    # A patch goes on past its triangles, to its curved edges. Of a sheet only the facets tell where those are.
    reach = np.maximum(rims, (rows >= 0) * surface.is_solid * REACH * surface.diagonal)
    beside = -inside[:3].min(axis=0)
    close = np.maximum(beside, abs(inside[3])) <= reach + np.broadcast_to(margin, len(points))[point]
    point, triangle, rows, reach, beside, inside = (
        x[..., close] for x in (point, triangle, rows, reach, beside, inside)
    )
    # A mesh's vertices lie on the true surface, which can leave it only between them.
    shares = np.clip(inside[:3] / surface.heights[triangle].T, 0, 1)
    between = np.clip(3 - 3 * ((shares / shares.sum(axis=0)) ** 2).sum(axis=0), 0, 1)
    allowed = bulges[close] * between
    height, normal, exact = inside[3], surface.normals[triangle], rows >= 0
    height[exact], normal[exact] = above(surface.patches.table[rows[exact]], points[point[exact]])
    allowed[exact] = surface.flaws[triangle[exact]]
    excess = np.maximum(abs(height) - allowed, beside - reach * np.where(exact, 1, between))
    return _Pairs(point, exact, surface.sags[triangle], height, normal, beside, allowed, excess)
