"""The features of a solid, from its geometry alone."""

from collections.abc import Iterator
from typing import get_args

from sketchretrieval.geometry.feature import Feature, FeatureKind
from sketchretrieval.geometry.recognition import grooves, holes, prisms
from sketchretrieval.geometry.recognition.names import mm
from sketchretrieval.geometry.recognition.repeats import repeated
from sketchretrieval.geometry.recognition.survey import Survey
from sketchretrieval.geometry.solid import Solid, connected, frame


def features(solid: Solid) -> list[Feature]:
    """By kind, holes first. No face belongs to two features, and those of the solid's main shape belong to none."""
    if not solid.borders:
        return []
    survey = Survey(solid)
    steps = grooves.grooves, holes.holes, prisms.islands, prisms.cuts, _blends
    found = repeated([feature for step in steps for feature in step(survey)])
    return sorted(found, key=lambda feature: (get_args(FeatureKind).index(feature.kind), -len(feature.frames)))


def _blends(survey: Survey) -> Iterator[Feature]:
    """One round or chamfer for each run of adjoining patches of one size."""
    named = {number: f"Chamfer {mm(*sizes.values())}°" for number, (sizes, _) in survey.chamfers.items()}
    for number, (sizes, _) in survey.rounds.items():
        named[number] = f"{'Fillet' if survey.patches[number].hollow else 'Round'} R{mm(sizes['radius'])}"
    pairs = [(b.left, b.right) for b in survey.solid.borders if named.get(b.left) == named.get(b.right)]
    pairs += [(number, twin) for number in survey.chamfers for twin in survey.twins(number)]
    for run in connected(sorted(named.keys() & survey.free), pairs):
        kind: FeatureKind = "round" if run[0] in survey.rounds else "chamfer"
        sizes, _ = (survey.rounds if kind == "round" else survey.chamfers)[run[0]]
        place, basis = survey.points(run).mean(axis=0), frame(survey.patches[run[0]].axis)
        yield survey.take(kind, named[run[0]], run, sizes, place, basis)
