"""A file that is cut short, mislabelled or corrupted gives a reason, and never a wrong shape."""

from pathlib import Path

import FreeCAD
import numpy as np
import Part
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from sketchretrieval.cad.read import formats
from sketchretrieval.errors import InputError
from sketchretrieval.indexing import workers

CAD = ["a.FCStd", "a.step", "a.iges", "a.brep"]
MESHES = ["a.stl", "text.stl", "a.ply", "text.ply", "a.off", "a.3mf"]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """One block of 2 x 3 x 4 in every format."""
    folder = tmp_path_factory.mktemp("whole")
    shape, mesh, document = Part.makeBox(2, 3, 4), trimesh.creation.box((2, 3, 4)), FreeCAD.newDocument()
    Part.show(shape)
    document.saveAs(str(folder / "a.FCStd"))
    FreeCAD.closeDocument(document.Name)
    for name, export in (("a.step", shape.exportStep), ("a.iges", shape.exportIges), ("a.brep", shape.exportBrep)):
        export(str(folder / name))
    for name in ("a.stl", "a.ply", "a.off", "a.3mf", "a.obj"):
        mesh.export(folder / name)
    mesh.export(folder / "text.stl", "stl_ascii")
    mesh.export(folder / "text.ply", encoding="ascii")
    return folder


def attempt(whole, name, data):
    """The readings of `data` under `name`, or None after a one-line refusal."""
    path = whole / f"changed {name}"
    path.write_bytes(data)
    try:
        return formats.read(path)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return None


@pytest.mark.parametrize("name", CAD + MESHES)
@seeded
@given(share=st.integers(0, 999))
def test_a_truncated_file_is_refused_or_whole(whole, name, share):
    data = (whole / name).read_bytes()
    if readings := attempt(whole, name, data[: len(data) * (999 - share) // 1000]):
        ((facts, mesh, *_),) = readings
        assert (facts.size, len(mesh.faces)) == (approx((2, 3, 4)), 12)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")  # trimesh, on garbled numbers.
@pytest.mark.parametrize("name", ["a.FCStd", "a.obj", *(name for name in MESHES if "ply" not in name)])
@seeded
@given(changes=st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupted_file_is_refused_or_gives_a_sound_mesh(whole, name, changes):
    data = bytearray((whole / name).read_bytes())
    for place, value in changes:
        data[place % len(data)] = value
    for facts, mesh, *_ in attempt(whole, name, bytes(data)) or ():
        assert np.isfinite([*mesh.vertices.flat, *facts.size, *facts.centre, facts.volume]).all()
        assert 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices)


def test_a_corner_far_past_the_last_point_of_a_ply_file_costs_only_that_file(whole, tmp_path):
    (tmp_path / "a.ply").write_bytes((whole / "a.ply").read_bytes()[:-1] + b"\x7f")
    with pytest.raises(InputError, match=r"crashed|damaged"):
        workers.once(workers.Limits(), formats.read, tmp_path / "a.ply")


@pytest.mark.parametrize("suffix", sorted(formats.SUFFIXES))
def test_empty_and_mislabelled_files(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    path.touch()
    with pytest.raises(InputError, match="empty"):
        formats.read(path)
    path.write_text("<html>404 Not Found</html>\n" * 20)
    with pytest.raises(InputError, match=r"not an? |no triangles"):
        formats.read(path)
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    with pytest.raises(InputError, match="git lfs pull"):
        formats.read(path)


def test_a_damaged_shape_is_named(doc, box, save, rewrite):
    box(doc)
    path = rewrite(
        save(doc), lambda m: {name: data[:400] if name.endswith(".brp") else data for name, data in m.items()}
    )
    with pytest.raises(InputError, match="stored shape of “Box” is damaged"):
        formats.read(path)


def test_a_missing_file_and_an_unknown_format(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        formats.read(tmp_path / "gone.stl")
    with pytest.raises(InputError, match=r"\.dwg is not one of"):
        formats.read(tmp_path / "a.dwg")


def test_backups_are_not_wanted():
    names = ["a.FCStd", "a.fcstd", "b.StL", "a.FCStd1", "a.20240101-120000.FCBak", "._a.FCStd", "notes.txt"]
    assert [name for name in names if formats.wanted(Path(name))] == names[:3]
