import numpy as np
import pytest
import trimesh

from sketchretrieval.describe.descriptor import Subject
from sketchretrieval.methods.record import describe
from sketchretrieval.parts import Mesh


def blocks(*bounds):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=np.reshape(box, (2, 3))) for box in bounds])


class Records:
    """An `Index` of records in memory."""

    def __init__(self, records, settings):
        self.records, self.settings = dict(records), settings
        self.shapes = np.array(sorted(self.records), int)
        self._known = {}

    def array(self, shape, name, descriptor=None):
        record = self.records[shape]
        return self.once((shape, name), lambda: descriptor.of(Subject(record.__getitem__)) if descriptor else record)[
            name
        ]

    def once(self, key, make):
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]


@pytest.fixture(scope="session")
def meshes():
    shapes = {
        "ell": blocks((0, 0, 0, 10, 2, 1), (0, 2, 0, 2, 8, 1)),
        "tee": blocks((0, 0, 0, 10, 2, 1), (4, 2, 0, 6, 9, 1)),
        "cross": blocks((0, 4, 0, 10, 6, 1), (4, 0, 0, 6, 4, 1), (4, 6, 0, 6, 10, 1)),
        "washer": trimesh.creation.annulus(2.5, 5, 1, sections=48),
        "rod": trimesh.creation.cylinder(1, 12),
        "cone": trimesh.creation.cone(3, 7),
        "ball": trimesh.creation.icosphere(4),
        "steps": blocks((0, 0, 0, 9, 5, 2), (0, 0, 2, 6, 4, 4), (0, 0, 4, 2, 2, 9), (7, 5, 0, 8, 9, 1)),
    }
    return {name: Mesh(shape.vertices, shape.faces) for name, shape in shapes.items()}


@pytest.fixture(scope="session")
def records(meshes):
    return {name: describe(mesh) for name, mesh in meshes.items()}


@pytest.fixture(scope="session")
def index_of(records, tmp_path_factory):
    """Makes an index of the named shapes, or of all, with ids from 0."""
    return lambda *names, settings=None: Records(
        enumerate(records[name] for name in names or records), settings or tmp_path_factory.mktemp("settings")
    )
