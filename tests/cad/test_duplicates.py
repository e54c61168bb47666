"""The copies and near twins of a library."""

import json

import FreeCAD
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval import Library, duplicates
from sketchretrieval.cli.main import main
from sketchretrieval.library.comparing import Examined, differences


def plate(*holes, length=100):
    return Part.makeBox(length, 60, 8).cut([Part.makeCylinder(d / 2, 8, Vector(x, y)) for x, y, d in holes])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder, notched = tmp_path_factory.mktemp("duplicates") / "parts", plate((20, 20, 5)).cut(Part.makeBox(3, 3, 3))
    folder.mkdir()
    turned = plate((20, 20, 6)).transformed(Placement(Vector(9, 9, 9), Rotation(20, 30, 40)).toMatrix(), copy=True)
    shapes = {
        "a": plate((20, 20, 5)),
        "bored": turned,
        "moved": plate((25, 20, 5)),
        "left": notched,
        "right": notched.mirror(Vector(), Vector(1, 0, 0)),
        "&ltlong": plate((20, 20, 5), length=120),
    }
    for name, shape in shapes.items():
        shape.exportStep(str(folder / f"{name}.step"))
    original, frame = FreeCAD.newDocument(), FreeCAD.newDocument()
    original.addObject("Part::Feature", "Plate").Shape = shapes["&ltlong"]
    original.saveAs(str(folder / "plate.FCStd"))
    frame.saveAs(str(folder / "frame.FCStd"))
    row = frame.addObject("App::Link", "Row")
    row.LinkedObject, row.ElementCount = original.Plate, 2
    frame.recompute()
    frame.save()
    library = Library(folder, folder.parent / "home")
    library.update(jobs=1)
    return library


def test_copies_and_twins_come_with_their_uses_and_differences(library):
    (copies,), (twins,) = duplicates(library)
    assert [(one.part.file, [user.file for user in one.used_in]) for one in copies] == [
        ("plate.FCStd", ["frame.FCStd"]),
        ("&ltlong.step", []),
    ]
    found = {one.part.name: one.differences for one in twins}
    assert list(found) == ["a", "bored", "left", "moved", "right"]
    assert (list(found["bored"].dimensions), *found["bored"][1:3]) == (["Volume"], ["Ø5 through"], ["Ø6 through"])
    assert found["moved"] == ({}, [], [], ["Ø5 through"], False)


def test_the_differences_of_two_parts(library):
    parts = {part.file.partition(".")[0]: part for part in library.parts}

    def between(first, second):
        return differences(Examined(library, parts[first]), Examined(library, parts[second]))

    assert not any(between("plate", "&ltlong"))
    assert between("left", "right").mirrored
    assert between("a", "plate").dimensions["Length"] == pytest.approx((100, 120))


def test_the_command_prints_and_writes_a_page_and_deletes_nothing(library, tmp_path, capsys):
    before, command = (
        sorted(library.folder.iterdir()),
        ["--home", str(library.folder.parent / "home"), "duplicates", str(library.folder)],
    )
    assert main([*command, "--json", "--report", str(tmp_path / "page.html")]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [len(group) for kind in ("copies", "twins") for group in found[kind]] == [2, 5]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert (page.count("<img"), "&amp;ltlong" in page, "&ltlong" in page) == (6, True, False)
    assert main(command) == 0
    assert "Has Ø6 through" in capsys.readouterr().out
    assert sorted(library.folder.iterdir()) == before
