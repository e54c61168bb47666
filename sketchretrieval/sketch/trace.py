"""Ink -> the polylines along its middle, joined through crossings as a pen would have drawn them."""

from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np

from sketchretrieval.sketch.thin import thin

Pixel = tuple[int, int]
Path = list[Pixel]

STRAIGHT = 0.5  # Two branches are one stroke if the cosine of the turn between them exceeds this.


def trace(ink: np.ndarray, width: float = 1.0) -> list[np.ndarray]:
    """The strokes of a boolean image, longest first, as (n, 2) pixel coordinates with x to the right and y down.

    `width` is that of the pen in pixels. Side branches shorter than it come from thinning, and are dropped.
    """
    strokes = _join(_skeleton(ink, width), reach=round(4 + 2 * width))
    return [_smooth(np.array(stroke, dtype=np.float64)) for stroke in sorted(strokes, key=len, reverse=True)]


def branches(ink: np.ndarray, width: float) -> list[np.ndarray]:
    """As `trace`, but cut at every junction."""
    return [_smooth(np.array(branch, dtype=np.float64)) for branch in _skeleton(ink, width)]


def _skeleton(ink: np.ndarray, width: float) -> list[Path]:
    rows, columns = np.nonzero(thin(ink))
    links = _links(set(zip(columns.tolist(), rows.tolist(), strict=True)))
    return [branch for branch in _branches(links) if not _is_spur(branch, links, width)]


def _links(pixels: set[Pixel]) -> dict[Pixel, Path]:
    """Each pixel's neighbours. A diagonal one counts only if no third pixel links the two."""
    links = {}
    for x, y in sorted(pixels):
        sides = [p for p in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)) if p in pixels]
        corners = [
            (u, v)
            for u in (x - 1, x + 1)
            for v in (y - 1, y + 1)
            if (u, v) in pixels and (u, y) not in pixels and (x, v) not in pixels
        ]
        links[x, y] = sides + corners
    return links


def _branches(links: dict[Pixel, Path]) -> list[Path]:
    """Runs of pixels between ends and junctions, then closed loops, and lone dots."""
    branches = [[pixel] for pixel, others in links.items() if not others]
    walked: set[tuple[Pixel, Pixel]] = set()
    for start in sorted(links, key=lambda pixel: len(links[pixel]) == 2):
        for second in links[start]:
            if (start, second) in walked:
                continue
            path = [start, second]
            while len(links[path[-1]]) == 2 and path[-1] != start:
                one, other = links[path[-1]]
                path.append(other if one == path[-2] else one)
            walked.update(pairwise(path), pairwise(path[::-1]))
            branches.append(path)
    return branches


def _is_spur(branch: Path, links: dict[Pixel, Path], width: float) -> bool:
    fewer, more = sorted((len(links[branch[0]]), len(links[branch[-1]])))
    return fewer == 1 and more > 2 and len(branch) <= width


def _join(branches: list[Path], reach: int) -> list[Path]:
    """Chain the branches that continue each other at a junction. End 2i is branch i's start and 2i + 1 its finish."""

    def outward(end: int) -> Path:
        return branches[end // 2][:: -1 if end % 2 else 1]

    meeting: dict[Pixel, list[int]] = defaultdict(list)
    heading = []
    for end in range(2 * len(branches)):
        (x, y), (u, v) = outward(end)[0], outward(end)[:reach][-1]
        meeting[x, y].append(end)
        heading.append(complex(u - x, v - y) / (abs(complex(u - x, v - y)) or 1))
    partner: dict[int, int] = {}
    for ends in meeting.values():
        for cosine, a, b in sorted(
            ((heading[a] * heading[b].conjugate()).real, a, b) for a, b in combinations(ends, 2)
        ):
            if a not in partner and b not in partner and (len(ends) == 2 or -cosine > STRAIGHT):
                partner[a], partner[b] = b, a
    strokes, used = [], set()
    for first in sorted(range(2 * len(branches)), key=lambda end: end in partner):
        stroke: Path = []
        following: int | None = first
        while following is not None and following // 2 not in used:
            used.add(following // 2)
            stroke += outward(following)[bool(stroke) :]
            following = partner.get(following ^ 1)
        if stroke:
            strokes.append(stroke)
    return strokes


def _smooth(points: np.ndarray) -> np.ndarray:
    """Take out the steps of the pixel grid, keeping both ends and every second point between them."""
    if len(points) < 4:
        return points
    inner = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return np.concatenate([points[:1], inner[1::2], points[-1:]])
