"""The descriptors of the default ranking: a shape's distinct views, their codes, and the mesh that shows it."""

import numpy as np

from sketchretrieval.describe import encoder, orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject, quantise
from sketchretrieval.describe.traits import traits
from sketchretrieval.render import preview
from sketchretrieval.render.views import CAMERAS, KINDS
from sketchretrieval.sketch.stack import stacked, taken

SCALE = 380  # Stored int8 steps in one unit of a view's vector.


def images(subject: Subject) -> np.ndarray:
    """The line images of the stored views."""
    lines = subject.array("lines")
    return taken((lines, row) for row in range(len(subject.array("kinds"))))


def _views(subject: Subject) -> Record:
    seen = subject.draw()
    return {
        "lines": stacked(seen.images),
        "cameras": CAMERAS[seen.views].astype(np.float32),
        "kinds": KINDS[seen.views].astype(np.uint8),
        "traits": traits(seen, subject.model.vertices, subject.up),
    }


def _codes(subject: Subject) -> Record:
    seen = subject.drawn
    grey = seen.canvases if seen else canvases(images(subject))
    maps = seen.maps if seen else orientation.turned_maps(orientation.fields(grey))
    return {"views": quantise(np.hstack([encoder.encode(grey), maps[:, 0]]), SCALE)}


PREVIEW = Descriptor(
    "preview",
    1,
    "mesh",
    {
        "vertices": Array(np.int16, ("xyz", "vertex")),
        "faces": Array(np.integer, ("corner", "face")),
        "placement": Array(np.floating, ("xyz", "xyz1")),
        "symmetric": Array(bool, ("one",)),
    },
    lambda subject: preview.arrays(subject.model),
)
VIEWS = Descriptor(
    "views",
    1,
    "mesh",
    {
        "lines": Array(np.uint8, ("byte",)),
        "cameras": Array(np.float32, ("view", "right, down and forward", "xyz")),
        "kinds": Array(np.uint8, ("view",)),
        "traits": Array(np.float16, ("view", "trait")),
    },
    _views,
    (PREVIEW,),
)
# New weights for the encoder need a new version here.
CODES = Descriptor(
    "codes", 1, "record", {"views": Array(np.int8, ("view", "encoder code, then orientation map"))}, _codes, (VIEWS,)
)
