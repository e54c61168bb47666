"""What a user's choices say about how they draw."""

from sketchretrieval.search.index import Index
from sketchretrieval.sketch.sketch import Sketch


def observe(index: Index, sketch: Sketch, shape: int) -> dict[str, object]:
    return {}
