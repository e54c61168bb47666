"""Open documents, and the paths that FreeCAD gives."""

import subprocess
import sys
from pathlib import Path

import FreeCAD
import numpy as np
import pytest
from pytest import approx

from sketchretrieval.cad import live, paths
from sketchretrieval.cad.samples.profiles import rectangle
from sketchretrieval.errors import InputError


def test_a_snapshot_holds_unsaved_work_and_finds_linked_files(doc, box, tmp_path, facts):
    doc.recompute([box(doc)])
    doc.saveAs(str(tmp_path / "block.FCStd"))
    top = FreeCAD.newDocument("Top")
    top.saveAs(str(tmp_path / "top.FCStd"))
    row = top.addObject("App::Link", "Row")
    row.LinkedObject, row.ElementCount = doc.Box, 2
    box(top, "New", (1, 2, 3))
    top.recompute()
    (tmp_path / "elsewhere").mkdir()
    found = facts(live.snapshot(top, tmp_path / "elsewhere"))
    assert {name: part.volume for name, part in found.items()} == approx({"Row": 12000, "New": 6})
    assert ("block.FCStd", "Box") in found["Row"].uses
    assert (top.Label, top.FileName) == ("top", str(tmp_path / "top.FCStd"))


def test_the_mesh_of_an_object(doc, plate):
    assert np.ptp(live.mesh_of(plate(doc).body).vertices, axis=0) == approx((40, 30, 5))
    with pytest.raises(InputError, match="no faces"):
        live.mesh_of(doc.Sketch)


def test_the_strokes_of_a_sketch_have_y_down(doc):
    sketch = doc.addObject("Sketcher::SketchObject", "Sketch")
    with pytest.raises(InputError, match="no lines"):
        live.strokes_of(sketch)
    rectangle(8, 2, y=5)(sketch)
    sketch.setConstruction(1, True)
    strokes = live.strokes_of(sketch)
    points = np.concatenate(strokes)
    assert (len(strokes), *points.min(axis=0), *points.max(axis=0)) == approx((3, -4, -6, 4, -4))


def test_a_worker_started_from_inside_freecad_finds_freecad_and_this_package(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", "FreeCAD")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    executable, environment = paths.python_command()
    subprocess.run(
        [executable, "-c", "import sketchretrieval.cad.read.fcstd"], env=environment, cwd=tmp_path, check=True
    )


def test_user_files_lie_in_freecads_folders():
    assert paths.config_dir().parent == Path(FreeCAD.getUserConfigDir())
    assert paths.data_dir().parent == Path(FreeCAD.getUserAppDataDir())


def test_freecad_is_always_imported_before_part():
    """The other order ends in a segmentation fault."""
    for path in Path(paths.__file__).parent.rglob("*.py"):
        before, found, _ = path.read_text("utf-8").partition("\nimport Part\n")
        assert not found or "\nimport FreeCAD" in before, path.name
