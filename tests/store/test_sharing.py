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


def test_a_damaged_share_is_left_alone(library, folder, tmp_path):
    exported = library.export(tmp_path / "share") / "index.sqlite"
    exported.write_bytes(b"nonsense" * 100)
    with pytest.raises(InputError, match="export it again"):
        Library(folder, tmp_path / "colleague", shared=tmp_path / "share").search(drawing("tee"))
    assert exported.read_bytes() == b"nonsense" * 100
