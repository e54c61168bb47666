"""Everything that the index keeps about one shape."""

import numpy as np

from sketchretrieval.describe import encoder
from sketchretrieval.describe.distinct import distinct
from sketchretrieval.describe.traits import traits
from sketchretrieval.methods import papers
from sketchretrieval.methods.detail import descriptor
from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, preview
from sketchretrieval.render.model import prepare
from sketchretrieval.render.views import CAMERAS, KINDS, STRAIGHT
from sketchretrieval.sketch.frame import pack
from sketchretrieval.sketch.stack import stacked

VERSION = f"7-{papers.version()}-{encoder.VERSION}"
TABLES = ("views", "details")
SCALE = 380  # Stored int8 steps in one unit of a view's vector.
DETAIL_SCALE = 190


def describe(mesh: Mesh, up: int = 2) -> dict[str, np.ndarray]:
    """A shape's arrays. `up` is the axis that points upwards in its file.

    `views` (encoder code, then orientation map), `lines`, `cameras`, `kinds` and `traits` have a row for each distinct
    view. `details` and `windows` have one for each window on `faces_on`, the straight-on views drawn larger.
    """
    model = prepare(mesh)
    seen = distinct(model)
    cameras, kinds = CAMERAS[seen.views], KINDS[seen.views]
    straight = cameras[: max(1, np.count_nonzero(kinds == STRAIGHT))]
    large = np.array([lines.draw(model, camera, descriptor.SIZE) for camera in straight])
    windows, details = descriptor.describe(large)
    return {
        "views": _quantise(np.hstack([encoder.encode(seen.canvases), seen.maps[:, 0]]), SCALE),
        "lines": stacked(seen.images),
        "cameras": cameras.astype(np.float32),
        "kinds": kinds.astype(np.uint8),
        "traits": traits(seen, model.vertices, up),
        "details": _quantise(details, DETAIL_SCALE),
        "windows": windows,
        "faces_on": pack(large),
        **preview.arrays(model),
        **papers.describe(model, cameras, seen.images),
    }


def _quantise(vectors: np.ndarray, scale: float) -> np.ndarray:
    return np.clip(np.rint(vectors * scale), -127, 127).astype(np.int8)
