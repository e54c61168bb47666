"""STEP, IGES and BREP."""

import gzip
import math
import re
import zipfile

import FreeCAD
import Import
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad.read import formats
from sketchretrieval.errors import InputError


def export(shape, path):
    {"s": shape.exportStep, "i": shape.exportIges, "b": shape.exportBrep}[path.suffix[1].lower()](str(path))
    return path


@pytest.mark.parametrize("name", ["é ネジ.step", "rod.STP", "rod.brep", "rod.BRP"])
def test_a_solid(tmp_path, facts, doc, name):
    (rod,) = facts(export(Part.makeCylinder(5, 30), tmp_path / name)).values()
    assert (rod.label, rod.kind, rod.author) == (name.split(".")[0], "solid", "")
    assert (rod.size, rod.volume) == (approx((10, 10, 30)), approx(750 * math.pi))
    assert list(FreeCAD.listDocuments()) == [doc.Name]
    assert FreeCAD.ActiveDocument is doc


@pytest.mark.parametrize("name", ["block.iges", "block.IGS"])
def test_the_loose_faces_of_an_iges_file_are_one_part(tmp_path, facts, name):
    (block,) = facts(export(Part.makeBox(1, 2, 3), tmp_path / name)).values()
    assert block.size == approx((1, 2, 3))


@pytest.mark.parametrize(("unit", "factor"), [("metre", 1000), ("inch", 25.4)])
def test_step_units_become_millimetres(tmp_path, facts, unit, factor):
    path = export(Part.makeBox(1, 2, 3), tmp_path / "block.step")
    millimetre = r"\( LENGTH_UNIT\(\) NAMED_UNIT\(\*\) SI_UNIT\(\.MILLI\.,\.METRE\.\) \);"
    other = {
        "metre": "( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT($,.METRE.) );",
        "inch": "( CONVERSION_BASED_UNIT('INCH',#9001) LENGTH_UNIT() NAMED_UNIT(#9003) );\n"
        "#9001 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#9002);\n"
        "#9002 = ( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) );\n"
        "#9003 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);",
    }
    path.write_text(re.sub(millimetre, other[unit], path.read_text(), count=1))
    assert facts(path)["Shape"].size == approx((factor, 2 * factor, 3 * factor))


def test_an_assembly_gives_itself_and_each_component_once(doc, box, tmp_path, facts):
    whole = doc.addObject("App::Part", "Table")
    whole.addObject(box(doc, "Top", (100, 60, 4), (0, 0, 50)))
    leg = box(doc, "Leg", (50, 4, 4))
    for x in (4, 100):
        link = doc.addObject("App::Link", "Link")
        link.LinkedObject, link.Placement = leg, Placement(Vector(x, 0, 0), Rotation(Vector(0, 1, 0), -90))
        whole.addObject(link)
    doc.recompute()
    Import.export([whole], str(tmp_path / "table.step"))
    table, *components = facts(tmp_path / "table.step").values()
    assert (table.kind, table.size, table.volume) == ("assembly", approx((100, 60, 54)), approx(25600))
    assert sorted(round(part.volume) for part in components) == [800, 24000]
    assert {part.label for part in components} == {"Top", "Leg"}
    assert table.uses == tuple(("", part.object) for part in components)


def test_the_author_of_a_step_file(tmp_path, facts):
    path = export(Part.makeBox(1, 1, 1), tmp_path / "block.step")
    path.write_text(re.sub(r"(FILE_NAME[^(]*\([^(]*\(\s*')[^']*", r"\1Ren\\X2\\00E9\\X0\\ O''Neil", path.read_text()))
    assert facts(path)["Shape"].author == "René O'Neil"


def test_a_surface_and_a_bare_curve(tmp_path, facts):
    sheet = facts(export(Part.makePlane(4, 5), tmp_path / "sheet.step"))["Shape"]
    assert (sheet.kind, sheet.volume, sheet.size) == ("surface", 0, approx((4, 5, 0)))
    with pytest.raises(InputError, match="no solid or surface"):
        formats.read(export(Part.makeLine((0, 0, 0), (1, 1, 1)), tmp_path / "line.step"))


def test_compressed_step_in_both_wrappings(tmp_path, facts):
    plain = export(Part.makeBox(1, 2, 3), tmp_path / "block.step")
    (tmp_path / "a.stpZ").write_bytes(gzip.compress(plain.read_bytes()))
    with zipfile.ZipFile(tmp_path / "b.stpz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plain, "ISO-10303.p21")
    for path in tmp_path / "a.stpZ", tmp_path / "b.stpz":
        assert [(part.label, part.size) for part in facts(path).values()] == [(path.stem, approx((1, 2, 3)))]
        path.write_bytes(path.read_bytes()[:-99])
        with pytest.raises(InputError, match="cut short"):
            formats.read(path)


def tessellate_first(path):
    """Give a STEP file's first solid as the triangles of a tetrahedron of 6 x 6 x 6."""
    text = path.read_text()
    found = re.search(r"ADVANCED_BREP_SHAPE_REPRESENTATION\('',\((#\d+),#\d+\)", text)
    added = (
        "#9001 = COORDINATES_LIST('',4,((0.,0.,0.),(6.,0.,0.),(0.,6.,0.),(0.,0.,6.)));\n"
        "#9002 = COMPLEX_TRIANGULATED_FACE('',#9001,4,(),$,(1,2,3,4),((2,3,4)),((1,3,2,4,3)));\n"
        "#9003 = TESSELLATED_SOLID('',(#9002),$);\n"
    )
    text = text.replace(found[0], f"TESSELLATED_SHAPE_REPRESENTATION('',({found[1]},#9003)")
    path.write_text(text.replace("DATA;\n", f"DATA;\n{added}"))
    return path


@pytest.mark.parametrize(("prefix", "factor"), [(".MILLI.", 1), (".CENTI.", 10)])
def test_tessellated_step(tmp_path, facts, prefix, factor):
    path = tessellate_first(export(Part.makeBox(1, 1, 1), tmp_path / "a.step"))
    path.write_text(path.read_text().replace(".MILLI.", prefix))
    (part,) = facts(path).values()
    assert (part.kind, part.size, part.volume) == ("mesh", approx([6 * factor] * 3), approx(36 * factor**3))


def test_an_assembly_with_a_tessellated_component(doc, box, tmp_path, facts):
    whole = doc.addObject("App::Part", "Whole")
    whole.addObjects([box(doc, at=(50, 0, 0)), box(doc, "Exact", (1, 2, 3))])
    doc.recompute()
    Import.export([whole], str(tmp_path / "a.step"))
    whole, *components = facts(tessellate_first(tmp_path / "a.step")).values()
    assert (whole.size, [part.volume for part in components]) == (approx((56, 6, 6)), approx([6, 36]))
