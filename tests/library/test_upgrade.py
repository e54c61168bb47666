"""The archive holds three parts, with the index, its export, a profile and its export as 0.1.0 wrote them."""

import shutil
import zipfile
from pathlib import Path

import pytest

from sketchretrieval import Filters, InputError, Library, Site
from tests.library.shapes import drawing, first, save, star


@pytest.fixture
def stored(tmp_path, inline):
    with zipfile.ZipFile(Path(__file__).with_name("stored-by-0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def owner(stored):
    library = Library(stored / "parts", stored / "home", shared=False)
    (folder := library.home.store_of(library.folder)).mkdir(parents=True)
    shutil.copy(stored / "index.sqlite", folder)
    return Library(stored / "parts", stored / "home")


def colleague(stored):
    return Library(stored / "parts", stored / "home")


def named_share(stored):
    return Library(stored / "parts", stored / "home", shared=stored / "parts" / ".sketchretrieval")


@pytest.mark.parametrize("user", [owner, colleague, named_share])
def test_an_index_is_searched_as_it_is_and_brought_up_to_date(stored, user):
    library, export = user(stored), stored / "parts" / ".sketchretrieval" / "index.sqlite"
    before = export.read_bytes()
    assert (library.count, library.status(), library.shared) == (3, "stale", user is not owner)
    assert library.search(drawing("tee"))[0].part.label == first(library, "tee").label == "tee"
    assert library.search(drawing("tee"), method="skeleton")[0].part.label == "tee"
    assert [match.part.label for match in library.search(None, filters=Filters("tee 40"))] == ["tee"]
    with pytest.raises(InputError, match="update the library"):
        library.fits(Site("face"))

    save(star(1), stored / "parts" / "star.stl")
    assert (library.update().parts, library.notices) == (4, [])
    later = (colleague if user is owner else user)(stored)
    assert (later.count, later.status(), later.fits(Site("face"))) == (4, "current", [])
    assert export.read_bytes() == before


def test_the_owner_of_an_old_export_replaces_it(stored):
    library = owner(stored)
    library.forget()
    library = colleague(stored)
    library.update()
    library.export()
    assert Library(stored / "parts", stored / "elsewhere").updatable is False


def test_no_choice_is_lost(stored):
    library = owner(stored)
    library.update()
    library.profiles.import_(stored / "ann.json", "imported")
    library.profiles.import_(stored / "ann.json")
    library.learn(None, first(library, "ell"), "ann")
    shapes = {part.label: [part.shape] for part in library.parts}
    for name, labels in ("ann", ["ell", "tee", "wedge", "ell"]), ("imported", ["ell", "tee", "wedge"]):
        history = library.profiles.history(name)
        assert [library.index.shapes_of(choice.key) for choice in history] == [shapes[label] for label in labels]
        assert history[2].sketch.to_json() == drawing("arrow").to_json()
        assert library.search(drawing("arrow"), user=name)[0].part.label == "wedge"
