"""What a shape's record holds for detail search: its straight-on views drawn larger, and the windows on them."""

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject, quantise
from sketchretrieval.describe.views import VIEWS
from sketchretrieval.methods.detail import descriptor, motifs
from sketchretrieval.render import lines
from sketchretrieval.render.views import STRAIGHT
from sketchretrieval.sketch.frame import pack

DETAIL_SCALE = 190


def _details(subject: Subject) -> Record:
    straight = subject.array("cameras")[: max(1, np.count_nonzero(subject.array("kinds") == STRAIGHT))]
    large = lines.draw(subject.model, straight, descriptor.SIZE)
    windows, details = map(np.concatenate, zip(descriptor.describe(large), motifs.describe(large), strict=True))
    return {"details": quantise(details, DETAIL_SCALE), "windows": windows, "faces_on": pack(large)}


DETAILS = Descriptor(
    "details",
    1,
    "mesh",
    {
        "details": Array(np.int8, ("window", "component")),
        "windows": Array(np.float32, ("window", "view, x, y and side")),
        "faces_on": Array(np.uint8, ("view", "y", "x in bits")),
    },
    _details,
    (VIEWS,),
)
