"""The fillets and chamfers that are better made as the last features of a history than drawn into its profiles."""

from collections import defaultdict
from typing import Literal

import numpy as np

from sketchretrieval.cad.rebuild.skin import Skin
from sketchretrieval.cad.rebuild.steps import Blend
from sketchretrieval.geometry.recognition.blends import chamfers, rounds
from sketchretrieval.geometry.solid import TILT, Patch, connected, parallel

Kinds = dict[int, tuple[Literal["Fillet", "Chamfer"], float]]  # By patch, the kind and size of its blend.
_TO_EDGE = {"Fillet": 2**0.5 - 1, "Chamfer": 0.5**0.5}  # From the middle of a blend of size 1 to its square edge.


def choices(skin: Skin) -> list[Kinds]:
    """Sets of blends to try leaving for last: all that belong in no profile, then only those that turn corners."""
    patches, around = skin.solid.patches, skin.solid.around
    kinds: Kinds = {number: ("Fillet", round(size["radius"], 6)) for number, (size, _) in rounds(skin.solid).items()}
    for number, (size, _) in chamfers(skin.solid).items():
        if abs(size["angle"] - 45) < 0.01:
            kinds[number] = "Chamfer", round(size["size"], 6)
    for number, borders in enumerate(around):
        beside = {kinds.get(border.right) for border in borders}
        corner = len(borders) == 3 and len(beside) == 1 and number not in kinds  # The facet where three meet.
        if corner and (kind := beside.pop()) and skin.areas[number] < 2 * kind[1] ** 2:
            kinds[number] = kind
    pairs = ((b.left, b.right) for b in skin.solid.borders if kinds.get(b.left) == kinds.get(b.right))
    main = max(np.eye(3), key=lambda way: sum(_swept(patch, way) for patch in patches) + _capping(skin, way))
    runs = [
        run
        for run in connected(kinds, pairs)
        if not all(_swept(patches[number], main) for number in run)
        and not all(patches[number].surface == "cone" and patches[number].coaxial(patches[run[0]]) for number in run)
        and not all(patches[number].full and _turned(skin, patches[number]) for number in run)
    ]
    bent = [
        run
        for run in runs
        if len({(patches[number].surface, *np.abs(patches[number].axis).round(3)) for number in run}) > 1
    ]
    sets = [runs, bent] if len(bent) < len(runs) else [runs]
    return [{number: kinds[number] for run in chosen for number in run} for chosen in sets if chosen]


def steps(skin: Skin, kinds: Kinds) -> list[Blend]:
    """One feature for each kind and size, the largest first."""
    places = defaultdict(list)
    for number, kind in kinds.items():
        if skin.areas[number] and any(border.right not in kinds for border in skin.solid.around[number]):
            point, normal = skin.middle(number)
            hollow = kind[0] == "Fillet" and skin.solid.patches[number].hollow
            places[kind].append(point + normal * kind[1] * _TO_EDGE[kind[0]] * (-1 if hollow else 1))
    order = sorted(places, key=lambda kind: -kind[1])
    return [Blend(kind=kind, size=size, places=np.array(places[kind, size])) for kind, size in order]


def _turned(skin: Skin, ring: Patch) -> bool:
    """Whether much of the solid is round about the axis of `ring`."""
    round_ = np.array([bool(patch.sweep) for patch in skin.solid.patches])
    coaxial = round_ & [patch.coaxial(ring) for patch in skin.solid.patches]
    return skin.areas[coaxial].sum() > min(skin.areas.sum() / 5, 0.7 * skin.areas[round_].sum())


def _swept(patch: Patch, way: np.ndarray) -> bool:
    """Whether it could be the side of a pad."""
    return (
        abs(patch.axis @ way) < TILT
        if patch.surface == "plane"
        else patch.surface == "cylinder" and parallel(patch.axis, way)
    )


def _capping(skin: Skin, way: np.ndarray) -> float:
    """How many patches could be the end of a pad, and as a fraction their share of the area."""
    caps = np.array([patch.surface == "plane" and parallel(patch.axis, way) for patch in skin.solid.patches])
    return caps.sum() + skin.areas[caps].sum() / skin.areas.sum()
