"""The sheet of paper in a photo, cut from the desk and seen square on.

The sheet is the quadrilateral of straight edges that are lighter on the inside. A shadow's edge is straight too, but it
runs on over the desk, where a sheet's stops at the corner. The photo's own borders stand in for sides out of view.
"""

from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from sketchretrieval.sketch.paper import Page, plain_ground

FOCAL_LENGTH = 0.75  # Of the photo's longer side, as in a phone's main camera.
LEAST_AREA = 0.1  # Of the photo.
_SIDE = 320
_STEP = 0.03  # The least change of log colour across the sheet's edge.
_DESK = 0.07  # The least between the sheet and the desk. Dense ruling and uneven light give less.
_TINT = 0.15
_LINES = 12
_RIM = 0.015  # Of the sheet, cut away with the desk.
_ALONG = np.arange(-_SIDE, _SIDE + 1)


class _Line(NamedTuple):
    """The points p with normal . p = offset, from the picture's centre. The normal points into the sheet."""

    normal: np.ndarray
    offset: float
    seen: np.ndarray  # At each of _ALONG: whether the line is inside the picture; never for a border.
    sharp: np.ndarray  # Whether an edge follows it there.
    far: np.ndarray  # The step of log colour between points well to either side.


def find(pixels: np.ndarray) -> Page:
    """The sheet, or the whole picture if it shows none."""
    scale, ground = _SIDE / max(pixels.shape), plain_ground(pixels)
    drawn = (ground is not None and ground.min() > 230) or np.isin(pixels[::4, ::4], (0, 255)).mean() > 0.98
    if min(pixels.shape[:2]) * scale > 40 and not drawn:
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        colour = np.log(cv2.medianBlur(small, 9) + np.float32(16))
        if found := _best(_edges(colour), colour.shape):
            corners, in_view = found[0] / scale, found[1]
            if sum(in_view) == 3:
                corners = _completed(corners, in_view.index(False), FOCAL_LENGTH * max(pixels.shape))
            cut = _rectified if sum(in_view) >= 3 and cv2.isContourConvex(corners.astype(np.float32)) else _masked
            page = cut(pixels, corners + np.array(pixels.shape[1::-1]) / 2)
            if page.paper.mean() > LEAST_AREA / 2:
                return page
    return Page(pixels, np.ones(pixels.shape[:2], bool), False)


def _edges(colour: np.ndarray) -> list[_Line]:
    """The longest straight edges."""
    levels = cv2.GaussianBlur(((colour - np.log(16)) * 90).astype(np.uint8), (0, 0), 1)
    found = cv2.HoughLines(cv2.Canny(levels, 6, 14), 1.5, np.radians(0.5), _SIDE // 8)
    lines: list[_Line] = []
    tried = np.empty((0, 3))
    for distance, angle in [] if found is None else found.reshape(-1, 2)[:400]:
        normal = np.array([np.cos(angle), np.sin(angle)])
        offset = distance + normal @ (0.5 - np.array(colour.shape[1::-1]) / 2)
        cosines = tried[:, :2] @ normal
        if not ((np.abs(cosines) > 0.995) & (np.abs(tried[:, 2] * np.sign(cosines) - offset) < 7)).any():
            tried = np.vstack([tried, [*normal, offset]])
            lines += [_line(colour, sign * normal, sign * offset) for sign in (1, -1)]
    return sorted((line for line in lines if line.sharp.sum() > _SIDE // 6), key=lambda e: -e.sharp.sum())[:_LINES]


def _line(colour: np.ndarray, normal: np.ndarray, offset: float) -> _Line:
    size = np.array(colour.shape[1::-1])
    points = offset * normal + _ALONG[:, None] * _direction(normal) + size / 2

    def step(reach: int) -> np.ndarray:
        (x, y), (u, v) = ((points + side * normal).astype(int).clip(0, size - 1).T for side in (reach, -reach))
        return colour[y, x] - colour[v, u]

    seen, near = ((points > 0) & (points < size)).all(axis=1), step(3).max(axis=1)
    return _Line(normal, offset, seen, seen & (near > _STEP) & (near > 0.55 * step(8).max(axis=1)), step(20))


def _direction(normal: np.ndarray) -> np.ndarray:
    return np.array([normal[1], -normal[0]])


def _best(edges: list[_Line], shape: tuple[int, ...]) -> tuple[np.ndarray, list[bool]] | None:
    """The corners of the likeliest sheet, clockwise, and whether the side after each is in view."""
    never = np.zeros(len(_ALONG), bool)
    normals = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    lines = edges + [_Line(normal, -np.abs(normal) @ shape[1::-1] / 2, never, never, never) for normal in normals]
    lines.sort(key=lambda line: np.arctan2(line.normal[1], line.normal[0]))
    turns = [[_direction(a.normal) @ b.normal < -0.75 for b in lines] for a in lines]  # A right angle, more or less.
    best, most = None, 0.4 * _SIDE
    for four in combinations(range(len(lines)), 4):
        if not all(turns[four[i - 1]][four[i]] for i in range(4)):
            continue
        sides = [lines[i] for i in four]
        pairs = [(sides[i - 1], sides[i]) for i in range(4)]
        corners = np.linalg.solve(
            [[a.normal, b.normal] for a, b in pairs], [[[a.offset], [b.offset]] for a, b in pairs]
        )
        corners = corners[..., 0].astype(np.float32)
        in_view = [bool(side.seen.any()) for side in sides]
        score = _evidence(sides, corners) if any(in_view) else 0
        if score > most and cv2.contourArea(corners) > LEAST_AREA * shape[0] * shape[1]:
            best, most = (corners, in_view), score
    return best


def _evidence(sides: list[_Line], corners: np.ndarray) -> float:
    """The length of edge between the corners, less what is missing there and what runs on beyond them."""
    score, steps = 0.0, []
    for side, start, end in zip(sides, corners, np.roll(corners, -1, axis=0), strict=True):
        first, last = np.array([start, end]) @ _direction(side.normal)
        between = side.seen & (first < _ALONG) & (last > _ALONG)
        if first >= last or (side.seen.any() and side.sharp[between].sum() <= 0.5 * between.sum()):
            return 0
        beyond = side.sharp & ((first - 4 > _ALONG) | (last + 4 < _ALONG))
        score += 1.5 * side.sharp[between].sum() - 0.5 * between.sum() - 2 * beyond.sum()
        steps += [np.median(side.far[between], axis=0)] if between.any() else []
    return score if _is_one_desk(np.array(steps)) else 0


def _is_one_desk(steps: np.ndarray) -> bool:
    """Whether the steps of log colour across the sides are neither those of a drawn line nor a shadow's."""
    tints = steps[:, 2] - steps[:, 0]  # A shadow dims all colours alike.
    unlike_shadow = (steps.mean(axis=1) > 0.9) | (np.abs(tints) > _TINT)
    return bool(
        (steps.max(axis=1) > _DESK).all() and (unlike_shadow.all() or (len(steps) > 2 and np.ptp(tints) < _TINT))
    )


def _completed(corners: np.ndarray, hidden: int, focal_length: float) -> np.ndarray:
    """The corners, from the picture's centre, with the side that is out of view made parallel to its opposite."""
    a, b, c, d = np.column_stack([np.roll(corners, -hidden, axis=0) / focal_length, np.ones(4)])
    left, right = np.cross(d, a), np.cross(b, c)
    across = np.cross(np.cross(c, d), np.cross(left, right))  # Along the opposite side, and square to the other two.
    options = [np.cross([left, right], np.cross(across, corner)) for corner in (a, b)]
    ends = [meetings[:, :2] / meetings[:, 2:] for meetings in options]
    return np.vstack([max(ends, key=lambda pair: np.linalg.norm(pair[0] - d[:2])), c[:2], d[:2]]) * focal_length


def _masked(pixels: np.ndarray, corners: np.ndarray) -> Page:
    paper = cv2.fillConvexPoly(np.zeros(pixels.shape[:2], np.uint8), np.rint(corners).astype(np.int32), 1)
    rim = 2 * round(_RIM * max(pixels.shape)) + 1
    return Page(pixels, cv2.erode(paper, np.ones((rim, rim), np.uint8)) > 0, True)


def _rectified(pixels: np.ndarray, corners: np.ndarray) -> Page:
    """The sheet's proportions follow from its corners and the camera's focal length."""
    top = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j)
    corners = np.roll(corners, -np.abs(np.angle(top)).argmin(), axis=0)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    rays = (corners - np.array(pixels.shape[1::-1]) / 2) / (FOCAL_LENGTH * max(pixels.shape))
    sides = np.linalg.norm(cv2.getPerspectiveTransform(square, rays.astype(np.float32))[:, :2], axis=0)
    size = np.maximum(sides / sides.max() * min(np.abs(top).max(), max(pixels.shape)), 8).round()
    target = (square * (1 + 2 * _RIM) - _RIM) * size
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), target.astype(np.float32))
    flat = cv2.warpPerspective(pixels, warp, size.astype(int).tolist(), borderMode=cv2.BORDER_REPLICATE)
    paper = cv2.warpPerspective(np.ones(pixels.shape[:2], np.uint8), warp, flat.shape[1::-1])
    return Page(flat, paper > 0, True)
