import pytest
import trimesh
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sketchretrieval import Filters, Library
from tests import conftest
from tests.library.shapes import part, save, star, washer

NAMES = [
    "Screws/ISO4762_M3x10",
    "Screws/ISO4762_M3.5x10",
    "Screws/ISO4762_M6x20",
    "Screws/ISO4017_Hex head_M5x16",
    "Nuts/Locknut M10x3",
    "Bearings/608ZZ",
    "Bearings/6608",
    "Motors/NEMA-17 stepper",
    "Motors/Nema23",
    "Drives/GT2 pulley 20",
    "Drives/GT3 pulley 2",
    "Drives/Spur gears",
    "真空/吸着パッド",
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for number, name in enumerate(NAMES):
        save(part("wedge", 100 + number), folder / f"{name}.stl")
    save(washer(22, 8, 7), folder / "ring.stl")
    save(washer(15, 8, 1), folder / "spacer M7.stl")
    save(washer(22, 8.5, 7), folder / "other ring.stl")
    save(trimesh.creation.cylinder(6.35 / 2, 50, sections=64), folder / "dowel.stl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conftest.engine, "Workers", conftest.Inline)
        library = Library(folder, tmp_path_factory.mktemp("home"))
        library.update()
    return library


def found(library, words):
    return [match.part.label for match in library.search(None, 20, filters=Filters(words))]


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("608", ["608ZZ"]),
        ("M3", ["ISO4762_M3x10"]),
        ("m3,5", ["ISO4762_M3.5x10"]),
        ("bolt M3", ["ISO4762_M3x10"]),
        ("m6 x 20", ["ISO4762_M6x20"]),
        ("M5-16", ["ISO4017_Hex head_M5x16"]),
        ("m6x16", []),
        ("din 912 m6", ["ISO4762_M6x20"]),
        ("DIN933", ["ISO4017_Hex head_M5x16"]),
        ("nema17", ["NEMA-17 stepper"]),
        ("nema 23", ["Nema23"]),
        ("nema18", []),
        ("steper 17", ["NEMA-17 stepper"]),
        ("pulleys gt2", ["GT2 pulley 20"]),
        ("pluley 20", ["GT2 pulley 20"]),
        ("cog", ["Spur gears"]),
        ("lock nut", ["Locknut M10x3"]),
        ("hexhead", ["ISO4017_Hex head_M5x16"]),
        ("パッド", ["吸着パッド"]),
        ("8x22x7", ["ring"]),
        ("0.7 x 2.2 x 0.8 cm", ["ring"]),
        ("Ø8 Ø22", ["ring"]),
        ("bore 8.5", ["other ring"]),
        ("8,5mm bore", ["other ring"]),
        ("bore 22", []),
        ("m8", ["ring"]),
        ("m22", []),
        ('1/4"', ["dowel"]),
        ("0.25 in", ["dowel"]),
    ],
)
def test_words_and_sizes_as_people_type_them(library, typed, labels):
    assert found(library, typed) == labels


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "0",
                    "1",
                    "9",
                    ".",
                    ",",
                    "/",
                    "x",
                    "*",
                    "-",
                    "m",
                    "mm",
                    "in",
                    "Ø",
                    "bore",
                    "holes",
                    "²",
                    "½",
                    "٣",
                    "é",
                    "%",
                    "(",
                    "'",
                    "\\",
                ],
                " ",
                '"',
            ]
        )
    )
)
@example(["111x"] * 120 + ["1z"])
@example(["9" * 400, " holes"])
def test_any_text_only_narrows(library, pieces):
    assert set(found(library, "pulley " + "".join(pieces))) <= {"GT2 pulley 20", "GT3 pulley 2"}


def test_a_name_ranks_above_a_synonym_and_a_folder(library):
    assert found(library, "stepper") == ["NEMA-17 stepper", "Nema23"]


def test_the_filter_that_leaves_nothing_is_named(library):
    cases = {Filters("screw m4"): "m4", Filters("pulley m3"): "m3", Filters("m3", 9000): "size", Filters("m3"): ""}
    assert {filters: library.blocking(filters) for filters in cases} == cases


def test_folders_are_browsed(library):
    assert library.folders() == {"Bearings": 2, "Drives": 3, "Motors": 2, "Nuts": 1, "Screws": 4, "真空": 1}
    assert [m.part.label for m in library.search(None, filters=Filters(folder="Bearings"))] == ["608ZZ", "6608"]


def test_the_user_adds_synonyms(folder, home, inline):
    save(star(1), folder / "Stern.stl")
    library = Library(folder, home)
    library.update()
    library.home.config.mkdir(parents=True)
    (library.home.config / "synonyms.txt").write_text("star; stern\r\n", encoding="utf-8-sig")
    assert found(library, "star") == ["Stern"]
