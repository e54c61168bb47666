import os
import shutil
import sys
import threading

import pytest

from sketchretrieval import InputError, Library
from sketchretrieval.indexing import scan
from sketchretrieval.indexing.update import in_order
from tests.library.shapes import OUTLINES, contents, drawing, first, part, save, star

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and free file names")


def files(library):
    return [found.file for found in library.parts]


def test_each_sketch_finds_its_part(library):
    assert [first(library, name).file for name in OUTLINES] == [f"{name}.stl" for name in OUTLINES]
    wedge = first(library, "wedge")
    assert (wedge.label, wedge.size, wedge.volume) == ("wedge", (50, 25, 6), pytest.approx(3750))


def test_nothing_is_made_before_the_first_update(folder, home):
    library = Library(folder, home)
    assert (library.status(), library.parts, library.search(drawing("ell"))) == ("never indexed", [], [])
    assert not home.exists()


def test_an_update_redoes_only_what_changed(library, folder):
    assert (library.status(), library.update().read) == ("current", 0)
    save(part("ell", height=9), folder / "ell.stl")
    save(star(1), folder / "deep" / "STAR.PLY")
    (folder / "tee.stl").unlink()
    assert library.status() == "stale"
    summary = library.update()
    assert (summary.read, summary.described, summary.parts, summary.files) == (2, 2, 4, 4)
    assert files(library) == ["arrow.stl", "deep/STAR.PLY", "ell.stl", "wedge.stl"]
    assert first(library, "ell").size == (40, 30, 9)


@posix
def test_a_replacement_with_the_same_size_and_time_is_noticed(library, folder):
    before = (folder / "ell.stl").stat()
    save(part("ell", height=6.001), folder / "ell.stl")
    os.utime(folder / "ell.stl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert library.update().described == 1
    assert first(library, "ell").size[2] == pytest.approx(6.001)


def test_renamed_and_touched_files_are_not_read_again(library, folder):
    (folder / "old").mkdir()
    (folder / "ell.stl").rename(folder / "old" / "bracket.stl")
    os.utime(folder / "tee.stl", (1, 1))
    summary = library.update()
    assert (summary.read, summary.described) == (0, 0)
    found = first(library, "ell")
    assert (found.file, found.label, found.also) == ("old/bracket.stl", "bracket", ())


def test_a_moved_library_is_not_read_again(library, folder, home):
    before = contents(library)
    moved = Library(shutil.move(folder, folder.with_name("moved")), home)
    assert moved.update().read == 0
    assert contents(moved) == before
    assert first(moved, "tee").path == moved.folder / "tee.stl"


def test_a_bad_file_is_listed_and_left_until_it_changes(library, folder):
    (folder / "empty.stl").touch()
    assert library.update().skipped == [("empty.stl", "the file is empty")]
    assert library.update().read == 0
    library.retry_skipped()
    assert library.update().read == 1
    save(star(2), folder / "empty.stl")
    assert (library.update().skipped, library.count) == ([], 5)


def test_update_file_takes_one_file(library, folder, tmp_path):
    save(star(1), folder / "one.stl")
    save(star(2), folder / "two.stl")
    (folder / "tee.stl").unlink()
    for path in (folder / "one.stl", folder / "tee.stl", save(star(3), tmp_path / "outside.stl")):
        library.update_file(path)
    assert files(library) == ["arrow.stl", "ell.stl", "one.stl", "wedge.stl"]


def test_parts_are_searchable_as_they_arrive_and_survive_a_cancel(folder, home, inline):
    library, cancel, seen = Library(folder, home), threading.Event(), []

    def progress(done, total, seconds_left):
        seen.append((done, total, seconds_left is None, len(library.search(drawing("ell"), method="orientation"))))
        if done == 2:
            cancel.set()

    assert library.update(1, progress, cancel).cancelled
    assert seen == [(0, 4, True, 0), (1, 4, False, 1), (2, 4, False, 2)]
    assert files(library) == ["arrow.stl", "tee.stl"]  # The largest files.
    assert (library.update().read, library.count) == (2, 4)


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_keeps_its_index(library, folder, mount_point_stays):
    drive = folder.rename(folder.with_name("drive"))
    if mount_point_stays:
        folder.mkdir()
    for update in (library.update, lambda: library.update_file(folder / "ell.stl")):
        with pytest.raises(InputError, match="not connected"):
            update()
    assert (library.status(), first(library, "ell").file) == ("missing", "ell.stl")
    shutil.rmtree(folder, ignore_errors=True)
    drive.rename(folder)
    assert (library.update().read, library.count) == (0, 4)


def test_deleting_every_file_empties_the_index(library, folder):
    for path in folder.iterdir():
        path.unlink()
    assert library.update().parts == 0


@posix
def test_links_are_followed_once_and_never_upwards(library, folder, tmp_path):
    save(star(1), folder / "real" / "in.stl")
    save(star(2), tmp_path / "elsewhere" / "out.stl")
    save(star(3), tmp_path / "sibling" / "private.stl")
    for name, target in {"real/loop": folder, "a": "real", "up": "..", "b": "../elsewhere", "self": "self"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.stl")
    library.update()
    assert files(library) == ["arrow.stl", "b/out.stl", "ell.stl", "real/in.stl", "tee.stl", "wedge.stl"]
    (tmp_path / "elsewhere").rename(tmp_path / "unplugged")
    assert library.update().skipped == [("b/", "the link's target is not there")]
    assert "b/out.stl" in files(library)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not Unicode")
def test_any_name_works(tmp_path, inline):
    folder = tmp_path / "部品 100% #?"
    names = ["'; DROP TABLE parts; --.stl", "écrou/ねじ.stl", os.fsdecode(b"latin\xe9.stl")]
    for number, name in enumerate(names):
        save(star(number), folder / name)
    library = Library(folder, tmp_path / "hôme #?%20")
    assert library.update().skipped == []
    assert files(library) == sorted(names)
    assert library.status() == "current"


def test_a_read_only_library_is_not_written_to(folder, home, inline):
    def state():
        return {path: path.stat().st_ctime_ns for path in (folder, *folder.rglob("*"))}

    folder.chmod(0o555)
    before = state()
    assert Library(folder, home).update().parts == 4
    assert state() == before
    folder.chmod(0o755)


def test_unsaved_shapes_stand_in_for_their_file_in_this_process_only(library, folder, home, tmp_path):
    library.set_unsaved("Ell", folder / "ell.stl", save(part("ell", height=11), tmp_path / "a.stl"))
    library.set_unsaved("Unnamed", None, save(star(1), tmp_path / "b.stl"))
    library.update()
    edited = first(library, "ell")
    assert (edited.file, edited.label, edited.document, edited.size) == ("ell.stl", "ell", "Ell", (40, 30, 11))
    assert library.count == 5
    other = Library(folder, home)
    assert (other.count, first(other, "ell").size, first(other, "ell").document) == (4, (40, 30, 6), "")

    shutil.copy(tmp_path / "a.stl", folder / "ell.stl")
    assert library.update_file(folder / "ell.stl").described == 0
    library.drop_unsaved("Ell")
    library.drop_unsaved("Unnamed")
    assert (library.count, first(library, "ell").size, first(library, "ell").document) == (4, (40, 30, 11), "")


def test_forget_deletes_the_index_only(library, folder):
    library.learn(drawing("ell"), first(library, "ell"), "ann")
    library.forget()
    assert (library.status(), library.parts, library.profiles.names()) == ("never indexed", [], ["ann"])
    assert library.update().parts == 4


def test_a_huge_folder_is_told_from_a_library(folder, monkeypatch):
    assert not scan.is_huge(folder)
    assert scan.is_huge(folder.home())
    monkeypatch.setattr(scan, "HUGE", 3)
    assert scan.is_huge(folder)


def test_the_open_project_comes_first_and_then_one_size_of_each_family():
    sizes = {f"screw M{size}.step": size for size in (3, 4, 5)} | {"gear.step": 1, "open.FCStd": 0, "gear.stl": 9}
    order = ["open.FCStd", "screw M5.step", "gear.step", "screw M4.step", "screw M3.step", "gear.stl"]
    assert in_order(sizes, {"open.FCStd"}) == order
