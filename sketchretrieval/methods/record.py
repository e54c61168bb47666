"""The table of descriptors, and the record that they make of one shape."""

import numpy as np

from sketchretrieval.describe.descriptor import Record, Subject
from sketchretrieval.describe.measures import MEASURES
from sketchretrieval.describe.views import CODES, PREVIEW, VIEWS
from sketchretrieval.methods.detail.stored import DETAILS
from sketchretrieval.methods.fitting import MATES
from sketchretrieval.methods.liu.descriptor import KEY_VIEWS
from sketchretrieval.methods.zhang.descriptor import SKELETONS
from sketchretrieval.parts import Mesh

DESCRIPTORS = (PREVIEW, VIEWS, CODES, MEASURES, DETAILS, MATES, KEY_VIEWS, SKELETONS)  # Each after those that it needs.
MAKERS = {name: descriptor for descriptor in DESCRIPTORS for name in descriptor.arrays}
KEYS = {name: descriptor.key(name) for name, descriptor in MAKERS.items()}  # Under which the arrays are stored.
INDEXED = tuple(name for name, descriptor in MAKERS.items() if descriptor.source != "demand")
TABLES = ("views", "details")  # The arrays that `Index.nearest` searches.


class _Growing(dict[str, np.ndarray]):
    """A record that makes an array's descriptor when the array is first asked for."""

    subject: Subject

    def __missing__(self, name: str) -> np.ndarray:
        self.update(MAKERS[name].of(self.subject))
        return self[name]


def describe(mesh: Mesh, up: int = 2, known: Record | None = None) -> dict[str, np.ndarray]:
    """The arrays that indexing stores, and any other on being asked. Those that are `known` are not made again."""
    record = _Growing(known or {})
    record.subject = Subject(record.__getitem__, mesh, up)
    for name in INDEXED:
        record[name]
    return record
