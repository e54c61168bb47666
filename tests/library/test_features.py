"""A part's features, asked of its library."""

import os
from dataclasses import replace

import FreeCAD  # noqa: F401
import Part
import pytest

import sketchretrieval as sr
from sketchretrieval.library import features
from tests.geometry.solids import CASES, bore


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("features")
    pair = Part.makeCompound([bore(9, 80), CASES["drilled"].shape()])
    pair.exportStep(str(folder / "pair.step"))
    library = sr.Library(folder, home=tmp_path_factory.mktemp("home"))
    library.update(jobs=1)
    return library


@pytest.fixture
def whole(library):
    return next(match.part for match in library.search(None) if match.part.object == "Shape")


def test_faces_are_those_of_the_file_as_freecad_reads_it(library, whole):
    (hole,) = library.features(whole)
    faces = Part.read(str(whole.path)).Faces
    assert (hole.kind, hole.name) == ("hole", "Ø6, 6 deep")
    assert sorted(type(faces[index].Surface).__name__ for index in hole.faces) == ["Cone", "Cylinder"]
    assert max(faces[index].BoundBox.XMax for index in hole.faces) == pytest.approx(3)


def test_a_crash_costs_only_that_answer(library, whole):
    class Fatal:
        name = "fatal"

        def __reduce__(self):
            return os.abort, ()

    with pytest.raises(sr.InputError, match=r"“fatal” cannot be listed.*crash"):
        features.listed(Fatal(), None, library.limits)
    assert len(library.features(whole)) == 1


def test_a_file_that_has_changed_is_refused(library, whole):
    with pytest.raises(sr.InputError, match="has changed"):
        library.features(replace(whole, digest="other"))
