"""How well each part of a library suits a site, and why. Every rule works on all the parts at once."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from sketchretrieval.geometry import matching, patterns, threads
from sketchretrieval.geometry.mates import AXIAL, MATES, is_screw
from sketchretrieval.geometry.site import Site, Step, mm

Role = Literal["shank", "seat", "rim", "bore", "flats", "pattern"]
GOOD = 0.6  # A lesser score can go there, but is seldom what the site is for.
_FIELDS = np.dtype([("first", "u1", AXIAL.itemsize), ("rest", "u1", MATES.itemsize - AXIAL.itemsize)])


class Way(NamedTuple):
    """One way for parts to go on a site."""

    role: Role
    rows: np.ndarray  # Of the mates.
    scores: np.ndarray
    reason: Callable[[int], str]  # For a place in `rows`.


class Fit(NamedTuple):
    """The best way for one part."""

    role: Role
    score: float
    reason: str


def scores(site: Site, mates: np.ndarray) -> np.ndarray:
    """For each row of MATES, from 0 if it does not fit to 1."""
    best = np.zeros(len(mates), np.float32)
    for way in _ways(site, mates):
        np.maximum.at(best, way.rows, way.scores.astype(np.float32))
    return best


def reasons(site: Site, mates: np.ndarray) -> list[str]:
    """For each of a few rows, why it fits, such as "Ø6 shank in Ø6.6, 9 mm beyond the plate"; "" if it does not."""
    return [fit.reason if fit else "" for fit in best_fits(site, mates)]


def best_fits(site: Site, mates: np.ndarray) -> list[Fit | None]:
    found: list[Fit | None] = [None] * len(mates)
    for way in _ways(site, mates):
        for place, (row, score) in enumerate(zip(way.rows.tolist(), way.scores.tolist(), strict=True)):
            if score > (fit.score if (fit := found[row]) else 0):
                found[row] = Fit(way.role, score, way.reason(place))
    return found


def _ways(site: Site, mates: np.ndarray) -> Iterator[Way]:
    if site.kind == "face":
        yield _patterns(site, mates)
    elif site.kind == "pocket":
        yield _trapped(site, mates)
    elif site.kind == "shaft":
        yield _on_shaft(site, mates)
    else:
        last = sum(step.own for step in site.steps) - 1
        yield _shanks(site, last, mates)
        yield _on_rim(site.steps[last], mates)
        yield from (_seated(site, index, mates) for index in range(last + 1))


def _between(mates: np.ndarray, name: str, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows with a measure in a range, and their AXIAL measures, which are far quicker to work on than all."""
    sizes = np.ascontiguousarray(mates[name])
    rows = np.flatnonzero((sizes >= max(low, 1e-3)) & (sizes <= high))
    return rows, np.ascontiguousarray(mates.view(_FIELDS)["first"][rows]).view(AXIAL)[:, 0]


def _shanks(site: Site, index: int, mates: np.ndarray) -> Way:
    """Screws, set screws and pins. The diameter counts most, then the head, then the length."""
    step, last = site.steps[index], site.steps[-1]
    rows, m = _between(mates, "shank", step.diameter / 1.5, step.diameter * 1.35)
    shank, headed, suit = m["shank"], m["outer"] > 1.1 * m["shank"], threads.suit(m["shank"], step.diameter)
    pin = ~headed & (m["recess"] < 0.2 * shank)
    if site.threaded or (site.blind and step is last):
        score = np.select([suit.drilled, suit.tapped, suit.nominal], [1, 0.95, 0.92], 0.6 * suit.clear)
        held = suit.tapped | suit.nominal
    else:
        depth = (step.bottom - step.top) / shank  # A through hole is seldom tapped when it is shallow, or very deep.
        thick = (depth > 1.2) & (depth < 3.5) & (step is site.steps[0] is last) & (not _countersunk(step))
        score = np.select([suit.drilled & thick, suit.tapped, suit.nominal], [0.92, 0.65, 0.88], suit.clear)
        held = suit.tapped
    if _countersunk(step):  # The cone centres it, and in thin sheet leaves a wide hole.
        sunk = (m["cone"] > 0.3) & (shank < step.diameter) & (np.abs(m["outer"] / step.sink - 0.95) < 0.12)
        score = np.maximum(score, 0.85 * sunk)
    score = np.select([pin & suit.nominal, headed | (~pin & (held | suit.nominal))], [0.95, score], 0.5 * suit.clear)
    start = np.where(held & ~pin, step.top, np.nan)  # Where its thread is first held.
    for behind in site.steps[index + 1 :]:
        other = threads.suit(shank, behind.diameter)
        score = score * (other.tapped | other.nominal | (shank < behind.diameter))
        start = np.where(np.isnan(start) & (other.tapped | other.nominal), behind.top, start)
    heads, shoulder = _heads(site, index, m)
    tip = np.where(headed, shoulder + m["reach"], step.top + np.minimum(m["reach"], last.bottom - step.top))
    lengths = np.where(headed, _lengths(site, shank, start, tip), _pin_lengths(last.bottom - step.top, m))
    kinds = np.select([is_screw(m), pin, ~headed], [1, 1, 0.8], 0.55) * (m["through"] == 0)
    score = score * np.where(headed, heads, 0.7 if index else 1) * lengths * kinds
    score *= np.where(shank > 11, 0.85, 1)  # So wide a hole is more often a bearing's.

    def reason(i: int) -> str:
        hole = f"{'tapped ' if suit.tapped[i] else ''}Ø{mm(step.diameter)}"
        if not headed[i]:
            return f"Ø{mm(shank[i])} {'pin' if pin[i] else 'set screw'} in {hole}, {mm(m['length'][i])} mm long"
        beyond = tip[i] - last.bottom
        if start[i] < tip[i] and beyond <= 0:
            end = f"{mm(round(tip[i] - start[i], 1))} mm in the thread"
        else:
            end = f"{mm(round(abs(beyond), 1))} mm {'beyond the plate' if beyond > 0 else 'short of the end'}"
        return f"Ø{mm(shank[i])} shank in {hole}, {end}"

    return Way("shank", rows, score, reason)


def _countersunk(step: Step) -> bool:
    return step.sink > 1.4 * step.diameter


def _heads(site: Site, index: int, m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How each head suits the mouth, and the depth at which its shank then begins."""
    step, head, cone = site.steps[index], m["outer"], m["cone"] > 0.3
    mouth = max(step.sink, step.diameter)
    flat = step.top + (mouth - head).clip(0) / 2 * step.slope
    shoulder = np.where(cone, flat + (np.minimum(mouth, head) - m["shank"]) / 2 * m["cone"], flat)
    if _countersunk(step):
        score = np.where(cone, np.where(head < step.sink + 0.3, 1, 0.93) - 0.05 * np.abs(m["cone"] - step.slope), 0.5)
    else:
        score = np.where(cone, 0.55, 1)
    if index:
        bore = site.steps[index - 1].diameter
        score = score * np.select([head < bore - 0.2, head < bore + 0.01], [1, 0.85], 0)
        score = score * np.where(m["length"] - m["reach"] < shoulder + 0.05, 1, 0.97)
        if site.chosen < index:
            score = score * (1 - 0.3 * (bore / head - 1.25)).clip(0.75, 1)
    return score * (head > step.diameter), shoulder


def _lengths(site: Site, shank: np.ndarray, start: np.ndarray, tip: np.ndarray) -> np.ndarray:
    """Best is up to two diameters in a thread, or one and a half beyond the far side, for a washer and a nut."""
    last = site.steps[-1]
    end = last.bottom if site.blind else site.room
    held = ~np.isnan(start)
    best = np.where(
        held, np.minimum(start + 2 * shank, last.bottom - 0.1 * shank * site.blind), last.bottom + 1.5 * shank
    )
    miss = (tip - np.minimum(best, end)) / shank
    grip = np.where(
        held, (tip - start) / np.minimum(shank, (last.bottom - start).clip(0.1)), (tip - last.bottom) / shank
    )
    enough = np.select([grip >= 0.79, grip > 0, site.blind & ~held], [1, 0.9, 0.9], 0.65)
    return (1 - 0.15 * np.abs(miss) / (np.abs(miss) + 5)) * enough * (tip <= end + 0.01)


def _pin_lengths(depth: float, m: np.ndarray) -> np.ndarray:
    """A pin is best half in, and a set screw wholly."""
    best = np.where(m["recess"] < 0.2 * m["shank"], 2 * depth, depth).clip(0.1)
    return (1 - 0.04 * np.log(m["length"].clip(0.1) / best) ** 2).clip(0.5) * (m["length"] > 0.8 * m["shank"])


def is_washer(m: np.ndarray) -> np.ndarray:
    """Thinner than its wall is wide, which bearings and bushes are not."""
    return m["length"] < 0.38 * (np.where(m["shank"] > 0, m["shank"], m["outer"]) - m["bore"])


def _whole(m: np.ndarray) -> np.ndarray:
    """Just under 1. It puts a bearing before its own rings."""
    return 1 - 0.02 * m["bore"] / m["outer"]


def _seated(site: Site, index: int, mates: np.ndarray) -> Way:
    """Bearings and bushes, by their outside."""
    step = site.steps[index]
    rows, m = _between(mates, "shank", step.diameter * 0.995 - 0.25, step.diameter + 0.11)
    depth, width = max(step.bottom - step.top, 0.1), m["reach"].clip(0.1)
    other = (0.94 if step.diameter > 9.5 else 0.85) - 0.05 * np.abs(np.log(width / depth)).clip(0, 1)
    score = np.where(np.abs(width - depth) < 0.15, 1.02, other) - 0.1 * np.abs(m["shank"] - step.diameter)
    floored = site.blind or step is not site.steps[-1]
    if floored:  # A seat that is much too shallow, or too deep, is rather a counterbore.
        score *= np.select([width > 1.6 * depth, width < depth - 1.1], [0.85, 0.95], 1)
    else:  # And a hole of a screw's normal clearance is that, whatever the plate's thickness.
        score = score.clip(0, 0.975)
    score *= np.where(is_washer(m), 0.5, 1) * (m["through"] > 0) * (m["sleeve"] > 0.55) * _whole(m)
    score *= np.where(m["outer"] > 1.05 * m["shank"], 0.99, 1) * (1 if index == site.chosen else 0.8)

    def reason(i: int) -> str:
        sizes = f"{mm(width[i])} mm wide in {mm(depth)}, Ø{mm(m['bore'][i])} bore"
        return f"Ø{mm(m['shank'][i])} outside in Ø{mm(step.diameter)}, {sizes}"

    return Way("seat", rows, score.clip(0, 1), reason)


def _on_rim(step: Step, mates: np.ndarray) -> Way:
    """The nuts and washers of the screw that the hole is for."""
    rows, m = _between(mates, "bore", step.diameter / 1.35, step.diameter * 1.35)
    nut = threads.suit(m["bore"], step.diameter)
    near = 1 - np.abs(np.log(m["bore"] / step.diameter))
    score = np.select([m["sides"] > 0, is_washer(m)], [0.55 * np.where(nut.nominal, 0.9, nut.clear), 0.5 * near], 0)
    score *= (m["through"] > 0) & (m["outer"] > 1.1 * step.diameter) & (m["outer"] < 6 * step.diameter)
    return Way("rim", rows, score, lambda i: f"Ø{mm(m['bore'][i])} bore on the rim of Ø{mm(step.diameter)}")


def _on_shaft(site: Site, mates: np.ndarray) -> Way:
    """Pulleys, collars and bearings; on a screw, nuts come before them."""
    shaft = site.steps[0]
    rows, m = _between(mates, "bore", shaft.diameter * 0.75, shaft.diameter * 1.2)
    play, nut = m["bore"] - shaft.diameter, (m["sides"] > 0) & (m["outer"] < 2.6 * shaft.diameter)
    stout = m["flats"] > (1.43 if shaft.diameter > 4 else 1.7) * shaft.diameter  # Not the nut of the size below.
    tapped = stout & threads.suit(np.full(len(m), shaft.diameter), m["bore"]).tapped
    snug = (play > -0.03) & (play < 0.2 + 0.01 * shaft.diameter)
    kinds = [nut & (snug | tapped), is_washer(m) & (play > -0.03), snug]
    score = np.select(kinds, [1, 0.85, 0.8] if site.threaded else [0.85, 0.65, 1], 0.4 * (play > 0))
    score = score * (1 - 0.3 * np.abs(play) / shaft.diameter) * _whole(m) * np.where(m["offset"] < 0.1, 1, 0.7)
    score *= np.where((m["through"] > 0) & (m["through"] < 0.97 * m["bore"]), 0.9, 1)
    free = min([shaft.bottom, *(step.top for step in site.steps[1:])])
    score *= 1 - 0.6 * (1 - free / m["depth"].clip(0.1)).clip(0, 1) ** 2 - 0.02 * (m["depth"] > free)

    def reason(i: int) -> str:
        length = f"{mm(round(m['depth'][i], 1))} mm long on {mm(round(free, 1))}"
        return f"Ø{mm(m['bore'][i])} {'thread' if nut[i] else 'bore'} on Ø{mm(shaft.diameter)}, {length}"

    return Way("bore", rows, score, reason)


def _trapped(site: Site, mates: np.ndarray) -> Way:
    """Nuts, and after them the heads of bolts."""
    rows, m = _between(mates, "flats", site.flats * 0.97 - 0.6, site.flats + 0.03)
    nut, hole = m["through"] > 0, site.steps[0].diameter if site.steps else 0
    height = np.where(nut, m["length"], m["length"] - m["reach"]).clip(0.1)
    score = np.where(nut, 1, 0.8 * is_screw(m) * (m["shank"] < hole + 0.02)) * (m["sides"] == site.sides)
    score = score * (1 - 0.5 * (site.flats - m["flats"]).clip(0) / site.flats)
    score *= np.where(height < site.depth + 0.05, 1, 0.96) - 0.02 * np.abs(np.log(height / site.depth)).clip(0, 1)
    if hole:
        score *= np.where(nut & (np.abs(np.log(m["bore"].clip(0.1) * 1.08 / hole)) > 0.25), 0.85, 1)

    def reason(i: int) -> str:
        return f"{mm(m['flats'][i])} across flats in {mm(site.flats)}, {mm(height[i])} mm high in {mm(site.depth)}"

    return Way("flats", rows, score, reason)


def _patterns(site: Site, mates: np.ndarray) -> Way:
    """Motors, fans and brackets."""
    laid = matching.layings(site, mates)

    def reason(i: int) -> str:
        m, slot = mates[laid.part[i]], laid.slot[i]
        boss = f", Ø{mm(m['boss'][slot])} boss in Ø{mm(laid.opening[i])}" if m["boss"][slot] else ""
        return f"{m['count'][slot]:.0f} holes{_layout(m['points'][slot][: int(m['count'][slot])])}{boss}"

    return Way("pattern", laid.part, laid.score, reason)


def _layout(points: np.ndarray) -> str:
    pattern = patterns.pattern_of(np.column_stack([points.real, points.imag, 0 * points.real]).astype(float))
    sides = [
        mm(step * (count - 1))
        for step, count in zip(np.linalg.norm(pattern.steps, axis=1), pattern.counts, strict=True)
    ]
    if pattern.kind == "grid":
        return f" on a {sides[0]} mm square" if sides[0] == sides[1] else f" on {sides[0]} by {sides[1]} mm"
    if pattern.kind == "circle":
        return f" on a Ø{mm(2 * pattern.radius)} circle"
    return f" over {sides[0]} mm" if sides else " in the same places"
