"""Mesh formats, as exporters really write them."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from sketchretrieval import limits
from sketchretrieval.cad.read import formats
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Mesh

BLOCK = trimesh.creation.box((2, 3, 4))


def exported(kind, **options):
    data = BLOCK.export(file_type=kind, **options)
    return data.encode() if isinstance(data, str) else data


FORMS = {
    "binary.stl": exported("stl"),
    "binary that begins like text.STL": b"solid " + exported("stl")[6:],
    "padded.stl": exported("stl") + bytes(10),
    "text.stl": exported("stl_ascii"),
    "windows.stl": b"\xef\xbb\xbf" + exported("stl_ascii").replace(b"\n", b"\r\n"),
    "latin.stl": exported("stl_ascii").replace(b"solid", b"solid pi\xe8ce", 1),
    "plain.obj": exported("obj"),
    "missing material.OBJ": b"mtllib gone.mtl\nusemtl steel\nvt 0 0\n" + exported("obj"),
    "stray point.obj": exported("obj") + b"\nv 99 99 99\n",
    "plain.off": exported("off"),
    "binary.ply": exported("ply"),
    "text.ply": exported("ply", encoding="ascii"),
    "plain.3mf": exported("3mf"),
    "end solid.stl": exported("stl_ascii").replace(b"endsolid", b"end solid"),
    "vertex in its name.stl": exported("stl_ascii").replace(b"solid", b"solid vertex of a normal solid", 1),
    "no keyword.off": exported("off").removeprefix(b"OFF\n"),
    "colours.off": re.sub(rb"(?m)^(\S+\.\d+ .*|3 .*)$", rb"\1 0.5 0.5 0.5 1.0", b"C" + exported("off")),
    "textures that are not there.obj": re.sub(rb"(?m)^(f \d+)", rb"\1/7/9", exported("obj")),
    "continued.obj": exported("obj").replace(b"\nf ", b"\nf \\\n"),
}
TYPED = {
    "tabs": (b" ", b"\t"),
    "indented": (b"\n", b"\n  "),
    "blank lines": (b"\n", b"\r\n\r\n"),
    "old Mac": (b"\n", b"\r"),
    "remarks": (b"\n", " # geprüft\n".encode()),
}
FORMS |= {
    f"{habit} {name}": FORMS[name].replace(*change)
    for habit, change in TYPED.items()
    for name in ("text.stl", "plain.obj", "plain.off", "text.ply")
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_block(tmp_path, facts, name):
    (tmp_path / name).write_bytes(FORMS[name])
    (block,) = facts(tmp_path / name).values()
    assert (block.kind, block.size, block.volume) == ("mesh", approx((2, 3, 4)), approx(24))


@pytest.mark.parametrize(("unit", "factor"), [(b"inch", 25.4), (b"meter", 1000)])
def test_3mf_units(tmp_path, facts, rewrite, unit, factor):
    (tmp_path / "a.3mf").write_bytes(FORMS["plain.3mf"])
    path = rewrite(tmp_path / "a.3mf", lambda m: {name: data.replace(b"millimeter", unit) for name, data in m.items()})
    assert facts(path)["Mesh"].size == approx(np.multiply((2, 3, 4), factor))


@pytest.mark.parametrize("name", ["a.obj", "a.off", "a.ply"])
def test_concave_faces_stay_concave_among_faces_of_other_sizes(tmp_path, name):
    outline = [(0, 0), (9, 0), (9, 8), (6, 8), (6, 2), (3, 2), (3, 8), (0, 8)]
    points = np.array([(x, y, z) for z in (0, 5) for x, y in outline], "<f4")
    faces = [range(7, -1, -1), range(8, 16), *([i, (i + 1) % 8, (i + 1) % 8 + 8, i + 8] for i in range(8))]

    def rows(start, table):
        return "".join(f"{start}{' '.join(map(str, row))}\n" for row in table).encode()

    head = "ply\nformat binary_little_endian 1.0\nelement vertex 16\nproperty float x\nproperty float y\n"
    head += "property float z\nelement face 10\nproperty list uchar uchar vertex_index\nend_header\n"
    counted = [(len(face), *face) for face in faces]
    forms = {
        "a.obj": rows("v ", points) + rows("f ", (np.add(face, 1) for face in faces)),
        "a.off": b"OFF 16 10 0\n" + rows("", points) + rows("", counted),
        "a.ply": head.encode() + points.tobytes() + b"".join(map(bytes, counted)),
    }
    (tmp_path / name).write_bytes(forms[name])
    ((facts, mesh, *_),) = formats.read(tmp_path / name)
    assert (facts.volume, np.linalg.norm(triangles.area_vectors(mesh), axis=1).sum()) == approx((270, 108 + 230))


def test_a_face_that_runs_around_a_hole(tmp_path):
    points = "".join(f"v {x} {y} 0\n" for x, y in [(0, 0), (9, 0), (9, 9), (0, 9), (3, 3), (3, 6), (6, 6), (6, 3)])
    (tmp_path / "a.obj").write_text(f"{points}f 1 2 3 4 1 5 6 7 8 5")
    assert np.linalg.norm(triangles.area_vectors(formats.read(tmp_path / "a.obj")[0].mesh), axis=1).sum() == approx(72)


def test_relative_indices_count_back_from_their_own_line(tmp_path, facts):
    def block(shift):
        points = "".join("v {} {} {}\n".format(*point) for point in BLOCK.vertices + shift)
        return "o block\n" + points + "".join("f {} {} {}\n".format(*face) for face in BLOCK.faces - 8)

    (tmp_path / "a.obj").write_text(block(0) + block(10))
    assert facts(tmp_path / "a.obj")["Mesh"].size == approx((12, 13, 14))


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("none.stl", bytes(84), "no triangles"),
        ("points.obj", b"v 0 0 0\nv 1 1 1\n", "no triangles"),
        ("line.obj", b"v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n", "no area"),
        ("nan.obj", b"v 0 0 0\nv 1 0 nan\nv 0 1 0\nf 1 2 3\n", "not finite"),
        ("index.off", b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n", "damaged"),
    ],
)
def test_a_mesh_that_is_none_says_why(tmp_path, name, data, reason):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=reason):
        formats.read(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "name", "unit"),
    [
        ("TRIANGLES", "binary.stl", "triangles"),
        ("FILE_BYTES", "plain.obj", "bytes"),
        ("UNPACKED_BYTES", "plain.3mf", "unpacked"),
    ],
)
def test_limits_are_named(tmp_path, monkeypatch, limit, name, unit):
    monkeypatch.setattr(limits, limit, 11)
    (tmp_path / name).write_bytes(FORMS[name])
    with pytest.raises(InputError, match=f"{unit}, and the limit is 11"):
        formats.read(tmp_path / name)


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.tuples(*[st.floats(-3, 3)] * 3), st.tuples(*[st.floats(-1e4, 1e4)] * 3), st.sampled_from([1, -1]))
def test_volume_does_not_depend_on_the_pose_and_an_open_mesh_has_none(angles, shift, mirror):
    matrix = trimesh.transformations.compose_matrix(scale=(mirror, 1, 1), angles=angles, translate=shift)
    block = triangles.moved(Mesh(BLOCK.vertices, BLOCK.faces), matrix)
    tube = Mesh(block.vertices, block.faces[BLOCK.face_normals[:, 2] == 0])
    assert triangles.enclosed_volume(block) == approx(24)
    assert triangles.enclosed_volume(tube) == triangles.enclosed_volume(Mesh(block.vertices, block.faces[1:])) == 0


def test_without_freecad_meshes_are_read_and_cad_formats_say_what_they_need(tmp_path):
    (tmp_path / "a.stl").write_bytes(FORMS["binary.stl"])
    (tmp_path / "a.step").write_text("ISO-10303-21;")
    script = (
        "import sys; sys.modules['FreeCAD'] = None\n"
        "from pathlib import Path; from sketchretrieval.cad.read.formats import read\n"
        "print(round(read(Path(sys.argv[1], 'a.stl'))[0].facts.volume)); read(Path(sys.argv[1], 'a.step'))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, cwd=Path(__file__).parents[3]
    )
    assert done.stdout.strip() == "24"
    assert ".step files need FreeCAD" in done.stderr
