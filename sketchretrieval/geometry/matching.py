"""Laying the hole patterns of many parts on the holes of one face, in every rotation."""

from typing import NamedTuple

import numpy as np
import scipy

from sketchretrieval.geometry.site import Site

PLAY = 0.25  # Millimetres by which a hole may miss its match.
_HOLES = 80  # Of one size, the nearest to the site's origin are tried,
_TRIES = 64  # and a pattern on this many pairs of them.


class Layings(NamedTuple):
    """One row for each way in which a pattern lies on the face."""

    part: np.ndarray  # Its row among the mates,
    slot: np.ndarray  # and which of its patterns.
    middle: np.ndarray  # Where its middle falls, as x + iy,
    turn: np.ndarray  # and its rotation, as a complex number of length 1.
    drill: np.ndarray  # The diameter of the face's holes.
    opening: np.ndarray  # The widest boss that the face has room for in the middle.
    score: np.ndarray  # 0 if the holes match but a boss is in the way.


def layings(site: Site, mates: np.ndarray) -> Layings:
    places = np.array([circle.place for circle in site.circles], complex)
    diameters, drills = np.array([circle[1:] for circle in site.circles]).reshape(-1, 2).T
    found = [Layings(*(np.zeros(0, kind) for kind in (int, int, complex, complex, float, float, float)))]
    sizes, counts = np.unique(drills[drills > 0].round(1), return_counts=True)
    for size in sizes[counts > 1]:
        group = np.flatnonzero(drills.round(1) == size)
        part, slot, middle, turn = _laid(places[group[np.argsort(np.abs(places[group]))[:_HOLES]]], size, mates)
        count, drill, boss, hollow = (mates[name][part, slot] for name in ("count", "drill", "boss", "opening"))
        apart = 2 * np.abs(middle[:, None] - places)
        opening = np.where(drills > 0, diameters - apart, 0).max(axis=1).clip(0)
        within = (drills == 0) & (apart < mates["span"][part, slot][:, None])
        standing = np.where(within, diameters + apart, 0).max(axis=1)
        score = 0.55 + 0.25 * np.minimum(count / len(group), len(group) / count) + 0.12 * (count > 2)
        score += 0.04 * (boss > 0) * (1 + boss / np.maximum(opening, 1e-3)) - 0.05 * np.abs(np.log(drill / size))
        score *= (boss <= opening + 0.05) & (standing <= hollow + 0.05)
        found.append(Layings(part, slot, middle, turn, np.full(len(part), drills[group[0]]), opening, score.clip(0, 1)))
    return Layings(*map(np.concatenate, zip(*found, strict=True)))


def _laid(holes: np.ndarray, size: float, mates: np.ndarray) -> tuple[np.ndarray, ...]:
    """A pattern's two farthest points go on each pair of holes that is as far apart; the rest must then find holes."""
    first, second = np.nonzero(~np.eye(len(holes), dtype=bool))
    order = np.argsort(np.abs(holes[second] - holes[first]).round(3), kind="stable")
    starts, chords = holes[first[order]], (holes[second] - holes[first])[order]
    drills, lengths = mates["drill"], np.abs(chords).round(3)
    part, slot = np.nonzero((drills > size / 1.7) & (drills < size * 1.7))
    low, high = (np.searchsorted(lengths, mates["span"][part, slot] + miss) for miss in (-2 * PLAY, 2 * PLAY))
    tries = np.minimum(high - low, _TRIES)
    pair = np.arange(tries.sum()) + np.repeat(low + tries - np.cumsum(tries), tries)
    part, slot = part.repeat(tries), slot.repeat(tries)
    points = mates["points"][part, slot].astype(complex)
    turn = np.exp(1j * np.angle(chords[pair] * (points[:, 1] - points[:, 0]).conj()))
    middle = starts[pair] + chords[pair] / 2 - turn * points[:, :2].mean(axis=1)
    laid = middle[:, None] + turn[:, None] * points[:, 2 : int(mates["count"][part, slot].max(initial=2))]
    tree = scipy.spatial.KDTree(np.column_stack([holes.real, holes.imag]))
    good = (tree.query(np.stack([laid.real, laid.imag], axis=-1), distance_upper_bound=PLAY)[0] < PLAY).all(axis=1)
    return part[good], slot[good], middle[good], turn[good]
