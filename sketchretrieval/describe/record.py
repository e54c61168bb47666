"""Everything that the index keeps about one shape."""

import numpy as np

from sketchretrieval.describe import detail, encoder, orientation, papers
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.traits import traits
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, preview, views
from sketchretrieval.render.model import Model, prepare
from sketchretrieval.sketch.frame import TURNS, pack

VERSION = f"4-{papers.version()}-{encoder.VERSION}"
TABLES = ("views", "details")
SCALE = 380  # Stored int8 steps in one unit of a view's vector.
DETAIL_SCALE = 190
# For each kind of view, how alike two orientation maps are when they show the same picture. Straight-on views are
# drawn most often, so a few small holes must tell them apart.
_SAME = np.array([0.997, 0.985, 0.975, 0.975, 0.975])[views.KINDS]


def describe(mesh: Mesh, up: int = 2) -> dict[str, np.ndarray]:
    """A shape's arrays. Those with a row a view are `views` (encoder code, then orientation map), `lines`, `cameras`,
    `kinds` and `traits`. `details` and `windows` have a row for each window on `faces_on`, the straight-on views.

    `up` is the axis that points upwards in the shape's file.
    """
    model = prepare(mesh)
    images = np.array([_draw(model, camera, kind) for camera, kind in zip(views.CAMERAS, views.KINDS, strict=True)])
    grey = canvases(images)
    fields = orientation.fields(grey)
    maps = np.array([orientation.maps(orientation.turned(fields, turn)) for turn in range(TURNS)])
    same = (maps @ maps[0].T).max(axis=0) >= _SAME
    kept = _distinct(same, images.any(axis=1).sum(axis=1) > 2, images.any(axis=2).sum(axis=1) > 2)
    cameras, kinds = views.CAMERAS[kept], views.KINDS[kept]
    large = np.array([lines.draw(model, camera, detail.SIZE) for camera in cameras[: max(1, (kinds == 0).sum())]])
    windows, details = detail.describe(large)
    return {
        "views": _quantise(np.hstack([encoder.encode(grey[kept]), maps[0, kept]]), SCALE),
        "lines": pack(images[kept]),
        "cameras": cameras.astype(np.float32),
        "kinds": kinds.astype(np.uint8),
        "traits": traits(images, model.vertices, np.maximum(same.sum(axis=1), 1), up)[kept],
        "details": _quantise(details, DETAIL_SCALE),
        "windows": windows,
        "faces_on": pack(large),
        **preview.arrays(model),
        **papers.describe(model, cameras, images[kept]),
    }


def _draw(model: Model, camera: np.ndarray, kind: int) -> np.ndarray:
    image = lines.draw(model, camera)
    return image | lines.hidden(model, camera) if kind == views.SEE_THROUGH else image


def _distinct(same: np.ndarray, wide: np.ndarray, tall: np.ndarray) -> list[int]:
    """The views that are more than a line and unlike every earlier one, however turned."""
    usable = wide & tall if (wide & tall).any() else wide | tall
    if not usable.any():
        raise InputError("the shape has no surface to draw")
    kept = []
    for view in range(len(usable)):
        if usable[view]:
            kept.append(view)
            usable &= ~same[view]
    return kept


def _quantise(vectors: np.ndarray, scale: float) -> np.ndarray:
    return np.clip(np.rint(vectors * scale), -127, 127).astype(np.int8)
