"""The skeletons of a shape's light-field views (Zhang 2019, 2.1 to 2.3), made when the method is first asked for."""

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject
from sketchretrieval.describe.views import VIEWS
from sketchretrieval.methods.ordering import nearest_cameras
from sketchretrieval.methods.zhang import endpoints, lightfield, outline
from sketchretrieval.methods.zhang.skeleton import skeletons
from sketchretrieval.render import lines


def _skeletons(subject: Subject) -> Record:
    regions = np.array([outline.enclosed(image) for image in lines.silhouette(subject.model, lightfield.CAMERAS)])
    ends = [endpoints.histograms(skeleton) for skeleton in skeletons(regions)]
    shown = nearest_cameras(lightfield.CAMERAS, subject.array("cameras"))
    columns = shown, list(map(len, ends)), list(map(lightfield.signature, regions))
    return {"skeleton_views": np.column_stack(columns).astype(np.int16), "skeleton_ends": np.concatenate(ends)}


SKELETONS = Descriptor(
    "skeletons",
    2,
    "demand",
    {
        "skeleton_views": Array(np.int16, ("view", "the stored view to show, the number of ends, then a signature")),
        "skeleton_ends": Array(np.uint8, ("end", "bin")),
    },
    _skeletons,
    (VIEWS,),
)
