"""Small meshes and sketches for the library's tests."""

import numpy as np
import trimesh

from sketchretrieval import Sketch
from sketchretrieval.parts import Facts, Mesh

OUTLINES = {
    "ell": [(0, 0), (40, 0), (40, 8), (8, 8), (8, 30), (0, 30)],
    "tee": [(16, 0), (24, 0), (24, 24), (40, 24), (40, 32), (0, 32), (0, 24), (16, 24)],
    "wedge": [(0, 0), (50, 0), (20, 25)],
    "arrow": [(0, 10), (30, 10), (30, 0), (50, 15), (30, 30), (30, 20), (0, 20)],
}
KERNELS = {"ell": (4, 4), "tee": (20, 28), "wedge": (20, 5), "arrow": (35, 15)}


def prism(outline, height, centre=(0, 0)):
    """An extrusion of an outline all of which can be seen from `centre`."""
    count = len(outline)
    flat = np.array([*outline, centre], float)
    triangles = [(count, i, (i + 1) % count) for i in range(count)]
    return trimesh.creation.extrude_triangulation(flat, np.array(triangles), height)


def part(name, scale=1.0, height=6.0):
    return prism(OUTLINES[name], height, KERNELS[name]).apply_scale(scale)


def star(number):
    """A different shape for each number."""
    random = np.random.default_rng(number)
    angles = np.linspace(0, 2 * np.pi, 5 + number % 7, endpoint=False)
    radii = random.uniform(8, 30, len(angles))
    return prism(np.c_[radii * np.cos(angles), radii * np.sin(angles)], random.uniform(3, 20))


def washer(outer, inner, height, sections=48):
    return trimesh.creation.annulus(inner / 2, outer / 2, height, sections=sections)


def save(mesh, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    mesh.export(path, file_type=path.suffix[1:].lower())
    return path


def drawing(name):
    return Sketch([[*OUTLINES[name], OUTLINES[name][0]]])


def reading(mesh, kind="mesh"):
    facts = Facts(object="Mesh", label="", kind=kind, size=tuple(mesh.extents), volume=abs(mesh.volume))
    return facts, Mesh(np.array(mesh.vertices), np.array(mesh.faces))


def first(library, name, **options):
    return library.search(drawing(name), 1, **{"method": "orientation", **options})[0].part


def contents(library):
    """Everything that an index says, apart from the numbers that it gave to shapes."""
    return [
        (p.file, p.object, p.label, p.size, p.volume, p.digest, p.also, library.arrays(p)("views").tobytes())
        for p in library.parts
    ], library.skipped
