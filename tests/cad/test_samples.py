"""The sample library."""

from contextlib import suppress

import FreeCAD
import numpy as np
import pytest

from sketchretrieval.cad import samples
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.read import formats
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import fits, mates
from sketchretrieval.geometry.site import Site


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return samples.build(tmp_path_factory.mktemp("samples"))


def test_every_sample_is_one_constrained_solid_that_takes_an_edit(built, facts):
    assert len(built) >= 40
    for path in (path for path in built if path.suffix == ".FCStd"):
        assert [(part.label, part.kind) for part in facts(path).values()] == [(path.stem, "body")]
        assert Archive.read(path).views["Body"].flag("Visibility")
        document = FreeCAD.openDocument(str(path))
        sketches, before = document.findObjects("Sketcher::SketchObject"), document.Body.Shape.Volume
        assert all(sketch.FullyConstrained for sketch in sketches), path.stem
        sketch, named = sketches[0], [rule for rule in sketches[0].Constraints if rule.Name][-1]
        sketch.setDatum(named.Name, FreeCAD.Units.Quantity(f"{named.Value * 1.02} mm"))
        document.recompute()
        shape = document.Body.Shape
        assert all(obj.isValid() for obj in document.Objects), path.stem
        assert (shape.isValid(), len(shape.Solids), abs(shape.Volume - before) > 1e-3) == (True, 1, True), path.stem
        FreeCAD.closeDocument(document.Name)


def test_the_motor_mount_has_a_sample_for_each_of_its_holes(built):
    drive = [path for path in built if path.parent.name == "Drive" or path.stem == "Hexagon nut M6"]
    readings = [reading for path in drive for reading in formats.read(path)]
    table = np.concatenate([mates.describe(reading.mesh) for reading in readings])
    mount = FreeCAD.openDocument(str(next(path for path in drive if path.stem == "Motor mount"))).Body
    offers = {}
    for number in range(len(mount.Shape.Faces)):
        with suppress(InputError):
            site = Site.of(mount, f"Face{number + 1}")
            offers[site.name] = readings[fits.scores(site, table).argmax()].facts.label
    assert offers.items() >= {
        ("face with 9 holes", "Stepper motor NEMA 17"),
        ("Ø3.4 hole", "Cap screw M3x8"),
        ("Ø5.5 hole", "Cap screw M5x12"),
        ("Ø22 hole", "Ball bearing 608"),
        ("10.2 mm hexagon pocket", "Hexagon nut M6"),
    }
    assert (readings[-1].facts.label, readings[-1].facts.kind) == ("Shaft support", "solid")


def test_a_second_build_adds_what_is_missing_and_keeps_edits(built):
    kept, steps = built[0].stat().st_mtime_ns, []
    built[1].unlink()
    assert samples.build(built[0].parents[1], lambda *step: steps.append(step)) == built
    assert (built[0].stat().st_mtime_ns, built[1].exists(), steps[-1]) == (kept, True, (len(built), len(built)))
    assert {path for path in built[0].parents[1].rglob("*") if path.is_file()} == set(built)
