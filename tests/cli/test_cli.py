import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from sketchretrieval.cli.main import main
from sketchretrieval.profiles.profiles import Profiles
from sketchretrieval.store.database import patiently
from tests.library.shapes import OUTLINES, drawing, part, save


@pytest.fixture
def run(home, capsys, inline):
    def run(*arguments):
        code = main(["--home", str(home), *map(str, arguments)])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def sketches(tmp_path):
    lines = [json.dumps({"drawing": drawing(name).to_json(), "file": f"{name}.stl"}) for name in OUTLINES]
    (tmp_path / "sketches.ndjson").write_text("\n".join(lines))
    return tmp_path / "sketches.ndjson"


def test_without_freecad_meshes_are_indexed_and_cad_files_wait_for_it(folder, home, sketches, tmp_path):
    (folder / "solid.step").write_text("ISO-10303-21;")
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "sitecustomize.py").write_text("import sys; sys.modules['FreeCAD'] = None")
    path = os.pathsep.join(map(str, [tmp_path / "bare", Path(__file__).parents[2], *sys.path]))

    def bare(*arguments):
        command = [sys.executable, "-m", "sketchretrieval", "--home", home, *arguments, "--json"]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, check=True).stdout

    summary = json.loads(bare("index", folder, "--jobs", "1"))
    assert (summary["parts"], summary["files"], summary["skipped"][0]["file"]) == (4, 5, "solid.step")
    assert "need FreeCAD" in summary["skipped"][0]["reason"]
    assert len(bare("search", folder, sketches).splitlines()) == 4
    assert json.loads(bare("status", folder))["status"] == "current"
    pytest.importorskip("FreeCAD")
    from sketchretrieval import Library

    assert Library(folder, home).status() == "stale"


def test_search_prints_a_line_for_each_query(run, folder, sketches):
    save(part("tee"), folder / "copies" / "tee.obj")
    assert "5 parts (4 distinct) in 5 files, 0 skipped." in run("index", folder)[1]
    code, out, err = run(
        "search", folder, sketches, folder / "wedge.stl", "--top", 2, "--method", "orientation", "--json"
    )
    lines = [json.loads(line) for line in out.splitlines()]
    assert (code, err) == (0, "")
    assert [line["matches"][0]["file"] for line in lines] == [*(f"{name}.stl" for name in OUTLINES), "wedge.stl"]
    assert (lines[1]["query"], len(lines[1]["matches"]), lines[1]["ms"] > 0) == (f"{sketches}:2", 2, True)
    assert lines[1]["matches"][0].items() >= {"object": "Mesh", "label": "tee", "also": ["copies/tee.obj"]}.items()
    (folder / "ell.stl").unlink()
    assert "changed or gone" in run("search", folder, sketches)[2]


def test_only_learn_teaches(run, library, folder, home, sketches):
    assert run("search", folder, sketches, "--user", "ann")[0] == 0
    assert Profiles(home).names() == []
    assert run("learn", folder, sketches, "--user", "ann")[0] == 0
    assert len(Profiles(home).history("ann")) == 4
    sketches.write_text(sketches.read_text().replace("arrow.stl", "other.stl"))
    assert "drawing 4: other.stl is no part" in run("learn", folder, sketches, "--user", "ann")[2]
    assert len(Profiles(home).history("ann")) == 4


def test_evaluate_prints_json_and_writes_a_report(run, library, folder, sketches, tmp_path):
    code, out, _ = run(
        "evaluate", folder, sketches, "--method", "orientation", "--json", "--report", tmp_path / "r.html"
    )
    assert (code, "orientation" in json.dumps(json.loads(out))) == (0, True)
    assert "<html" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_export_and_forget(run, library, folder, sketches, tmp_path):
    assert run("export", folder, tmp_path / "share")[0] == run("forget", folder)[0] == 0
    assert "not indexed yet" in run("search", folder, sketches)[2]
    assert run("--shared", tmp_path / "share", "search", folder, sketches)[0] == 0


def test_a_search_rebuilds_a_damaged_index(run, library, folder, sketches):
    for path in library.home.store_of(library.folder).glob("index.sqlite*"):
        patiently(partial(path.unlink, missing_ok=True))
        path.write_bytes(b"nonsense" * 999)
    code, out, err = run("search", folder, sketches, "--json")
    assert (code, len(out.splitlines()), "damaged" in err) == (0, 4, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "absent"], "not a folder"),
        (["index", "parts", "--jobs", "0"], "positive"),
        (["search", "absent", "sketches.ndjson"], "not a folder"),
        (["search", "parts", "absent.png"], "absent.png"),
        (["search", "parts", "absent.step"], "no such file"),
        (["search", "parts", "sketches.ndjson", "--method", "magic"], "no method 'magic'"),
        (["search", "parts", "sketches.ndjson", "--user", ""], "name"),
        (["learn", "parts", "sketches.ndjson"], "--user"),
        (["--shared", "absent", "status", "parts"], "no exported index"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, library, sketches, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    code, out, err = run(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_learn_takes_a_name_however_it_is_composed(run, folder, home, tmp_path):
    (folder / "ell.stl").rename(folder / "Geha\u0308use.stl")
    line = json.dumps({"drawing": drawing("ell").to_json(), "file": "Geh\u00e4use.stl"})
    (tmp_path / "one.ndjson").write_text(line)
    assert run("index", folder)[0] == run("learn", folder, tmp_path / "one.ndjson", "--user", "ann")[0] == 0
    assert len(Profiles(home).history("ann")) == 1


def test_words_are_a_query_and_families_fold(run, folder):
    for size in 3, 4, 5:
        save(part("ell", size), folder / f"angle {size}.stl")
    run("index", folder)
    assert [run("search", folder, "--words", "angles", *fold)[1].count(".stl") for fold in ([], ["--fold"])] == [3, 1]
    assert "'7'" in run("search", folder, "--words", "angle 7")[2]


def test_verbose_names_each_file(run, folder, caplog):
    run("index", folder)
    assert not caplog.messages
    save(part("ell", 2), folder / "large.stl")
    run("index", folder, "--verbose")
    assert caplog.messages == ["large.stl: 1 parts"]
