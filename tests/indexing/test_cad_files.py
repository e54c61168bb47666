import pytest

from sketchretrieval import Library

FreeCAD = pytest.importorskip("FreeCAD")
Part = pytest.importorskip("Part")


@pytest.fixture
def document():
    made = []

    def new(path, shape=None):
        made.append(document := FreeCAD.newDocument(path.stem))
        if shape:
            document.addObject("Part::Feature", "Solid").Shape = shape
            document.recompute()
        document.saveAs(str(path))
        return document

    yield new
    for each in reversed(made):
        FreeCAD.closeDocument(each.Name)


def bush(hole=4.0):
    return Part.makeCylinder(10, 5).fuse(Part.makeCylinder(7, 15)).cut(Part.makeCylinder(hole, 15)).removeSplitter()


def test_three_formats_are_one_part_from_the_richest(tmp_path, home, inline, document):
    library = Library(tmp_path, home)
    bush().exportStl(str(tmp_path / "bush.stl"))
    library.update()
    document(tmp_path / "bush.FCStd", bush())
    bush().exportStep(str(tmp_path / "other name.step"))
    bush(4.05).exportStep(str(tmp_path / "wider.step"))
    assert library.update().described == 2  # The solid in place of its mesh, and the wider bush.
    assert [(match.part.file, match.part.also) for match in library.search(None)] == [
        ("bush.FCStd", ("other name.step", "bush.stl")),
        ("wider.step", ()),
    ]
    assert Library(tmp_path, tmp_path / "fresh").update().described == 2


def test_an_assembly_follows_the_files_that_it_links(tmp_path, home, inline, document):
    source, assembly = document(tmp_path / "bush.FCStd", bush()), document(tmp_path / "pair.FCStd")
    group = assembly.addObject("App::Part", "Pair")
    for x in (0, 30):
        link = group.newObject("App::Link", "Link")
        link.LinkedObject = source.Solid
        link.Placement.Base = FreeCAD.Vector(x, 0, 0)
    assembly.recompute()
    assembly.save()
    library = Library(tmp_path, home)
    library.update()
    single, pair = library.parts
    assert (library.used_in(single), library.used_in(pair)) == ([pair], [])

    source.Solid.Shape = bush(5)
    source.save()
    library.update_file(tmp_path / "bush.FCStd")
    assert library.parts[1].volume == pytest.approx(2 * bush(5).Volume)

    hidden = (tmp_path / "bush.FCStd").rename(tmp_path / "bush.away")
    assert [entry.file for entry in library.update().skipped] == ["pair.FCStd"]
    hidden.rename(tmp_path / "bush.FCStd")
    assert (library.update().parts, library.status()) == (2, "current")
