"""Bringing a part to rest on a site: coaxial, with its shoulder touching, or with its holes on the site's."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry import fits, matching, threads, triangles
from sketchretrieval.geometry.mates import Mates, is_screw
from sketchretrieval.geometry.site import Site, mm
from sketchretrieval.geometry.survey import Survey
from sketchretrieval.geometry.turned import CLOSE, OVER, Turned, shift, tops
from sketchretrieval.parts import Mesh

_HAIR = 5e-4  # Outlines are compared this far to each side of their corners.
_RADII = 1500  # And at no more than so many.


class Seat(NamedTuple):
    """Where a part comes to rest."""

    site: Site
    move: np.ndarray  # 4 x 4, from where its source has it.
    contact: np.ndarray  # The frame, on the site's axis, at the level where it rests.
    misfit: str = ""  # Why it does not fit, if it does not.
    fits: bool = True  # With no misfit, it may still be a part that was never meant for such a site.


def seat(survey: Survey, part: Mates, flip: bool = False, turn: int = 0) -> Seat | None:
    """`flip` turns the part end for end, and each `turn` is a step about the axis. None if a face has no match."""
    site, row = survey.site, part.row
    fit = fits.best_fits(site, row[None])[0]
    if site.kind == "face":
        return _on_pattern(survey, part, flip, turn) if fit else None
    if site.kind == "pocket" and not row["sides"]:
        return None
    role = fit.role if fit else _role(site, row)
    over = shift(part.turned.heights.max()) @ OVER
    ends = [part.turned, part.turned.moved(over)]
    if role in ("rim", "bore", "flats") and row["through"] and row["reach"] < row["length"] and row["shank"]:
        ends.reverse()  # A nut or a pulley lies on its wide end.
    if role == "bore" and not row["through"]:
        ends.sort(key=lambda end: _rest(survey, end, row, role)[0])
    end = ends[flip]
    height, level = _rest(survey, end, row, role)
    angle = turn * math.tau / (site.sides or 4)
    move = survey.host.frame @ shift(height, angle) @ np.linalg.inv(end.frame)
    return Seat(site, move, survey.host.frame @ shift(level), _misfit(site, row, fit), bool(fit))


def foot(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The middle of the side that a part stands on, and its up: the bottom, unless another side is far flatter."""
    low, high = triangles.corners(mesh)
    areas = np.linalg.norm(triangles.area_vectors(mesh), axis=1)
    ups = np.array([(0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)], float)
    heights = mesh.vertices @ ups.T
    grounded = heights <= heights.min(axis=0) + 1e-4 * np.linalg.norm(high - low)
    contact = areas @ grounded[mesh.faces].all(axis=1)
    side = int(np.argmax(contact >= contact.max() / 10))
    middle = (low + high) / 2
    return middle + ups[side] * (heights[:, side].min() - middle @ ups[side]), ups[side]


def _role(site: Site, row: np.ndarray) -> fits.Role:
    """The way in which a part that does not fit was meant to go."""
    if site.kind == "hole":
        return "shank" if is_screw(row) else "rim"
    return "bore" if site.kind == "shaft" else "flats"


def _rest(survey: Survey, part: Turned, row: np.ndarray, role: fits.Role) -> tuple[float, float]:
    """The height of the part's lower end when it has slid down the axis, and that at which it is stopped."""
    site, length, shank = survey.site, float(part.heights.max()), float(row["shank"]) / 2
    headed = row["outer"] > 1.05 * row["shank"]
    if role == "flats":
        height, level = _slide(survey, part, 1.15 * shank * bool(is_screw(row)), 0.47 * site.flats)
        fitting = row["flats"] < site.flats + 0.03 and row["sides"] == site.sides
        if fitting and level > -CLOSE:
            return height, level
        return site.depth - length * bool(fitting), site.depth  # With no floor it is flush; too wide, it lies on top.
    if role == "bore":
        shaft = site.steps[0]
        passes = row["through"] and row["bore"] > 0.75 * shaft.diameter
        height, level = _slide(survey, part, shaft.diameter / 2 + CLOSE if passes else 0, band=shaft.diameter / 2)
        if level < -shaft.bottom - shaft.diameter:  # It has no shoulder.
            height, level = -min(length, shaft.bottom) if length < shaft.bottom else -(length + shaft.bottom) / 2, 0.0
        for step in site.steps[1:]:  # A pulley stays outside the plate that a motor's shaft comes through.
            if height < -step.top and abs(step.diameter - row["shank"]) > 0.3:
                height = level = -step.top
        return height, level
    step = min((step for step in site.steps if step.own), key=lambda step: abs(step.diameter - 2 * shank))
    if role == "rim":
        height, level = _slide(survey, part)
        return (height, level) if level > -site.steps[-1].bottom - CLOSE else (-length, 0.0)
    if role == "shank" and headed:
        height, level = _slide(survey, part, shank * (1.15 if step.diameter < 2 * shank + 0.1 else 1.01))
    else:
        height, level = _slide(survey, part, band=step.diameter / 2, to=shank)
    stopped = level > -step.bottom - 0.4 * step.diameter
    flush = -step.top - length
    if not stopped or (role == "shank" and not headed and height < flush):
        return flush, -step.top
    return height, level


def _slide(
    survey: Survey, part: Turned, inner: float = 0, outer: float = math.inf, band: float = 0, to: float = 0
) -> tuple[float, float]:
    """As `_rest`, by what lies between two radii. What lies between `band` and `to` is a press fit, and is ignored."""
    ground = np.concatenate([turned.outline for turned in (survey.host, *survey.others)])
    top = max([0.0, *(-step.top for step in survey.site.steps)])
    outer = min(outer, part.radii.max())
    ground = ground[(ground[:, :, 1].min(axis=1) < top + CLOSE) & (ground[:, 0, 0] < outer)]
    ground = ground[(ground[:, :, 1].max(axis=1) < top + CLOSE) | (ground[:, :, 1].min(axis=1) < top - CLOSE)]
    radii = np.unique(np.concatenate([ground[:, :, 0].ravel(), part.outline[:, :, 0].ravel(), [inner]]).round(4))
    radii = radii[:: 1 + len(radii) // _RADII]
    radii = np.concatenate([radii - _HAIR, radii + _HAIR])
    pressed = (radii > band - CLOSE) & (radii < max(band, to) + CLOSE)
    radii = radii[(radii > inner) & (radii < outer) & ~pressed]
    levels = np.minimum(tops(ground, radii), top)
    heights = levels + tops(part.outline * (1, -1), radii)
    if not np.isfinite(heights).any():
        return -math.inf, -math.inf
    return float(heights.max()), float(levels[heights > heights.max() - CLOSE].max())


def _on_pattern(survey: Survey, part: Mates, flip: bool, turn: int) -> Seat:
    """The best of the part's faces, or with `flip` the next, nearest to the origin and clear of the host's walls."""
    laid = matching.layings(survey.site, part.row[None])
    slots = list(dict.fromkeys(laid.slot[np.argsort(-laid.score, kind="stable")].tolist()))
    ways = np.flatnonzero(laid.slot == slots[flip % len(slots)])
    ways = ways[laid.score[ways] > laid.score[ways].max() - 1e-3]
    ways = ways[np.lexsort((np.angle(laid.turn[ways] * np.exp(0.01j)) % math.tau, np.abs(laid.middle[ways]).round(1)))]
    face, middles = part.faces[laid.slot[ways[0]]], laid.middle[ways[:24]]
    for circle in survey.site.circles:  # A boss goes exactly into its opening.
        middles[np.abs(middles - circle.place) < CLOSE] = circle.place
    places = [shift(0, np.angle(laid.turn[way]), at.real, at.imag) for way, at in zip(ways, middles, strict=False)]
    places = _clear(survey.host, Turned(part.turned.mesh, np.linalg.inv(part.turned.frame) @ face), places) or places
    contact = survey.host.frame @ places[turn % len(places)]
    return Seat(survey.site, contact @ np.linalg.inv(face), contact)


def _clear(host: Turned, part: Turned, places: list[np.ndarray]) -> list[np.ndarray]:
    """The places at which nothing that stands on the face is within the hull of the part."""
    corners = host.mesh.vertices[host.mesh.faces[host.heights[host.mesh.faces].max(axis=1) > CLOSE]]
    if not len(corners):
        return places
    shares = np.random.default_rng(0).dirichlet(np.ones(3), max(4, 20_000 // len(corners)))
    points, planes = (shares @ corners).reshape(-1, 3), scipy.spatial.ConvexHull(part.mesh.vertices).equations
    points = points[(points[:, 2] > CLOSE) & (points[:, 2] < part.heights.max())]

    def is_clear(place: np.ndarray) -> bool:
        local = (points - place[:3, 3]) @ place[:3, :3]
        local = local[np.hypot(local[:, 0], local[:, 1]) < part.radii.max()]
        return not (local @ planes[:, :3].T + planes[:, 3] < -CLOSE).all(axis=1).any()

    return list(filter(is_clear, places))


def _misfit(site: Site, row: np.ndarray, fit: fits.Fit | None) -> str:
    """Only where the part was plainly meant for such a site: a bracket may stand on any hole."""
    if site.kind == "pocket":
        return "" if fit else f"it is {mm(row['flats'])} across flats, and the pocket {mm(site.flats)}"
    step = next(step for step in reversed(site.steps) if step.own)
    if site.kind == "shaft":
        loose = not fit or fit.score < 0.41
        return f"its bore is Ø{mm(row['bore'])}, and the shaft Ø{mm(step.diameter)}" if loose and row["bore"] else ""
    if fit:
        return ""
    if row["through"] and row["sleeve"] > 0.55 and not fits.is_washer(row):
        return f"it is Ø{mm(row['shank'])} outside, and the bore Ø{mm(site.steps[site.chosen].diameter)}"
    if row["through"] and (row["sides"] or fits.is_washer(row)) and row["offset"] < 0.1:
        return f"its bore is Ø{mm(row['bore'])}, and the hole Ø{mm(step.diameter)}"
    if not is_screw(row):
        return ""
    for one in site.steps[site.steps.index(step) :]:
        suit = threads.suit(row["shank"][None], one.diameter)
        if not (suit.tapped[0] or suit.nominal[0] or (suit.clear[0] if one.own else row["shank"] < one.diameter)):
            return f"its shank is Ø{mm(row['shank'])}, and the hole{'' if one.own else ' behind'} Ø{mm(one.diameter)}"
    if step is not site.steps[0] and row["outer"] > (bore := site.steps[site.steps.index(step) - 1].diameter):
        return f"its head is Ø{mm(row['outer'])}, and the counterbore Ø{mm(bore)}"
    room = (site.steps[-1].bottom if site.blind else site.room) - step.top
    return f"its shank is {mm(row['reach'])} mm long, and there is room for {mm(room)}"
