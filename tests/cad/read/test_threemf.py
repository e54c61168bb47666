"""3MF files as slicers and CAD programs write them."""

import zipfile

import numpy as np
import pytest
from pytest import approx

from sketchretrieval import limits
from sketchretrieval.cad.read import formats, meshes
from sketchretrieval.errors import InputError

CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
FACES = SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(12, 3)
SPACE = "http://schemas.microsoft.com/3dmanufacturing"
BRICK, CLOUD = (6, 4, 2), (50, 50, 50)
BAMBU, PRUSA = "Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"


def boxes(number, *sizes, attributes="", inside=""):
    points = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*point) for size in sizes for point in CORNERS * size)
    faces = [face + 8 * index for index in range(len(sizes)) for face in FACES]
    faces = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*face) for face in faces)
    mesh = f"<mesh><vertices>{points}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{number}" {attributes}>{inside}{mesh}</object>'


def refer(tag, number, path="", turn="1 0 0 0 1 0 0 0 1", at="0 0 0"):
    return f'<{tag} objectid="{number}" transform="{turn} {at}"' + (f' p:path="{path}"/>' if path else "/>")


def made_of(number, *components):
    return f'<object id="{number}"><components>{"".join(components)}</components></object>'


def model(resources, build="", head=""):
    spaces = f'xmlns="{SPACE}/core/2015/02" xmlns:p="{SPACE}/production/2015/06"'
    return f"<model {spaces}>{head}<resources>{resources}</resources><build>{build}</build></model>"


def settings(**objects):
    return (
        "<config>" + "".join(f'<object id="{key[1:]}">{text}</object>' for key, text in objects.items()) + "</config>"
    )


def name(text):
    return f'<metadata key="name" value="{text}"/>'


@pytest.fixture
def package(tmp_path):
    def package(root, others=(), at="3D/3dmodel.model"):
        relation = f'<Relationships><Relationship Target="/{at}" Type="{SPACE}/2013/01/3dmodel"/></Relationships>'
        with zipfile.ZipFile(tmp_path / "plate.3mf", "w") as archive:
            for member, text in {"_rels/.rels": relation, at: root, **dict(others)}.items():
                archive.writestr(member, text)
        return tmp_path / "plate.3mf"

    return package


def found(path):
    return [(facts.label, tuple(np.round(facts.size, 3)), round(facts.volume)) for facts, *_ in formats.read(path)]


def test_each_object_of_a_plate_is_a_part_once_with_its_name(package):
    files = {"3D/Objects/a.model": model(boxes(1, BRICK)), "3D/Objects/b.model": model(boxes(1, (1, 2, 9)))}
    objects = (made_of(n, refer("component", 1, f"/3D/Objects/{file}.model")) for n, file in ((2, "a"), (4, "b")))
    slanted = "0.866025404 0.5 0 -0.5 0.866025404 0 0 0 1"
    build = refer("item", 2, turn=slanted) + refer("item", 4, at="30 0 0") + refer("item", 4, turn=slanted)
    config = settings(_2=name("Gehäuse.STL"), _4=name("nut &amp; bolt"))
    path = package(model("".join(objects), build), files | {BAMBU: config})
    assert found(path) == [("Gehäuse", BRICK, 48), ("nut & bolt", (1, 2, 9), 18)]
    assert np.ptp(meshes.load(path, formats.read(path)[1].facts.object).vertices, axis=0) == approx((1, 2, 9))


def test_a_scaled_or_mirrored_copy_is_another_part_and_a_quarter_turn_stays(package):
    turns = "1 0 0 0 0 1 0 -1 0", "2 0 0 0 2 0 0 0 2", "-1 0 0 0 1 0 0 0 1"
    path = package(model(boxes(1, BRICK), "".join(refer("item", 1, turn=turn) for turn in turns)))
    assert [rest for _, *rest in found(path)] == [[(6, 2, 4), 48], [(12, 8, 4), 384], [BRICK, 48]]


@pytest.mark.parametrize("kind", ["modifier_part", "negative_part", "support_blocker", "support_enforcer"])
def test_orcas_aids_are_left_out_even_where_they_share_the_mesh(package, kind):
    whole = made_of(3, refer("component", 2), refer("component", 1), refer("component", 1, at="40 0 0"))
    parts = f'<part id="2" subtype="{kind}"/><part id="1" subtype="normal_part"/><part id="1" subtype="{kind}"/>'
    root = model(boxes(1, BRICK) + boxes(2, CLOUD) + whole, refer("item", 3))
    assert found(package(root, {BAMBU: settings(_3=name("Object_1") + parts)})) == [("plate", BRICK, 48)]


@pytest.mark.parametrize("mark", ['key="volume_type" value="NegativeVolume"', 'key="modifier" value="1"'])
def test_prusas_aids_are_left_out_of_every_instance(package, mark):
    volumes = f'<volume firstid="0" lastid="11"><metadata {mark}/></volume><volume firstid="12" lastid="23"/>'
    root = model(boxes(1, CLOUD, BRICK) + made_of(2, refer("component", 1)), refer("item", 1) + refer("item", 2))
    assert found(package(root, {PRUSA: settings(_1=name("clip") + volumes)})) == [("clip", BRICK, 48)]


def test_curas_blockers_and_the_formats_own_supports_are_left_out(package):
    blocker = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>'
    objects = boxes(1, BRICK, attributes='name="foot.stl"') + boxes(2, CLOUD, inside=blocker)
    objects += boxes(3, CLOUD, attributes='type="support"')
    assert found(package(model(objects, "".join(refer("item", n) for n in (1, 2, 3))))) == [("foot", BRICK, 48)]


def test_items_in_other_files_may_share_an_id(package):
    files = {"3D/a b.model": model(boxes(1, BRICK)), "3D/C.model": model(boxes(1, CLOUD))}
    root = model("", refer("item", 1, "/3D/a%20b.model") + refer("item", 1, "/3d/c.model"))
    assert [size for _, size, _ in found(package(root, files, at="3D/main.model"))] == [BRICK, CLOUD]


def test_the_designer_and_the_licence(package):
    head = '<metadata name="Designer">A. Maker</metadata><metadata name="License">BY-SA</metadata>'
    ((facts, *_),) = formats.read(package(model(boxes(1, BRICK), refer("item", 1), head)))
    assert (facts.author, facts.licence) == ("A. Maker", "BY-SA")


@pytest.mark.parametrize(
    ("root", "others", "reason"),
    [
        (model(""), {"Metadata/plate_1.gcode": "G28"}, "only G-code"),
        (model("", refer("item", 7)), {}, "has no object 7"),
        (model("", refer("item", 1, "/3D/gone.model")), {}, "has no 3d/gone.model"),
        (model(made_of(1, refer("component", 1)), refer("item", 1)), {}, f"limit is {limits.NESTING}"),
        (model(boxes(1, BRICK).replace('v1="4"', 'v1="8"'), refer("item", 1)), {}, "points that it does not have"),
    ],
    ids=range(5),
)
def test_a_file_with_no_model_says_why(package, root, others, reason):
    with pytest.raises(InputError, match=reason):
        formats.read(package(root, others))
