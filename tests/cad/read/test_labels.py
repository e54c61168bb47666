"""What parts are called, and whose they are."""

import FreeCAD
import Import
import pytest

import sketchretrieval as sr


def names(path, facts, indexed):
    return [indexed(path, name).name for name in facts(path)]


def test_a_body_keeps_the_name_that_it_was_created_with(doc, save, facts, indexed):
    for name in "Crank", "Rocker":
        doc.addObject("PartDesign::Body", name).newObject("PartDesign::AdditiveBox", "Box")
    assert names(save(doc, "linkage.FCStd"), facts, indexed) == ["Crank", "Rocker"]


def test_only_the_whole_takes_the_name_of_its_file(doc, box, save, facts, indexed, tmp_path):
    whole = doc.addObject("App::Part", "Part")
    whole.addObjects([box(doc), box(doc, size=(1, 2, 3))])
    assert names(save(doc, "608.FCStd"), facts, indexed) == ["608", "608 (Box)", "608 (Box001)"]


def test_the_components_of_a_step_file_do_not_share_its_name(doc, box, facts, indexed, tmp_path):
    rings = [box(doc), box(doc, size=(1, 2, 3))]
    rings[0].Label, rings[1].Label = "608", "Solid"
    doc.recompute()
    Import.export(rings, str(tmp_path / "608.step"))
    assert names(tmp_path / "608.step", facts, indexed) == ["608", "608 (Component1)", "608 (Component2)"]


@pytest.mark.parametrize("mode", ["copy", "link", "shape"])
def test_an_inserted_part_keeps_its_author_and_licence(doc, plate, box, save, facts, indexed, tmp_path, mode):
    plate(doc)
    doc.CreatedBy, doc.License = "A. Maker", "CC-BY 4.0"
    part = indexed(save(doc))
    project = FreeCAD.newDocument()
    project.CreatedBy, project.License = "Me", "All rights reserved"
    project.saveAs(str(tmp_path / "project.FCStd"))
    sr.insert(part, project, mode=mode)
    box(project)
    credits = [(found.author, found.licence) for found in facts(save(project, "project.FCStd")).values()]
    assert credits == [("A. Maker", "CC-BY 4.0"), ("Me", "All rights reserved")]
