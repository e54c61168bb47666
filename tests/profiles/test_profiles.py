import json
import sqlite3
from contextlib import closing

import pytest

from sketchretrieval import InputError, Library
from sketchretrieval.profiles.profiles import Profiles
from sketchretrieval.search.index import Choice
from tests.library.shapes import drawing, first, part, save


def choice(name):
    return Choice(drawing(name), name, len(name))


def keys(profiles, name):
    return [entry.key for entry in profiles.history(name)]


def test_a_history_is_shared_and_kept_until_it_changes(home):
    mine, theirs = Profiles(home), Profiles(home)
    assert (mine.history("ann"), mine.names()) == ((), [])
    mine.add("ann", choice("ell"))
    assert mine.history("ann") is mine.history("ann")
    theirs.add("ann", choice("tee"))
    assert keys(mine, "ann") == ["ell", "tee"]
    assert (mine.history("ann")[1].sketch.to_json(), mine.history("ann")[1].time) == (
        drawing("tee").to_json(),
        3,
    )
    theirs.reset("ann")
    theirs.add("ann", choice("wedge"), choice("arrow"))
    assert keys(mine, "ann") == ["wedge", "arrow"]


def test_a_paused_profile_learns_nothing(home):
    profiles = Profiles(home)
    profiles.set_paused("ann", True)
    profiles.add("ann", choice("ell"))
    profiles.set_paused("ann", False)
    profiles.add("ann", choice("tee"))
    assert keys(profiles, "ann") == ["tee"]


def test_names_stay_names(home):
    profiles, names = Profiles(home), ["../up", "100%41", "a:b\\c", "山田 太郎"]
    for name in names:
        profiles.create(name)
    assert profiles.names() == names
    for name in (" ", "x" * 51, "a\nb"):
        with pytest.raises(InputError, match="name"):
            profiles.create(name)


def test_import_adds_what_is_new_and_overwrites_nothing(home, tmp_path):
    here, there = Profiles(home), Profiles(tmp_path / "there")
    here.add("ann", choice("ell"), choice("tee"))
    there.add("ann", choice("wedge"), choice("ell"))
    here.export("ann", tmp_path / "ann.json")
    assert there.import_(tmp_path / "ann.json") == "ann"
    assert keys(there, "ann") == ["wedge", "ell", "tee"]


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", json.dumps({"sketchretrieval profile": 1, "name": "a", "choices": [3]})]
)
def test_another_file_is_not_imported(home, tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match="not an exported profile"):
        Profiles(home).import_(tmp_path / "other.json")
    assert Profiles(home).names() == []


def test_a_damaged_profile_is_set_aside(home):
    profiles = Profiles(home)
    profiles.add("ann", choice("ell"))
    (path,) = profiles.folder.iterdir()
    path.write_bytes(damaged := b"garbage" + path.read_bytes()[7:])
    profiles.add("ann", choice("tee"))
    (aside,) = profiles.folder.glob("*.damaged-*")
    assert (aside.read_bytes(), keys(profiles, "ann")) == (damaged, ["tee"])
    assert aside.name in profiles.notices[-1]


@pytest.mark.parametrize("row", ["'{'", "x'ff00'", "NULL", """'{"sketch": [], "key": ""}'""", "CAST(x'ff' AS TEXT)"])
def test_one_unreadable_row_costs_only_itself(home, tmp_path, row):
    profiles = Profiles(home)
    profiles.add("ann", *[choice("ell")] * 40)
    with closing(sqlite3.connect(path := next(profiles.folder.iterdir()))) as db, db:
        db.execute(f"UPDATE choices SET choice = {row} WHERE number = 7")
    before = path.read_bytes()
    assert (len(profiles.history("ann")), path.read_bytes()) == (39, before)
    assert "1 of 40" in profiles.notices[0]
    profiles.add("ann", Choice(None, "tee"))
    profiles.export("ann", tmp_path / "ann.json")
    assert keys(profiles, profiles.import_(tmp_path / "ann.json", "copy")) == ["ell"] * 39 + ["tee"]


@pytest.mark.parametrize("cut", [False, True])
def test_a_bad_page_costs_only_its_rows(home, cut):
    profiles = Profiles(home)
    profiles.add("ann", *[choice("ell")] * 200)
    data = (path := next(profiles.folder.iterdir())).read_bytes()
    path.write_bytes(data[:-4096] if cut else data[:20480] + b"?" * 4096 + data[24576:])
    kept = len(profiles.history("ann"))
    profiles.add("ann", choice("tee"))
    assert 160 < kept < 200
    assert keys(Profiles(home), "ann") == ["ell"] * kept + ["tee"]


def test_a_newer_profile_is_left_alone(home):
    profiles = Profiles(home)
    profiles.create("ann")
    with closing(sqlite3.connect(next(profiles.folder.iterdir()))) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer"):
        profiles.add("ann", choice("tee"))


def test_a_choice_names_its_part_in_another_library_and_after_an_edit(library, folder, home, tmp_path):
    library.learn(drawing("ell"), first(library, "ell"), "ann")
    library.search(drawing("tee"), user="ann")
    (key,) = keys(library.profiles, "ann")
    other = Library(save(part("ell"), tmp_path / "other" / "renamed.ply").parent, home)
    other.update()
    assert other.index.shapes_of(key) == [other.parts[0].shape]
    library.update_file(save(part("ell", height=7), folder / "ell.stl"))
    assert library.index.shapes_of(key) == [first(library, "ell").shape]
