"""What a view shows that a picture's code blurs or leaves out: its holes, and its size in millimetres."""

import numpy as np

from sketchretrieval.describe.descriptor import Array, Descriptor, Record, Subject
from sketchretrieval.describe.islands import islands
from sketchretrieval.describe.views import VIEWS, images

MOST_LOOPS = 24
_PLACE, _SIZE = 250, -20  # Stored steps in the width of a drawing, and in the logarithm of a loop's radius.
_DRIFT, _SWELL = 0.08, 0.6  # How far a hand misplaces a loop, and misjudges the logarithm of its size.
_LEAST_ROUND, _LARGEST = 0.4, 0.25


def loops(lines: np.ndarray) -> np.ndarray:
    """The small closed figures of (n, h, w) line images, as (n, MOST_LOOPS, 3) of x, y and size. Spare rows are 0.

    They are found as islands of ink, so a loop that a hand left ajar, or a hole that shows its wall, counts once.
    """
    _, height, width = lines.shape
    island, (image, y, x) = islands(lines), np.unravel_index(np.flatnonzero(lines), lines.shape)
    ink = np.bincount(island)
    mean_image, cx, cy, xx, yy, xy = (np.bincount(island, v) / ink for v in (image, x, y, x * x, y * y, x * y))
    xx, yy, xy, owner = xx - cx * cx + 1 / 12, yy - cy * cy + 1 / 12, xy - cx * cy, mean_image.astype(int)
    radius = np.sqrt(2 * np.sqrt((xx * yy - xy * xy).clip(1e-6)))

    inked = lines.any(axis=1), lines.any(axis=2)
    low = np.array([marks.argmax(axis=1) for marks in inked])[:, owner]
    high = np.array([[width], [height]]) - 1 - np.array([marks[:, ::-1].argmax(axis=1) for marks in inked])[:, owner]
    sides = high - low + 8
    size = radius / np.sqrt(sides.prod(axis=0))
    rows = np.rint([*(([cx, cy] - (low + high) / 2) / sides * _PLACE), _SIZE * np.log(size)]).T
    kept = np.flatnonzero(
        (ink >= np.maximum(5, 3.2 * radius)) & (radius**2 > _LEAST_ROUND * (xx + yy)) & (size < _LARGEST)
    )
    kept = kept[np.lexsort((-size[kept], owner[kept]))]
    place = np.arange(len(kept)) - np.searchsorted(owner[kept], owner[kept])
    kept, place = kept[place < MOST_LOOPS], place[place < MOST_LOOPS]
    found = np.zeros((len(lines), MOST_LOOPS, 3), np.int8)
    found[owner[kept], place] = rows[kept]
    return found


def shared_loops(drawn: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For pairs of `loops`, soft counts: those in both, those only `drawn`, and those only `seen`."""
    present = [rows[..., 2] > 0 for rows in (drawn, seen)]
    most = present[0].sum(axis=1).max(initial=1)
    steps = np.array([_PLACE * _DRIFT, _PLACE * _DRIFT, _SIZE * _SWELL], np.float32)
    apart = (drawn[:, :most] / steps)[:, :, None] - (seen / steps)[:, None]
    alike = np.exp(-np.einsum("nabk,nabk->nab", apart, apart) / 2) * (present[0][:, :most, None] & present[1][:, None])
    both = np.minimum(alike.max(axis=2).sum(axis=1), alike.max(axis=1).sum(axis=1))
    return both, present[0].sum(axis=1) - both, present[1].sum(axis=1) - both


def _measures(subject: Subject) -> Record:
    model = subject.model
    sides = np.ptp(subject.array("cameras") @ model.vertices.T, axis=2) / np.linalg.norm(model.placement[0, :3])
    return {"loops": loops(subject.drawn.images if subject.drawn else images(subject)), "sides": sides.astype("f4")}


MEASURES = Descriptor(
    "measures",
    1,
    "record",
    {
        "loops": Array(np.int8, ("view", "loop", "x, y and size")),
        "sides": Array(np.float32, ("view", "width, height and depth")),
    },
    _measures,
    (VIEWS,),
)
