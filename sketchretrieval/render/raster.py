"""A z-buffer that needs no OpenGL or display, takes triangle soups, and draws several views at once."""

from typing import NamedTuple

import numpy as np

from sketchretrieval.render.model import Model, unit
from sketchretrieval.sketch.frame import MARGIN, runs

EMPTY = -1
WIRE = -2
FAR = 1e9
_SLACK = 1e-3  # Pixels. A pixel's centre this near to an edge is inside, whichever way the edge was rounded.
_CLAIMS = 1 << 19  # Made at a time, so that a part with hundreds of layers takes no more memory.
_CORNERS = np.arange(3, dtype=np.int32)[:, None]
_PROBES = np.linspace(0, 1, 5, dtype=np.float32)[:, None]


class Raster(NamedTuple):
    """What each pixel of (..., h, w) views sees."""

    face: np.ndarray  # A face's index, EMPTY, or WIRE where only something thinner than a pixel passes.
    depth: np.ndarray  # In pixels; FAR where there is no face.
    slope: np.ndarray  # (2, ...) of the face's depth along x and y.
    normal: np.ndarray  # (3, ...) smooth and turned to the eye: its parts to the right, down and towards the eye.


def project(model: Model, cameras: np.ndarray, size: int) -> np.ndarray:
    """The model's vertices as rows x, y and depth (..., 3, n), in pixels."""
    return place(cameras.astype(np.float32) @ model.vertices.T, size)


def place(points: np.ndarray, size: int) -> np.ndarray:
    """Scale and centre (..., 3, n) camera coordinates as `sketch.frame.fit` does strokes."""
    low, high = points.min(axis=-1, keepdims=True), points.max(axis=-1, keepdims=True)
    scale = (size - 1 - 2 * MARGIN + _SLACK) / (high - low)[..., :2, :].max(axis=-2, keepdims=True).clip(1e-6)
    return points * scale + ((size - 1) / 2 - scale * (low + high) / 2)


def rasterise(
    model: Model, points: np.ndarray, cameras: np.ndarray, size: int, height: int = 0, among: np.ndarray | None = None
) -> Raster:
    """Draw the faces at `points`, as `project` gives them for `cameras`.

    `height` cuts off the views' lower rows, which must be blank. `among` (..., faces) says which faces each view draws.
    """
    height, count, faces = height or size, cameras.size // 9, len(model.faces)
    view, face = np.divmod(np.arange(count * faces) if among is None else np.flatnonzero(among), faces)
    corners = model.faces.T.take(face, axis=1) + view * points.shape[-1]
    x, y, z = points.reshape(count, 3, -1).swapaxes(0, 1).reshape(3, -1).take(corners, axis=1)
    ux, uy, vx, vy = x[1] - x[0], y[1] - y[0], x[2] - x[0], y[2] - y[0]
    area, length = ux * vy - uy * vx, np.maximum(np.ptp(x, axis=0), np.ptp(y, axis=0))
    slivers = np.flatnonzero(np.abs(area) < length)
    wires = x.take(slivers, axis=1), y.take(slivers, axis=1), view[slivers] * height

    rows = y.astype(np.int32)
    kept = np.flatnonzero((np.abs(area) > _SLACK * length) & ((rows[0] != rows[1]) | (rows[0] != rows[2])))
    x, y, z, rows, ux, uy, vx, vy, area, view, face = (
        values.take(kept, axis=-1) for values in (x, y, z, rows, ux, uy, vx, vy, area, view, face)
    )
    normals = _square_axes(cameras) @ model.normals.reshape(-1, 3).T
    values = np.concatenate([z[None], normals.reshape(3, -1).take(3 * (view * faces + face) + _CORNERS, axis=1)])
    u, v = (values[:, 1] - values[:, 0]) / area, (values[:, 2] - values[:, 0]) / area
    # Depth and normal on each triangle as a + b x + c y. The last plane is the background's.
    planes = np.zeros((3, 4, len(kept) + 1), np.float32)
    planes[1, :, :-1], planes[2, :, :-1] = u * vy - v * uy, v * ux - u * vx
    planes[0, :, :-1] = values[:, 0] - planes[1, :, :-1] * x[0] - planes[2, :, :-1] * y[0]
    planes[0, 0, -1] = FAR

    seen = _nearest(x, y, rows, planes[:, 0, :-1], np.abs(z).max(initial=1), view, (count, height, size))
    seen = seen.reshape(*cameras.shape[:-2], height, size)
    shown = np.append(face, EMPTY).astype(np.int32).take(seen, mode="wrap")
    _mark_wires(shown.reshape(-1, size), *wires)
    # A plane's four numbers are fetched in the time of one when they lie together.
    surface, across, down = planes.swapaxes(1, 2).take(seen, axis=1)
    slope = np.array([across[..., 0], down[..., 0]])
    across *= np.arange(size, dtype=np.float32).repeat(4).reshape(size, 4)
    down *= np.arange(height, dtype=np.float32)[:, None, None]
    surface += across
    surface += down
    surface = np.moveaxis(surface, -1, 0).copy()
    surface[1:3] *= np.copysign(np.float32(1), -surface[3])
    np.abs(surface[3], out=surface[3])
    return Raster(shown, surface[0], slope, surface[1:])


def _square_axes(cameras: np.ndarray) -> np.ndarray:
    """The cameras' rights, downs and aheads, (3, n, 3). An oblique one's are made square, so that angles are true."""
    axes = unit(cameras.astype(np.float32).reshape(-1, 3, 3).swapaxes(0, 1))
    axes[1] = unit(axes[1] - axes[0] * (axes[0] * axes[1]).sum(axis=1, keepdims=True))
    return axes


def _nearest(
    x: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    depth: np.ndarray,
    deepest: float,
    view: np.ndarray,
    shape: tuple[int, int, int],
) -> np.ndarray:
    """For triangles with corners (3, n), the nearest at each pixel, or n.

    A triangle's claim to a pixel is one integer whose bits are its depth, the triangle and the pixel, so the least
    claim wins. Along a row, a triangle's claims rise evenly.
    """
    count, (views, height, width) = len(view), shape
    pixel_bits, triangle_bits = (views * height * width).bit_length(), count.bit_length()
    bits, each = pixel_bits + triangle_bits, np.arange(count)
    base, across, down = (depth * (2.0 ** (61 - bits) / deepest)).astype(np.int64) << bits
    base += (each << pixel_bits) + view * height * width
    across += 1
    down += width

    # Each triangle is cut at its middle corner into two halves, which lie between two straight edges.
    order = 4 * rows + _CORNERS
    top, bottom = order.min(axis=0), order.max(axis=0)
    order = np.array([top, order[0] + order[1] + order[2] - top - bottom, bottom])
    corners, rows = (order & 3) * count + each, order >> 2
    x, y = x.take(corners), y.take(corners)
    starts, ends = [0, 1, 0], [1, 2, 2]
    lean = (x[ends] - x[starts]) / (y[ends] - y[starts]).clip(1e-6)
    first = rows[:2] + 1
    short = x[:2] + lean[:2] * (first.astype(np.float32) - y[:2])
    long = x[0] + lean[2] * (first.astype(np.float32) - y[0])
    half, step = runs((rows[1:] - rows[:2]).ravel())
    steps = step.astype(np.float32)
    one = short.take(half) + lean[:2].take(half) * steps
    other = long.take(half) + np.tile(lean[2], 2).take(half) * steps
    left, right = np.ceil(np.minimum(one, other) - _SLACK), np.floor(np.maximum(one, other) + _SLACK)
    spans = np.flatnonzero(left <= right)
    half, left, right = half[spans], left[spans].astype(np.int64), right[spans].astype(np.int64)

    lengths, across = right - left + 1, np.tile(across, 2).take(half)
    opening = (base + down * first).take(half) + np.tile(down, 2).take(half) * step[spans] + across * left
    best = np.full(views * height * width, (1 << 62) + (count << pixel_bits), np.int64)
    pieces = int(lengths.sum()) // _CLAIMS + 1
    for piece in range(pieces):
        claims = _progressions(opening[piece::pieces], across[piece::pieces], lengths[piece::pieces])
        np.minimum.at(best, claims & ((1 << pixel_bits) - 1), claims)
    best >>= pixel_bits
    best &= (1 << triangle_bits) - 1
    return best


def _progressions(firsts: np.ndarray, steps: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Arithmetic progressions end to end, as one running sum. What overflows on the way comes back."""
    terms, jumps = steps.repeat(lengths), firsts.copy()
    jumps[1:] -= (firsts + steps * (lengths - 1))[:-1]
    terms[np.cumsum(lengths) - lengths] = jumps
    return np.cumsum(terms, out=terms)


def _mark_wires(face: np.ndarray, x: np.ndarray, y: np.ndarray, top: np.ndarray) -> None:
    """Trace the slivers that stand clear of every face: they can pass between pixel centres, and sheet metal seen
    edge-on would vanish. `face` has the views one below another, and `top` is the first row of each sliver's view."""
    width, flat = face.shape[1], face.ravel()
    covered = flat >= 0
    near = covered.copy()
    for stride in (1, width):
        near[stride:] |= covered[:-stride]
        near[:-stride] |= covered[stride:]
    dx, dy = x[[1, 2, 0]] - x, y[[1, 2, 0]] - y
    lengths = np.maximum(np.abs(dx), np.abs(dy)).astype(np.int32)
    longest = ((4 * lengths + _CORNERS).max(axis=0) & 3) * len(top) + np.arange(len(top))
    x, y, dx, dy = (
        x.take(longest) + 0.5,
        y.take(longest) + 0.5 + top.astype(np.float32),
        dx.take(longest),
        dy.take(longest),
    )

    def pixels(which: np.ndarray | slice, along: np.ndarray) -> np.ndarray:
        return (y[which] + dy[which] * along).astype(np.int32) * width + (x[which] + dx[which] * along).astype(np.int32)

    clear = np.flatnonzero(~near.take(pixels(slice(None), _PROBES)).all(axis=0))
    steps = lengths.take(longest[clear]) + 1
    line, step = runs(steps + 1)
    traced = pixels(clear[line], (step / steps[line]).astype(np.float32))
    flat[traced[~covered[traced]]] = WIRE
