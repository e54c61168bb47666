"""The files of other workbenches. Those that FreeCAD does not ship are imitated by their classes and properties."""

import FreeCAD
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from sketchretrieval.cad import archive, source
from sketchretrieval.cad.read import formats

PLACES = [Placement(Vector(x, 0, 0), Rotation()) for x in (0, 40)]


def add(document, kind, name, proxy="", extension="", **values):
    """A value of (type, value) is a property that the object does not have yet."""
    obj = document.addObject(kind, name)
    if extension:
        obj.addExtension(extension)
    if proxy:
        module, _, title = proxy.rpartition(".")
        obj.Proxy = type(title, (), {"__module__": module})()
    for prop, value in values.items():
        if isinstance(value, tuple):
            obj.addProperty(f"App::Property{value[0]}", prop)
        setattr(obj, prop, value[1] if isinstance(value, tuple) else value)
    return obj


def saved(tmp_path, name):
    document = FreeCAD.newDocument()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    document.saveAs(str(tmp_path / name))
    return document


@pytest.fixture
def block(tmp_path, box):
    """A box of 10 x 20 x 30 in a file of its own, which is still open."""
    document = saved(tmp_path, "parts/block.FCStd")
    document.recompute([box(document)])
    document.save()
    return document.Box


@pytest.fixture
def top(tmp_path):
    return saved(tmp_path, "top.FCStd")


def assert_is_a_pair_of_blocks(found):
    (whole,) = found.values()
    assert (whole.kind, whole.size, whole.volume) == ("assembly", approx((50, 20, 30)), approx(12000))
    assert ("parts/block.FCStd", "Box") in whole.uses


def test_assembly3_shows_what_its_lists_say(block, top, save, facts):
    def asm3(kind, title, **values):
        proxy = f"freecad.asm3.assembly.{title}"
        return add(top, f"{kind}::FeaturePython", title, proxy, Visibility=title == "Assembly", **values)

    links = [add(top, "App::Link", "Link", LinkedObject=block, Placement=at, Visibility=False) for at in PLACES * 2]
    plane = asm3("Part", "AsmWorkPlane", Shape=Part.makePlane(99, 99))
    face = asm3("Part", "AsmElement", Shape=block.Shape.Face1, LinkedObject=("XLink", (links[0], "Face1")))
    end = asm3("App", "AsmElementLink", LinkedObject=("XLink", block), LinkTransform=("Bool", True))
    end.Visibility = True
    shown = ("BoolList", [True, True, False, False, True])
    groups = [
        asm3("App", "AsmConstraintGroup", Group=("LinkList", [end])),
        asm3("App", "AsmElementGroup", Group=("LinkList", [face])),
        asm3("Part", "AsmPartGroup", Group=("LinkList", [*links, plane]), VisibilityList=shown),
    ]
    asm3("Part", "Assembly", Group=("LinkList", groups))
    assert_is_a_pair_of_blocks(facts(save(top, "top.FCStd")))


@pytest.mark.parametrize("file", ["./parts/block.FCStd", r".\parts\block.FCStd", "C:/Users/a/lathe/parts/block.FCStd"])
def test_a2plus_copies_are_one_whole(block, top, save, facts, indexed, file):
    for at in PLACES:
        add(top, "Part::FeaturePython", "b_block", Shape=block.Shape.copy(), Placement=at, sourceFile=("File", file))
    path = save(top, "top.FCStd")
    assert_is_a_pair_of_blocks(facts(path))
    whole = indexed(path)
    assert (whole.object, whole.name, len(source.shown(whole))) == (archive.A2PLUS, "top", 2)


def test_assembly4_variants_show_their_source(block, top, box, save, facts, tmp_path):
    passing = saved(tmp_path, "passing.FCStd")
    whole = add(top, "App::Part", "Model")
    for at in PLACES:
        link = {"LinkedObject": ("XLink", box(passing)), "SourceObject": ("XLink", block), "Placement": at}
        whole.addObject(
            add(top, "Part::FeaturePython", "Var", "Asm4_objects.VariantLink", "App::LinkExtensionPython", **link)
        )
    path = save(top, "top.FCStd")
    (tmp_path / "passing.FCStd").unlink()
    assert_is_a_pair_of_blocks(facts(path))


@pytest.mark.parametrize("count", [1, 2])
def test_an_inserted_sub_assembly_is_used_and_is_no_part(block, top, save, facts, tmp_path, count):
    pytest.importorskip("AssemblyApp")
    inner = saved(tmp_path, "pair.FCStd")
    pair = add(inner, "Assembly::AssemblyObject", "Pair")
    pair.addObjects([add(inner, "App::Link", "Link", LinkedObject=block, Placement=at) for at in PLACES])
    inner.recompute()
    inner.save()
    whole = add(top, "Assembly::AssemblyObject", "Whole")
    for _ in range(count):
        whole.newObject("Assembly::AssemblyLink", "Pair").LinkedObject = pair
    (found,) = facts(save(top, "top.FCStd")).values()
    assert (found.object, found.volume) == ("Whole", approx(12000 * count))
    assert ("pair.FCStd", "Pair") in found.uses


def test_a_variant_is_a_part_under_its_links_name_and_its_group_is_none(doc, box, save, facts):
    bar = box(doc)
    bar.setPropertyStatus("Length", "CopyOnChange")
    doc.recompute()
    add(doc, "App::Link", "Link", LinkedObject=bar, Label="Long", LinkCopyOnChange="Enabled").Length = 60
    assert {part.label: part.volume for part in facts(save(doc)).values()} == approx({"Box": 6000, "Long": 36000})


def test_a_cam_jobs_stock_clone_and_tools_are_no_parts(doc, box, plate, save, facts):
    work, cutter = box(doc), plate(doc).body
    work.Visibility = False
    shape = {"Shape": Part.makeBox(1, 2, 3)}
    add(doc, "Part::FeaturePython", "Clone", Objects=("LinkList", [work]), PathResource=("String", "Model"), **shape)
    add(doc, "Part::FeaturePython", "Stock", "PathScripts.PathStock.StockFromBase", **shape)
    add(doc, "Part::FeaturePython", "Endmill", "Path.Tool.Bit.ToolBit", BitBody=("Link", cutter), **shape)
    assert list(facts(save(doc))) == ["Box"]


def test_the_air_of_a_room_is_no_part(doc, box, save, facts):
    add(doc, "Part::FeaturePython", "Space", "ArchSpace._Space", Base=("Link", box(doc)), Shape=Part.makeBox(9, 9, 9))
    box(doc, "Wall")
    assert list(facts(save(doc))) == ["Wall"]


@pytest.mark.parametrize("sub", ["Body.", "$Plate.", "Body.Face1", "Body.Pad.Face1", "Body.Pad.;#7:1;:G;XTR.Face1"])
def test_a_link_into_a_container_or_to_a_face_shows_the_owner(
    doc, plate, box, top, save, facts, rewrite, tmp_path, sub
):
    body = plate(doc).body
    add(doc, "App::Part", "Shelf").addObjects([body, box(doc)])
    doc.saveAs(str(tmp_path / "shelf.FCStd"))
    volume = body.Shape.Volume
    add(top, "App::Link", "Link").LinkedObject = doc.Shelf, "Body."
    path, change = save(top, "top.FCStd"), (b'"Body."', f'"{sub}"'.encode())
    (found,) = facts(rewrite(path, lambda m: m | {"Document.xml": m["Document.xml"].replace(*change)})).values()
    assert (found.volume, found.uses) == (approx(volume), (("shelf.FCStd", "Body"),))


@pytest.mark.parametrize("elements", [True, False])
def test_a_link_to_one_element_of_an_array(doc, box, save, elements):
    array = add(doc, "App::Link", "Array", LinkedObject=box(doc), ShowElement=elements, ElementCount=2)
    array.PlacementList = PLACES
    link = add(doc, "App::Link", "Link", LinkTransform=True)
    link.LinkedObject = array, "1."
    add(doc, "App::Part", "Whole").addObjects([link, box(doc, "Dot", (1, 1, 1))])
    doc.recompute()
    length = Part.getShape(doc.Whole).BoundBox.XLength
    whole = next(facts for facts, *_ in formats.read(save(doc)) if facts.object == "Whole")
    assert (whole.size[0], whole.volume) == (approx(length), approx(6001))


def test_missing_files_are_named_so_that_they_can_be_watched(block, top, box, save, facts, tmp_path):
    add(top, "App::Link", "Link", LinkedObject=block)
    top.save()
    box(top)
    top.recompute()
    top.saveCopy(str(tmp_path / "partly.FCStd"))
    (tmp_path / "parts" / "block.FCStd").unlink()
    with pytest.raises(formats.MissingLink) as refusal:
        formats.read(tmp_path / "top.FCStd")
    assert (refusal.value.code, refusal.value.files) == ("missing link", ("parts/block.FCStd",))
    assert [file for file, _ in facts(tmp_path / "partly.FCStd")["Box"].uses] == ["parts/block.FCStd"]
