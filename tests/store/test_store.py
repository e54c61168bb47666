import itertools
import shutil
import sqlite3
import sys
import threading
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from benchmarks import kills
from sketchretrieval import Filters, InputError, Library
from sketchretrieval.store import blobs, schema
from sketchretrieval.store.database import Store
from tests.library.shapes import contents, drawing, first, save, star

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
counter = itertools.count()


def index_file(library):
    return library.home.store_of(library.folder) / "index.sqlite"


def settle(library):
    """Move the journal into the file, as the last process to close it does."""
    with closing(sqlite3.connect(index_file(library))) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@settings(seeded, max_examples=60)
@given(arrays(st.sampled_from(["i1", "u2", "f4", "?"]), array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_an_array_comes_back_as_it_was_or_not_at_all(array, compress):
    form, checksum, data = blobs.encode(array, compress)
    back = blobs.decode(form, checksum, data)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())
    with pytest.raises(blobs.DamagedBlob):
        blobs.decode(form, checksum, data + b"\0")


NAMES = st.sampled_from(["a.stl", "b.stl", "d/a.stl", "d/é.stl"])
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, st.integers(0, 3)),
    st.tuples(st.sampled_from(["move", "copy"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["delete", "update_file"]), NAMES, st.none()),
    st.tuples(st.just("update"), st.just("."), st.integers(1, 4)),
)


@settings(seeded, max_examples=25)
@given(st.lists(STEPS, min_size=4, max_size=14))
def test_any_history_of_changes_gives_the_index_of_a_fresh_run(tmp_path, inline, steps):
    base = tmp_path / str(next(counter))
    (base / "parts" / "d").mkdir(parents=True)
    library = Library(base / "parts", base / "home")
    for action, name, other in steps:
        path = library.folder / name
        with suppress(FileNotFoundError, shutil.SameFileError):
            if action == "write":
                save(star(other), path) if other else path.write_bytes(b"")
            elif action in ("move", "copy"):
                getattr(shutil, action)(path, library.folder / other)
            elif action == "delete":
                path.unlink()
        if action == "update_file":
            library.update_file(path)
        elif action == "update":
            stop = threading.Event()
            library.update(1, lambda done, *_, stop=stop, other=other: done == other and stop.set(), stop)
            assert len(library.search(drawing("ell"), method="orientation")) == library.count
    library.update()
    fresh = Library(library.folder, base / "fresh")
    fresh.update()
    assert contents(library) == contents(fresh)
    with closing(sqlite3.connect(index_file(library))) as db:
        assert db.execute("SELECT count(DISTINCT shape) FROM arrays").fetchone() == (library.count,)


@settings(seeded, max_examples=15)
@given(st.floats(0, 0.99), st.sampled_from([0, 100, 8192, 30000]), st.integers(0, 255))
def test_any_damage_is_mended_with_a_notice(library, tmp_path, place, length, byte):
    settle(library)
    home = shutil.copytree(library.home.data, tmp_path / str(next(counter)) / "data").parent
    damaged = Library(library.folder, home)
    data = index_file(damaged).read_bytes()
    start = int(place**3 * len(data))  # The catalogue is at the front.
    index_file(damaged).write_bytes(data[:start] + (bytes([byte]) * length + data[start + length :] if length else b""))
    assert damaged.update().parts == 4
    assert contents(damaged) == contents(library)
    assert first(damaged, "tee").file == "tee.stl"


def test_damage_that_a_search_meets_is_reported_and_rebuilt(library, folder, home):
    with closing(sqlite3.connect(index_file(library))) as db, db:
        db.execute("UPDATE arrays SET data = zeroblob(length(data)) WHERE name = 'views'")
    reopened = Library(folder, home)
    with pytest.raises(InputError, match="damaged"):
        reopened.search(drawing("tee"))
    assert "rebuilt" in reopened.notices[0] and index_file(library).exists()
    assert reopened.update().parts == 4
    assert first(library, "tee").file == "tee.stl"


def test_an_index_from_a_newer_version_is_left_alone(library, folder, home):
    with closing(sqlite3.connect(index_file(library))) as db:
        db.execute(f"PRAGMA user_version = {schema.FORMAT + 1}")
    settle(library)
    before = index_file(library).read_bytes()
    for use in (Library(folder, home).update, lambda: Library(folder, home).parts):
        with pytest.raises(InputError, match="newer"):
            use()
    assert index_file(library).read_bytes() == before


@pytest.mark.parametrize("name", ["views", "details"])
def test_one_outdated_descriptor_is_made_again_alone(library, folder, home, name):
    query = "SELECT rowid, shape, name, data FROM arrays ORDER BY shape, name"
    with closing(sqlite3.connect(index_file(library))) as db:
        before = db.execute(query).fetchall()
        with db:
            db.execute("UPDATE arrays SET name = name || '@older' WHERE name = ?", (name,))
        reopened = Library(folder, home)
        assert (reopened.status(), first(reopened, "tee").file) == ("stale", "tee.stl")
        assert (reopened.update().described, reopened.status()) == (4, "current")
        after = db.execute(query).fetchall()
    assert [row[1:] for row in after] == [row[1:] for row in before]
    assert [row for row in after if row[2] == "lines"] == [row for row in before if row[2] == "lines"]


def test_no_read_changes_the_index(library, folder, home, monkeypatch):
    settle(library)
    before = index_file(library).read_bytes()
    monkeypatch.setenv("SKETCHRETRIEVAL_VIEW_STEP", "30")
    reopened = Library(folder, home)
    with pytest.raises(InputError, match="limit"):
        reopened.search(None, filters=Filters("word " * 11_000))
    with pytest.raises(InputError, match="cannot be used"), reopened.index.store.reading() as db:
        db.execute("SELECT " + " AND ".join("1" * 11_000))
    assert reopened.search(drawing("tee"), method="skeleton")[0].part.file == "tee.stl"
    settle(library)
    assert (reopened.status(), reopened.notices, index_file(library).read_bytes()) == ("current", [], before)


def test_what_was_made_on_demand_is_kept_and_made_again_if_damaged(library, folder, home):
    def search():
        reopened, steps = Library(folder, home), []
        reopened.progress = lambda done, total, _: steps.append((done, total))
        return reopened.search(drawing("tee"), method="skeleton"), steps

    found, steps = search()
    assert (steps, search()) == ([(1, 4), (2, 4), (3, 4), (4, 4)], (found, []))
    with closing(sqlite3.connect(made := index_file(library).with_name("made.sqlite"))) as db, db:
        db.execute("UPDATE arrays SET data = zeroblob(length(data))")
    assert search()[0] == found
    made.write_bytes(b"garbage" * 999)
    assert search() == (found, steps)


def test_a_full_disk_leaves_the_index_searchable(library, folder, home, monkeypatch):
    connect = Store._connect

    def cramped(store):
        db = connect(store)
        db.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room: the file may not grow.
        return db

    save(star(1), folder / "new.stl")
    with monkeypatch.context() as patch:
        patch.setattr(Store, "_connect", cramped)
        full = Library(folder, home)
        with pytest.raises(InputError, match="disk is full"):
            full.update()
        assert (full.count, first(full, "tee").file) == (4, "tee.stl")
    assert library.update().parts == 5


@pytest.mark.skipif(sys.platform == "win32", reason="a killed indexer's worker may hold its folder for a moment")
def test_kills_lose_nothing(tmp_path):
    assert kills.run(tmp_path, 4, np.random.default_rng(1)) == []
