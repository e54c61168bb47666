"""Near twins: different parts that share nearly all of their surface, as a part does with a revision of itself."""

import numpy as np
import scipy

from sketchretrieval.geometry import turning
from sketchretrieval.geometry.gaps import Move, excesses
from sketchretrieval.geometry.surface import FACING, Samples, Surface, placed
from sketchretrieval.parts import Mesh

SPREAD = 0.03  # Twins differ by less than this share in each radius of gyration,
VOLUME = 0.05  # and by less than this in volume;
SHARED = (0.9, 0.75)  # and these shares of each one's surface and of its walls
NEAR = 1 / 400  # lie within this share of the diagonal from the other's.
_POINTS = 200
_TRIED = 6


def are_twins(a: Surface, b: Surface) -> bool:
    """Whether, laid over each other about their centres, two surfaces nearly all agree."""
    ours, theirs = _scattered(a), _scattered(b)
    far = a.mesh.vertices[[np.linalg.norm(a.mesh.vertices, axis=1).argmax()]]
    turns, vertices = np.r_[turning.plain(a, b), turning.swept(a, b, far)], scipy.spatial.KDTree(b.mesh.vertices)
    some = a.mesh.vertices[scipy.spatial.KDTree(a.mesh.vertices).query(ours.points[_POINTS::4])[1]]
    turns = turns[np.argsort(np.sqrt(vertices.query(some @ turns.transpose(0, 2, 1))[0]).mean(axis=1), kind="stable")]
    for _ in range(_TRIED):
        move = Move(turns[0], np.zeros(3))
        if _covers(b, move.apply(ours)) and _covers(a, move.inverse().apply(theirs)):
            return True
        if not len(turns := turning.apart(turns, turns[0], NEAR)):
            break
    return False


def mirrored(surface: Surface) -> Surface:
    """The mirror image of a surface."""
    mesh = Mesh(-surface.mesh.vertices, surface.mesh.faces[:, ::-1])
    patches = placed([(surface.patches, np.diag([-1.0, -1, -1, 1]))])
    return Surface(mesh, patches, -surface.centre, surface.precision, surface.is_solid)


def squared_size(surface: Surface) -> tuple[float, ...]:
    """The sides of the box that lies square to the largest face, and to the largest that stands on that."""
    normals = turning.main_normals(surface)
    across = normals[abs(normals @ normals[0]) < 1e-3]
    axes = [normals[0], across[0], np.cross(normals[0], across[0])] if len(across) else surface.moments.axes
    return tuple(np.ptp(surface.mesh.vertices @ np.transpose(axes), axis=0).tolist())


def _scattered(surface: Surface) -> Samples:
    """Points spread evenly by area, and then as many on the walls alone: two sheets of one size agree on the rest."""
    walls = abs(surface.normals @ turning.main_normals(surface)[0]) < FACING
    sums = [areas.cumsum() for areas in (surface.areas, surface.areas * (walls | ~walls.any()))]
    chosen = np.concatenate([np.searchsorted(one, (np.arange(_POINTS) + 0.5) * one[-1] / _POINTS) for one in sums])
    shares = np.random.default_rng(0).dirichlet((1, 1, 1), len(chosen))
    return Samples(
        np.einsum("ni,nij->nj", shares, surface.corners[chosen]), surface.bulges[chosen], surface.normals[chosen]
    )


def _covers(surface: Surface, samples: Samples) -> bool:
    near = NEAR * surface.diagonal
    return bool(((excesses(samples, surface, near) <= near).reshape(2, -1).mean(axis=1) >= SHARED).all())
