import shutil

import numpy as np
import pytest
import trimesh

from sketchretrieval import InputError, Library, Sketch
from sketchretrieval.library.library import search_all
from sketchretrieval.search.filters import Filters
from tests.library.shapes import drawing, first, part, reading, save, star, washer

ANGLES = np.linspace(0, 2 * np.pi, 60)
RING = Sketch([radius * np.c_[np.cos(ANGLES), np.sin(ANGLES)] for radius in (2, 1)])


def handed():
    """An L with a boss on one face: no rotation turns it into its mirror image."""
    return part("ell") + trimesh.creation.box(bounds=[(30, 2, 6), (34, 6, 12)])


def test_copies_are_one_result_and_described_once(library, folder):
    shutil.copy(folder / "ell.stl", save(part("ell").apply_translation((9, 9, 9)), folder / "b" / "moved.ply").parent)
    save(handed(), folder / "left.stl")
    save(handed().apply_scale((-1, 1, 1)), folder / "right.stl")
    summary = library.update()
    assert (summary.parts, summary.distinct, summary.described) == (8, 6, 2)
    found = {match.part.file: match.part.also for match in library.search(drawing("ell"))}
    assert (len(found), found["ell.stl"], found["left.stl"]) == (6, ("b/ell.stl", "b/moved.ply"), ())
    assert first(library, "ell", filters=Filters("moved")).also == ("ell.stl", "b/ell.stl")
    (folder / "ell.stl").unlink()
    library.update()
    assert "b/ell.stl" in [match.part.file for match in library.search(drawing("ell"))]


@pytest.fixture
def washers(library, folder):
    for size in range(3, 15):
        save(washer(2.1 * size, size + 0.2, 0.2 * size + 0.1), folder / f"DIN125_M{size}.stl")
    save(washer(30, 10.5, 3), folder / "DIN9021_M10.stl")
    save(star(1), folder / "Part1.stl")
    save(washer(20, 16, 30), folder / "Part2.stl")
    library.update()
    return library


def test_a_size_family_is_one_tile(washers):
    flat = washers.search(RING, 3, method="orientation")
    assert all(match.part.file.startswith("DIN125") for match in flat)
    folded = washers.search(RING, 3, method="orientation", fold=True)
    assert sorted(match.part.file[:6] for match in folded) == ["DIN125", "DIN902", "Part2."]
    assert len(washers.search(RING, 20, fold=True)) == len(washers.search(None, 20, fold=True)) == 8
    assert [size.label for size in washers.family(flat[0].part)] == [f"DIN125_M{size}" for size in range(3, 15)]


def test_filters_work_alone_and_with_a_sketch(library, folder):
    for number, name in enumerate(["Écrous/Nut M3.stl", "Écrous/Nut_M30.stl", "50%[a]*.stl"]):
        save(star(number).apply_scale(0.1), folder / name.replace("*", ""))
    library.update()

    def found(*arguments, sketch=None):
        return sorted(match.part.label for match in library.search(sketch, filters=Filters(*arguments)))

    assert found("ecrous NUT") == ["Nut M3", "Nut_M30"]
    assert found("m3") == found("m3", sketch=RING) == ["Nut M3"]
    assert found("%[a]") == ["50%[a]"]
    assert found("*") == found("nothing", sketch=RING) == []
    assert found("", 40, 40) == found("", 30, 45, sketch=RING) == ["ell", "tee"]


def test_a_model_finds_itself(library, folder):
    tee = first(library, "tee")
    for model in (tee, reading(part("tee", 3))[1], folder / "tee.stl"):
        assert library.similar(model, 2)[0].part == tee
    (folder / "bad.stl").touch()
    with pytest.raises(InputError, match=r"bad\.stl: the file is empty"):
        library.similar(folder / "bad.stl")


def test_several_libraries_are_searched_as_one(library, folder, home, tmp_path):
    shutil.copy(folder / "ell.stl", save(washer(20, 10, 2), tmp_path / "more" / "washer.stl").parent)
    more = Library(tmp_path / "more", home)
    assert more.update().read == 1
    matches = search_all([library, more], RING, method="orientation")
    assert (matches[0].part.path, len(matches)) == (more.folder / "washer.stl", 5)


def test_pictures_of_a_match(library):
    match = library.search(drawing("wedge"), 1, method="orientation")[0]
    picture = library.thumbnail(match.part, match.pose, 64)
    assert picture.shape == (64, 64, 4)
    assert (picture[..., 3] > 0).mean() == pytest.approx(0.25, abs=0.04)  # Half of a 2:1 box that spans the frame.
    assert library.lines(match.part, match.pose).any()
