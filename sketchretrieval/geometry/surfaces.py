"""Telling the plane, cylinder, cone, line or circle that a free-form face or edge really is, from points on it."""

import math
from dataclasses import replace

import numpy as np

from sketchretrieval.geometry.solid import NEAR, Curve, Patch, across, covered, cross, frame, unit


def fitted(face: int, points: np.ndarray, normals: np.ndarray) -> Patch | None:
    """The analytic surface through `points`, if there is one, as a patch with no extent yet."""
    centre = points.mean(axis=0)
    if np.ptp(normals, axis=0).max() < 1e-3:
        return Patch((face,), "plane", centre, normals[0])
    # The normals of a cylinder or a cone all make one angle with its axis, and their lines all meet it.
    axis = np.linalg.svd(normals - normals.mean(axis=0), full_matrices=False)[2][2]
    lean = normals @ axis
    if np.ptp(lean) > 5e-3 or abs(lean.mean()) > 0.999:
        return None
    turned = np.cross(axis, normals)
    origin = centre + np.linalg.lstsq(turned, ((points - centre) * turned).sum(axis=1), rcond=1e-3)[0]
    outwards = across(points - origin, axis)
    radii, heights = np.linalg.norm(outwards, axis=1), (points - origin) @ axis
    hollow = bool((outwards * normals).sum() < 0)
    rate = math.tan(math.asin(lean.mean())) * (1 if hollow else -1) if abs(lean.mean()) > 2e-3 else 0.0
    radius = float((radii - rate * heights).mean())
    if np.ptp(radii - rate * heights) > 2 * NEAR + 2e-4 * radii.max():
        return None
    if rate:
        origin, axis, radius = origin - radius / rate * axis, axis * np.sign(rate), 0.0
    return Patch((face,), "cone" if rate else "cylinder", origin, axis, radius, 0.0, math.atan(abs(rate)), hollow)


def bounded(patch: Patch, rims: list[np.ndarray]) -> Patch:
    """A cylinder or cone with the span and sweep that the points along its edges give it."""
    basis = frame(patch.axis)
    rims = [(rim - patch.origin) @ basis.T for rim in rims]
    turns = [np.unwrap(np.arctan2(y, x)[np.hypot(x, y) > NEAR]) for x, y, _ in (rim.T for rim in rims)]
    angle, sweep = covered(((turn.min() + turn.max()) / 2, float(np.ptp(turn))) for turn in turns if len(turn))
    heights = np.concatenate(rims)[:, 2]
    middle = math.cos(angle) * basis[0] + math.sin(angle) * basis[1]
    return replace(patch, span=(float(heights.min()), float(heights.max())), sweep=sweep, middle=middle)


def traced(points: np.ndarray) -> tuple[Curve, float, np.ndarray]:
    """The kind of curve that runs through `points`, and for a circle its radius and centre."""
    centre = points.mean(axis=0)
    if len(points) == 2 or np.abs(across(points - centre, unit(points[-1] - points[0]))).max() < NEAR / 2:
        return "line", 0.0, centre
    plane = np.linalg.svd(points - centre, full_matrices=False)[2][:2]
    flat = (points - centre) @ plane.T
    centre = centre + np.linalg.lstsq(np.c_[2 * flat, np.ones(len(flat))], (flat**2).sum(axis=1), None)[0][:2] @ plane
    radii = np.linalg.norm(points - centre, axis=1)
    level = np.abs((points - centre) @ cross(*plane)).max() < NEAR
    return ("circle", float(radii.mean()), centre) if level and np.ptp(radii) < NEAR else ("other", 0.0, centre)
