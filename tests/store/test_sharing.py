import shutil
import sqlite3
from contextlib import closing

import pytest

from sketchretrieval import InputError, Library
from tests.library.shapes import contents, drawing, first, save, star


def test_a_colleague_uses_the_index_read_only_at_another_path(library, folder, tmp_path):
    library.export()
    mount = shutil.copytree(folder, tmp_path / "mount")
    before = {path: path.stat().st_ctime_ns for path in mount.rglob("*")}
    colleague = Library(mount, tmp_path / "colleague")
    assert (colleague.shared, library.shared, colleague.status()) == (True, False, "current")
    assert contents(colleague) == contents(library)
    tee = first(colleague, "tee")
    assert tee.path == mount.resolve() / "tee.stl"
    colleague.learn(drawing("tee"), tee, "bob")
    assert len(colleague.search(drawing("tee"), user="bob", method="words")) == 4
    assert (colleague.profiles.names(), library.profiles.names()) == (["bob"], [])
    assert colleague.update().read == 0
    assert {path: path.stat().st_ctime_ns for path in mount.rglob("*")} == before

    save(star(1), mount / "new.stl")
    assert colleague.status() == "stale"
    assert Library(mount, tmp_path / "colleague", shared=False).update().read == 1


def test_a_new_export_reaches_those_who_have_the_old_one_open(library, folder, tmp_path):
    colleague = Library(folder, tmp_path / "colleague", shared=library.export(tmp_path / "share"))
    assert colleague.count == 4
    library.update_file(save(star(1), folder / "new.stl"))
    library.export(tmp_path / "share")
    assert colleague.count == 5


def test_unsaved_work_is_not_exported(library, tmp_path):
    library.set_unsaved("Secret", None, save(star(1), tmp_path / "copy.stl"))
    exported = library.export(tmp_path / "share") / "index.sqlite"
    assert b"Secret" not in exported.read_bytes()
    with closing(sqlite3.connect(exported)) as db:
        assert db.execute("SELECT count(DISTINCT shape) FROM arrays").fetchone() == (4,)


def test_an_export_holds_only_what_the_library_holds_now(library, folder, tmp_path):
    outside = tmp_path / "Private" / "Draft.stl"
    library.set_unsaved("Draft", outside, save(star(1), tmp_path / "copy.stl"))
    save(star(1), folder / "published.stl")
    (folder / "ell.stl").rename(folder / "renamed.stl")
    library.update()
    (folder / "wedge.stl").unlink()
    data = (library.export() / "index.sqlite").read_bytes()
    assert [text for text in (b"Private", b"Draft", b"ell.stl", b"wedge", bytes(tmp_path)) if text in data] == []
    files = [part.file for part in Library(folder, tmp_path / "colleague").parts]
    assert files == ["arrow.stl", "published.stl", "renamed.stl", "tee.stl"]


def test_an_export_replaces_only_an_export_of_the_same_library(library, home, tmp_path):
    other = Library(save(star(1), tmp_path / "other" / "star.stl").parent, home)
    other.update()
    (tmp_path / "notes").mkdir()
    with closing(sqlite3.connect(tmp_path / "notes" / "index.sqlite")) as db:
        db.execute("CREATE TABLE notes (text)")
    for folder in tmp_path / "notes", other.export(tmp_path / "share"), other.home.store_of(other.folder):
        before = (folder / "index.sqlite").read_bytes()
        with pytest.raises(InputError, match="not an export of this library"):
            library.export(folder)
        assert (folder / "index.sqlite").read_bytes() == before
    other.forget()
    other.update()
    assert other.export(tmp_path / "share") == tmp_path / "share"


def test_the_owner_is_not_locked_into_their_own_export(library, folder, home):
    library.export()
    library.forget()
    save(star(1), folder / "new.stl")
    owner = Library(folder, home)
    assert (owner.shared, owner.update().parts, owner.status()) == (False, 5, "current")


def test_a_damaged_share_is_left_alone(library, folder, tmp_path):
    exported = library.export(tmp_path / "share") / "index.sqlite"
    exported.write_bytes(b"nonsense" * 100)
    with pytest.raises(InputError, match="export it again"):
        Library(folder, tmp_path / "colleague", shared=tmp_path / "share").search(drawing("tee"))
    assert exported.read_bytes() == b"nonsense" * 100
