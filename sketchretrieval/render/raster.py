"""A z-buffer that needs no OpenGL or display, and takes triangle soups."""

from typing import NamedTuple

import numpy as np
from numba import njit

from sketchretrieval.render.model import Model
from sketchretrieval.sketch.frame import MARGIN

EMPTY = -1
WIRE = -2
DEPTH, SLOPE, NORMAL, FACING = 0, 1, 3, 6


class Raster(NamedTuple):
    """What each pixel sees.

    `face` is a face's index, EMPTY, or WIRE where only something thinner than a pixel passes. Where there is a face,
    `surface` (size, size, 7) holds its DEPTH in pixels, the SLOPE of that depth along x and y, the smooth NORMAL turned
    to the eye, and FACING, that normal's product with the direction to the eye. Elsewhere it is undefined.
    """

    face: np.ndarray
    surface: np.ndarray


def project(model: Model, camera: np.ndarray, size: int, framed: bool = True) -> np.ndarray:
    """The model's vertices as rows x, y and depth (3, n), in pixels. Unframed views all share one scale and centre."""
    return place(camera.astype(np.float32) @ model.vertices.T, size, framed)


def place(points: np.ndarray, size: int, framed: bool = True) -> np.ndarray:
    """Scale and centre (3, n) camera coordinates as `sketch.frame.fit` does strokes."""
    low, high = (points.min(axis=1), points.max(axis=1)) if framed else (-np.ones(3), np.ones(3))
    scale = (size - 1 - 2 * MARGIN) / max(high[0] - low[0], high[1] - low[1], 1e-6)
    offset = (size - 1) / 2 - scale * (low + high) / 2
    return points * np.float32(scale) + offset.astype(np.float32)[:, None]


def rasterise(model: Model, points: np.ndarray, ahead: np.ndarray, size: int) -> Raster:
    """Draw the model's faces at `points`, as `project` gives them, for an eye that looks along `ahead`."""
    return Raster(*_rasterise(points, model.faces, model.normals, ahead.astype(np.float32), size))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _rasterise(
    points: np.ndarray, faces: np.ndarray, normals: np.ndarray, ahead: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    seen = np.empty((size, size), np.int32)
    depth = np.empty((size, size), np.float32)
    for y in range(size):
        for x in range(size):
            seen[y, x], depth[y, x] = EMPTY, 1e30
    xs, ys, zs = points[0], points[1], points[2]
    for face in range(len(faces)):
        a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        if ys[a] > ys[b]:
            a, b = b, a
        if ys[b] > ys[c]:
            b, c = c, b
        if ys[a] > ys[b]:
            a, b = b, a
        ax, ay, az = xs[a], ys[a], zs[a]
        ux, uy, vx, vy = xs[b] - ax, ys[b] - ay, xs[c] - ax, ys[c] - ay
        area = ux * vy - uy * vx
        lx, ly = (ux, uy) if abs(ux) + uy > abs(vx) + vy else (vx, vy)
        length = max(abs(lx), ly)
        if abs(area) < length:
            # A sliver can pass between pixel centres, and sheet metal seen edge-on would vanish.
            steps = int(length) + 1
            dx, dy = lx / steps, ly / steps
            for step in range(steps + 1):
                row, column = np.uint32(ay + dy * step + 0.5), np.uint32(ax + dx * step + 0.5)
                if seen[row, column] == EMPTY:
                    seen[row, column] = WIRE
        if abs(area) < 1e-4 or int(ay) == int(ay + vy):
            continue
        uz, vz = zs[b] - az, zs[c] - az
        gx, gy = (uz * vy - vz * uy) / area, (vz * ux - uz * vx) / area
        long, upper, lower = vx / vy, ux / max(uy, 1e-9), (vx - ux) / max(vy - uy, 1e-9)
        for y in range(int(ay) + 1, int(ay + vy) + 1):
            t = y - ay
            one, other = long * t, upper * t if t < uy else ux + lower * min(t - uy, vy - uy)
            z = az + gy * t - gx * ax
            for x in range(int(ax + min(one, other) + 0.999), min(int(ax + max(one, other) + 0.001) + 1, size)):
                row, column = np.uint32(y), np.uint32(x)
                nearer = z + gx * x < depth[row, column]
                depth[row, column] = z + gx * x if nearer else depth[row, column]
                seen[row, column] = face if nearer else seen[row, column]

    surface = np.empty((size, size, 7), np.float32)
    for y in range(size):
        x = 0
        while x < size:
            face = seen[y, x]
            if face < 0:
                x += 1
                continue
            a, b, c = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
            ux, uy, uz = xs[b] - xs[a], ys[b] - ys[a], zs[b] - zs[a]
            vx, vy, vz = xs[c] - xs[a], ys[c] - ys[a], zs[c] - zs[a]
            inverse = np.float32(1) / (ux * vy - uy * vx)
            gx, gy = (uz * vy - vz * uy) * inverse, (vz * ux - uz * vx) * inverse
            while x < size and seen[y, x] == face:
                px, py = np.float32(x) - xs[a], np.float32(y) - ys[a]
                u, v = (px * vy - py * vx) * inverse, (py * ux - px * uy) * inverse
                w = np.float32(1) - u - v
                nx = w * normals[face, 0, 0] + u * normals[face, 1, 0] + v * normals[face, 2, 0]
                ny = w * normals[face, 0, 1] + u * normals[face, 1, 1] + v * normals[face, 2, 1]
                nz = w * normals[face, 0, 2] + u * normals[face, 1, 2] + v * normals[face, 2, 2]
                facing = nx * ahead[0] + ny * ahead[1] + nz * ahead[2]
                sign = np.float32(-1 if facing > 0 else 1)
                surface[y, x, DEPTH], surface[y, x, SLOPE], surface[y, x, SLOPE + 1] = depth[y, x], gx, gy
                surface[y, x, NORMAL], surface[y, x, NORMAL + 1] = sign * nx, sign * ny
                surface[y, x, NORMAL + 2], surface[y, x, FACING] = sign * nz, abs(facing)
                x += 1
    return seen, surface
