"""What fits a site, how it goes in, and how it then lives in an Assembly."""

import pickle
import random

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import Mesh
import numpy as np
import Part
import pytest
from FreeCAD import Placement, Rotation, Vector
from pytest import approx

from benchmarks import fitting
from benchmarks.fitting import block, drill
from sketchretrieval.cad.insert.fill import fill
from sketchretrieval.cad.insert.insert import insert
from sketchretrieval.cad.insert.replace import replace
from sketchretrieval.cad.pieces import Geometry
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import bolt_holes, circle, rectangle
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import fits, mates
from sketchretrieval.geometry.site import Site

ASKEW = Placement(Vector(5, 6, 7), Rotation(Vector(1, 2, 3), 40))
SQUARE = [(x, y) for x in (-15.5, 15.5) for y in (-15.5, 15.5)]


def turned(*corners):
    points = [Vector(radius, 0, height) for radius, height in (*corners, corners[0])]
    return Part.Face(Part.makePolygon(points)).revolve(Vector(), Vector(0, 0, 1), 360)


def hexagon(flats, depth):
    corners = [Rotation(Vector(0, 0, 1), 60 * k + 10).multVec(Vector(flats / 3**0.5, 0, 0)) for k in range(7)]
    return Part.Face(Part.makePolygon(corners)).extrude(Vector(0, 0, -depth))


def screw(size, length, sunk=False, ridged=False):
    """Ridges stand for a modelled thread."""
    shank = [(size / 2 - 0.6 * (k % 2 == 0), k / 2 - length) for k in range(2 * length)] if ridged else []
    head = [(size, size / 2), (0, size / 2)] if sunk else [(0.83 * size, 0), (0.83 * size, size), (0, size)]
    blank = turned((0, -length), *(shank or [(size / 2, -length)]), (size / 2, 0), *head)
    return blank.cut(hexagon(0.8 * size, 0.4 * size).translated((0, 0, head[-1][1])))


def ring(bore, outside, width):
    return drill(outside, width).cut(drill(bore))


def motor():
    case = Part.makeBox(42, 42, 30, Vector(-21, -21, -30)).cut([drill(2.5, 4.5, x, y) for x, y in SQUARE])
    return case.fuse([Part.makeCylinder(11, 2), Part.makeCylinder(2.5, 24)]).removeSplitter()


SHAPES = {
    **{f"M{size}x{n}": (screw, size, n) for size, n in [(3, 8), (3, 12), (3, 20), (4, 12), (6, 10), (6, 20), (6, 40)]},
    "sunk M6": (screw, 6, 12, True),
    "ridged M8": (screw, 8, 20, False, True),
    "pin": (drill, 4, 20),
    "608": (ring, 8, 22, 7),
    "washer": (ring, 6.4, 12, 1.6),
    "wide washer": (ring, 8.4, 22, 2),
    "pulley": (lambda: turned((2.5, 0), (9, 0), (9, 1), (6, 1), (6, 8), (9, 8), (9, 9), (2.5, 9)),),
    "nut M6": (lambda: hexagon(10, 5).cut(drill(6)),),
    "nut M8": (lambda: hexagon(13, 6.5).cut(drill(6.65)),),
    "motor": (motor,),
}


def shape_of(name):
    make, *sizes = SHAPES[name]
    return make(*sizes).transformed(ASKEW.inverse().toMatrix())


@pytest.fixture(scope="module")
def table():
    return np.concatenate([mates.describe(Geometry(shape_of(name)).mesh) for name in SHAPES])


@pytest.fixture
def stock(tmp_path, indexed):
    def stock(name):
        shape_of(name).exportBrep(str(tmp_path / f"{name}.brep"))
        return indexed(tmp_path / f"{name}.brep")

    return stock


def best(site, table):
    row = int(fits.scores(site, table).argmax())
    return list(SHAPES)[row], fits.reasons(site, table[[row]])[0]


def rim(obj, diameter, height, place=(0, 0), frame=None):
    centre = (frame or obj.Placement).multVec(Vector(*place, height))
    circles = ((n, edge.Curve) for n, edge in enumerate(obj.Shape.Edges, 1) if isinstance(edge.Curve, Part.Circle))
    return next(
        f"Edge{n}" for n, one in circles if one.Center.isEqual(centre, 1e-3) and 2 * one.Radius == approx(diameter)
    )


def face(obj, height):
    local = obj.Shape.transformed(obj.Placement.inverse().toMatrix())
    return next(f"Face{n}" for n, one in enumerate(local.Faces, 1) if fitting.level(height)(one))


def host_of(doc, shape):
    host = doc.addObject("Part::Feature", "Host")
    host.Shape, host.Placement = shape, ASKEW
    return host


def span(obj):
    """The middle of an object's box and its two heights, in the host's coordinates."""
    box = Part.getShape(obj).transformed(ASKEW.inverse().toMatrix()).optimalBoundingBox(False, False)
    return approx((box.Center.x, box.Center.y, box.ZMin, box.ZMax), abs=2e-3)


def sink():
    return Part.makeCone(6.5, 0, 6.5, Vector(), Vector(0, 0, -1))


@pytest.mark.parametrize(
    ("shape", "picks", "name", "reason", "heights"),
    [
        (
            lambda: block(11, drill(6.6)),
            fitting.rim(6.6, False),
            "M6x20",
            "Ø6 shank in Ø6.6, 9 mm beyond the plate",
            (-20, 6),
        ),
        (lambda: block(8, drill(9)), fitting.rim(9, False), "ridged M8", "Ø8 shank in Ø9, 12 mm beyond", (-20, 8)),
        (
            lambda: block(30, drill(5, 14)),
            fitting.rim(5),
            "M6x10",
            "Ø6 shank in tapped Ø5, 10 mm in the thread",
            (-10, 6),
        ),
        (lambda: block(30, drill(4, 10)), fitting.rim(4), "pin", "Ø4 pin in Ø4", (-10, 10)),
        (lambda: block(18, drill(6.6), drill(11, 6.5)), fitting.rim(11), "M6x20", "Ø6 shank", (-26.5, -0.5)),
        (lambda: block(6, drill(6.6), sink()), fitting.rim(13), "sunk M6", "Ø6 shank", (-15.5, -0.5)),
        (lambda: block(12, drill(22, 8), drill(18)), fitting.rim(22), "608", "Ø22 outside in Ø22", (-8, -1)),
        (lambda: block(5, drill(22)), fitting.rim(22, False), "608", "Ø22 outside in Ø22", (-7, 0)),
        (
            lambda: turned((0, 0), (2.5, 0), (2.5, -30), (6, -30), (6, -40), (0, -40)),
            fitting.rim(5),
            "pulley",
            "Ø5 bore",
            (-30, -21),
        ),
        (lambda: drill(8, 90), fitting.rim(8, False), "608", "Ø8 bore on Ø8", (-7, 0)),
        (
            lambda: block(9, hexagon(10.3, 6), drill(6.6)),
            fitting.level(-6),
            "nut M6",
            "10 across flats in 10.3",
            (-6, -1),
        ),
        (lambda: block(9, hexagon(13, 7)), fitting.level(-7), "nut M8", "13 across flats in 13", (-7, -0.5)),
    ],
)
def test_the_first_offer_fits_and_goes_in_right(doc, table, stock, shape, picks, name, reason, heights):
    case = fitting.Case(shape(), picks, name, thread=6 * ("tapped" in reason))
    host = host_of(doc, case.shape)
    elements = [
        f"{one.ShapeType}{n}"
        for kind in (case.shape.Edges, case.shape.Faces)
        for n, one in enumerate(kind, 1)
        if picks(one)
    ]
    assert elements
    for element in elements:
        site = Site.of(host, element)
        assert pickle.loads(pickle.dumps(site)) == site
        offer = best(site, table)
        assert (offer[0], offer[1][: len(reason)]) == (name, reason)
        obj = insert(stock(name), doc, target=(host, element), notify=pytest.fail)
        assert span(obj) == (0, 0, *heights)
        assert fitting.fault(case, host.Shape, obj.Shape) == ""
        doc.undo()


def test_a_pattern_is_found_in_any_rotation_and_among_other_holes(doc, table, stock):
    turn = Rotation(Vector(0, 0, 1), random.Random(0).uniform(0, 90))
    holes = [drill(3.4, 99, *tuple(turn.multVec(Vector(x, y, 0)))[:2]) for x, y in (*SQUARE, (33, 0))]
    host = host_of(doc, block(5, drill(23), *holes))
    assert best(Site.of(host, face(host, 0)), table) == ("motor", "4 holes on a 31 mm square, Ø22 boss in Ø23")
    obj = insert(stock("motor"), doc, target=(host, face(host, 0)), notify=pytest.fail)
    assert span(obj) == (0, 0, -24, 30)
    assert [
        obj.Shape.common(hole.translated((0, 0, 4)).transformed(ASKEW.toMatrix())).Volume for hole in holes[:4]
    ] == approx([np.pi * (1.7**2 - 1.25**2) * 4] * 4, rel=1e-3)
    narrow = host_of(doc, block(5, drill(12), *holes))
    assert not fits.scores(Site.of(narrow, face(narrow, 0)), table).any()


def test_a_mesh_file_is_measured_as_its_solid_is(table):
    soup = Geometry(Mesh.Mesh(shape_of("608").tessellate(0.05))).mesh
    row = mates.describe(
        soup._replace(
            vertices=soup.vertices[soup.faces].reshape(-1, 3), faces=np.arange(soup.faces.size).reshape(-1, 3)
        )
    )[0]
    assert (row["bore"], row["shank"], row["length"], row["holes"]) == approx((8, 22, 7, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "diameter", "name", "why"),
    [
        (lambda: block(5, drill(4)), 4, "M6x20", "its shank is Ø6, and the hole Ø4"),
        (lambda: block(5, drill(9)), 9, "M4x12", "its shank is Ø4, and the hole Ø9"),
        (lambda: block(30, drill(5, 14)), 5, "M6x20", "its shank is 20 mm long, and there is room for 14"),
        (lambda: block(15, drill(6.6), drill(9, 6)), 9, "M6x20", "its head is Ø9.96, and the counterbore Ø9"),
        (lambda: block(9, drill(19)), 19, "608", "it is Ø22 outside, and the bore Ø19"),
        (lambda: drill(10, 50), 10, "608", "its bore is Ø8, and the shaft Ø10"),
    ],
)
def test_a_part_that_does_not_fit_says_so(doc, stock, shape, diameter, name, why):
    host, said = host_of(doc, shape()), []
    insert(stock(name), doc, target=(host, rim(host, diameter, 0)), notify=said.append)
    assert said == [f"“{name}” does not fit there: {why}."]


def test_a_screw_lies_on_a_washer_and_its_nut_stops_at_the_plate(doc, table, stock):
    host = host_of(doc, block(8, drill(6.6)))
    target = host, rim(host, 6.6, 0)
    insert(stock("washer"), doc, target=target, notify=pytest.fail)
    bolt = insert(stock("M6x20"), doc, target=target, notify=pytest.fail)
    assert span(bolt) == (0, 0, -18.4, 7.6)
    tip = bolt, rim(bolt, 6, -18.4, frame=ASKEW)
    assert best(Site.of(*tip), table)[0] == "nut M6"
    assert span(insert(stock("nut M6"), doc, target=tip, notify=pytest.fail)) == (0, 0, -13, -8)


def test_a_stepped_shaft_is_not_taken_for_a_screw(doc):
    host = host_of(doc, turned((0, 0), (4, 0), (4, -40), (7, -40), (7, -50), (0, -50)))
    assert not Site.of(host, rim(host, 8, 0)).threaded


def test_the_seam_of_a_hole_and_its_ends_stand_for_the_hole(doc, stock):
    host = host_of(doc, block(5, drill(3.4), drill(3.4, x=20)))
    local = host.Shape.transformed(ASKEW.inverse().toMatrix())
    kinds = (enumerate(kind, 1) for kind in (local.Vertexes, local.Edges))
    near = [f"{one.ShapeType}{n}" for kind in kinds for n, one in kind if one.Vertexes[0].Point.Length < 6]
    assert [Site.of(host, element).name for element in near] == ["Ø3.4 hole"] * 5
    assert len(fill(stock("M3x8"), doc, target=(host, near[0]))) == 2


def test_what_is_no_site_is_refused(doc):
    host = host_of(doc, Part.makeBox(10, 10, 10))
    for element in "Face1", "Edge1", "Vertex1", "Face99", "":
        with pytest.raises(InputError, match="select a hole"):
            Site.of(host, element)


def test_fill_makes_links_in_the_free_holes_that_are_alike_and_replace_keeps_their_places(doc, stock):
    others = drill(4.5, x=30), drill(3.4, 3, x=-30), drill(3.4, y=30), drill(6.5, 3, y=30)
    host = host_of(doc, block(5, *(drill(3.4, 99, x, y) for x, y in SQUARE), *others))
    target = host, rim(host, 3.4, 0, SQUARE[0])
    first = insert(stock("M3x8"), doc, target=target)
    count = len(doc.Objects)
    fill(stock("M3x8"), doc, target=target)
    doc.undo()
    assert len(doc.Objects) == count
    screws = [first, *fill(stock("M3x8"), doc, target=(host, face(host, 0)), notify=pytest.fail)]
    assert [obj.TypeId for obj in screws[1:]] == ["App::Link"] * 3
    places = [span(obj).expected[:2] for obj in screws]
    assert np.array(sorted(np.round(places, 2).tolist())) == approx(np.array(SQUARE))
    with pytest.raises(InputError, match="has a part in it already"):
        fill(stock("M3x8"), doc, target=target)

    screws = replace(screws, stock("M3x20"), notify=pytest.fail)
    assert [span(obj) for obj in screws] == [(*place, -20, 3) for place in places]
    assert [obj.Label for obj in doc.findObjects("Part::Feature")] == ["Host", "M3x20"]


def test_a_nut_is_fixed_to_the_floor_of_its_pocket(doc, stock):
    pytest.importorskip("JointObject")
    assembly, host = doc.addObject("Assembly::AssemblyObject", "Assembly"), host_of(doc, block(9, hexagon(13, 7)))
    assembly.Type, assembly.Group = "Assembly", [host]
    nut = insert(stock("nut M8"), doc, target=(host, face(host, -7)))
    host.Shape = block(9, hexagon(13, 8)).transformed(ASKEW.toMatrix())
    doc.recompute()
    assert span(nut) == (0, 0, -8, -1.5)


def test_an_original_that_was_edited_is_not_used_again(doc, stock):
    assembly = doc.addObject("Assembly::AssemblyObject", "Assembly") if pytest.importorskip("JointObject") else None
    first, second = (insert(stock("608"), doc, container=assembly) for _ in range(2))
    assert first.LinkedObject is second.LinkedObject
    first.LinkedObject.Shape = ring(9, 22, 7)
    assert insert(stock("608"), doc, container=assembly).Shape.Volume == approx(ring(8, 22, 7).Volume)


@pytest.mark.parametrize("linked", [False, True])
def test_a_motor_mount_follows_its_plate(doc, table, stock, tmp_path, linked):
    pytest.importorskip("JointObject")
    assembly = doc.addObject("Assembly::AssemblyObject", "Assembly")
    assembly.Type = "Assembly"
    model = Model(doc, "Plate")
    pad = model.pad("Slab", 4, rectangle(120, 60))
    model.cut("Holes", circle(23), circle(22, 40), bolt_holes(3.4, *SQUARE))
    plate = doc.addObject("App::Link", "Plate") if linked else model.body
    if linked:
        plate.LinkedObject, model.body.Visibility = model.body, False
    plate.Placement = ASKEW
    assembly.addObject(plate)
    doc.recompute()

    def offered(obj, element, how=insert):
        name, _ = best(Site.of(obj, element), table)
        return name, how(stock(name), doc, target=(obj, element), container=assembly, notify=pytest.fail)

    _, drive = offered(plate, face(plate, 0))
    name, screws = offered(assembly, f"{plate.Name}.{rim(plate, 3.4, 4, SQUARE[0])}", fill)
    _, bearing = offered(plate, rim(plate, 22, 4, (40, 0)))
    _, pulley = offered(drive, rim(drive, 5, 24, frame=ASKEW))
    places = [span(obj).expected[:2] for obj in screws]
    assert (name, len(screws)) == ("M3x8", 4)

    def assert_on(top, length):
        assert [span(obj) for obj in (drive, bearing, pulley)] == [
            (0, 0, -30, 24),
            (40, 0, top - 7, top),
            (0, 0, top, top + 9),
        ]
        assert [span(obj) for obj in screws] == [(*place, top - length, top + 3) for place in places]

    assert_on(4, 8)
    pad.Length = 8
    doc.recompute()
    assembly.solve()
    assert_on(8, 8)
    assert replace(screws, stock("M3x12"), notify=pytest.fail) == screws
    assert_on(8, 12)
    doc.undo()
    assert_on(8, 8)
    doc.redo()
    pad.Length = 9
    doc.recompute()
    assembly.solve()
    assert_on(9, 12)
    assert all(obj.isValid() for obj in doc.Objects)

    bill = assembly.newObject("Assembly::BomGroup").newObject("Assembly::BomObject")
    bill.columnsNames = ["Name", "Quantity"]
    doc.recompute()
    rows = {bill.get(f"A{row}"): bill.get(f"B{row}") for row in range(2, len(bill.getUsedCells()) // 2 + 1)}
    assert {str(name): count for name, count in rows.items()} == {
        "Plate": 1,
        "motor": 1,
        "M3x12": 4,
        "608": 1,
        "pulley": 1,
    }
