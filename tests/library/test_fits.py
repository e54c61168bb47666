import pytest

from sketchretrieval import Filters, Library, Site
from sketchretrieval.geometry.site import Step

FreeCAD = pytest.importorskip("FreeCAD")
SEAT = Site("hole", steps=(Step(22, 0, 7),))


def write(path, *rings):
    """Rings of an outside diameter, a bore and a width. Only the first shows."""
    import Part

    document = FreeCAD.newDocument()
    for at, (outside, bore, width) in enumerate(rings):
        ring = document.addObject("Part::Feature", "Ring")
        ring.Shape = Part.makeCylinder(outside / 2, width).cut(Part.makeCylinder(bore / 2, width))
        ring.Visibility = not at
    document.saveAs(str(path))
    FreeCAD.closeDocument(document.Name)


def test_what_fits_needs_no_names_and_a_whole_comes_before_its_pieces(tmp_path, home, inline):
    (folder := tmp_path / "parts").mkdir()
    write(folder / "a.FCStd", (30, 10, 9), (22, 9, 7))
    write(folder / "b.FCStd", (22, 8, 7))
    write(folder / "c.FCStd", (16, 5, 5))
    library = Library(folder, home)
    library.update()
    whole, piece = library.fits(SEAT)
    assert (whole.part.file, piece.part.file, piece.part.object) == ("b.FCStd", "a.FCStd", "Ring001")
    assert whole.reason.startswith("Ø22 outside in Ø22") and piece.score < 0.95 * whole.score
    assert [match.part for match in library.fits(SEAT, filters=Filters("bore 9"))] == [piece.part]
