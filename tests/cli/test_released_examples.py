"""What the manual of version 0.1.0 shows of the command line and the API. Its Dask example is in test_cluster.py."""

import json
import shutil
import threading

import pytest

import sketchretrieval as sr
from sketchretrieval.cli.main import main
from sketchretrieval.library.filters import Filters
from sketchretrieval.library.library import search_all
from tests.library.shapes import drawing, part, reading, save, star


@pytest.fixture
def run(folder, home, inline, capsys, monkeypatch):
    monkeypatch.chdir(folder.parent)
    lines = [json.dumps({"drawing": drawing(name).to_json(), "file": f"{name}.stl"}) for name in ("ell", "tee")]
    (folder.parent / "labelled.ndjson").write_text("\n".join(lines))
    points = " ".join(f"{x},{y}" for x, y in drawing("ell").strokes[0])
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><polyline points="{points}" fill="none" stroke="black"/></svg>'
    (folder.parent / "bracket.svg").write_text(svg)

    def run(command):
        assert main(["--home", str(home), *command.split()]) == 0
        return capsys.readouterr().out

    return run


def test_the_commands(run, folder):
    summary = {"parts": 4, "distinct": 4, "files": 4, "skipped": [], "read": 4, "described": 4, "cancelled": False}
    assert json.loads(run("index parts --jobs 1 --json --time-limit 60 --memory-limit 4096 --retry --own")) == summary
    assert json.loads(run("status parts --json"))["status"] == "current"
    for method in "fused", "skeleton", "encoder", "orientation":
        found = json.loads(run(f"search parts bracket.svg --top 2 --method {method} --user ann --json"))
        assert (set(found), found["matches"][0]["file"]) == ({"query", "ms", "matches"}, "ell.stl")
        assert set(found["matches"][0]) == {"file", "object", "label", "score", "also", "close"}
    assert "ell.stl" in run("search parts bracket.svg --method detail")
    assert run("search parts bracket.svg parts/ell.stl --words tee --min-size 1 --max-size 99").count(".stl") == 3
    assert "2 sketches" in run("learn parts labelled.ndjson --user ann")
    assert "top-1" in run("evaluate parts labelled.ndjson --method fused --method encoder --user ann --report r.html")
    run("export parts")
    shutil.copytree(folder, "mount")
    assert "ell.stl" in run("search mount bracket.svg --user ann")
    run("export parts share")
    run("forget parts")
    assert "ell.stl" in run("--shared share search parts bracket.svg")


def test_the_methods_that_need_optional_packages(run):
    pytest.importorskip("cv2")
    pytest.importorskip("sklearn")
    from PIL import Image

    from sketchretrieval.sketch.frame import frame

    Image.fromarray(~frame(drawing("ell").strokes, 256)).save("bracket.png")
    run("index parts")
    assert sr.Library("parts", home="home").search(sr.Sketch.load("bracket.png"), top=10)[0].part.label == "ell"
    for method in "fused", "words":
        assert "ell.stl" in run(f"search parts bracket.png --method {method}").splitlines()[1]


def test_the_python_api(run, folder, home, tmp_path):
    library, sketch, steps = sr.Library("parts", home=home), sr.Sketch.load("bracket.svg"), []
    assert library.update(1, lambda *step: steps.append(step), threading.Event(), None).parts == steps[-1][1] == 4
    match = library.search(sketch, 3, method="fused", user="ann", filters=Filters("", 1, 99), like=[], fold=True)[0]
    ell = match.part
    assert (ell.file, ell.path, ell.object, ell.label, ell.name) == (
        "ell.stl",
        folder / "ell.stl",
        "Mesh",
        "ell",
        "ell",
    )
    assert (ell.kind, ell.size, ell.author, ell.licence, ell.also) == ("mesh", (40, 30, 6), "", "", ())
    assert ell.volume > 0 and match.close and 0 < match.score <= 1
    assert ell not in [match.part for match in library.search(sketch, unlike=[ell])]
    assert [library.similar(model, 1)[0].part for model in (ell, ell.path, reading(part("ell"))[1])] == [ell] * 3
    assert search_all([library], sketch, 1, method="fused")[0].part == ell
    assert (library.family(ell), library.used_in(ell)) == ([ell], [])
    assert library.thumbnail(ell, match.pose, 32).shape == (32, 32, 4) and library.lines(ell, match.pose).any()

    library.learn(sketch, ell, "ann")
    profiles = library.profiles
    profiles.create("bob")
    profiles.set_paused("bob", True)
    profiles.export("ann", "ann.json")
    profiles.reset("ann")
    assert (profiles.import_("ann.json"), len(profiles.history("ann"))) == ("ann", 1)
    assert (profiles.names(), profiles.paused("bob")) == (["ann", "bob"], True)

    library.update_file(save(star(1), folder / "star.stl"))
    library.set_unsaved("Open", None, save(star(2), tmp_path / "copy.stl"))
    assert (len(library.parts), library.count, library.skipped, library.notices) == (6, 6, [], [])
    library.drop_unsaved("Open")
    library.retry_skipped()
    assert sr.Library(folder, tmp_path / "other", shared=library.export("share")).count == 5
    library.forget()
    assert library.status() == "never indexed"
    with pytest.raises(sr.InputError):
        sr.Sketch.load("absent.png")


def test_inserting(tmp_path, home, inline):
    freecad = pytest.importorskip("FreeCAD")
    source = freecad.newDocument()
    source.addObject("Part::Box", "Box")
    source.recompute()
    (tmp_path / "parts").mkdir()
    source.saveAs(str(tmp_path / "parts" / "box.FCStd"))
    freecad.closeDocument(source.Name)
    library, document = sr.Library(tmp_path / "parts", home), freecad.newDocument()
    library.update()
    document.saveAs(str(tmp_path / "design.FCStd"))
    volumes = [sr.insert(library.parts[0], document, mode=mode).Shape.Volume for mode in ("copy", "link", "shape")]
    for name in reversed(list(freecad.listDocuments())):
        freecad.closeDocument(name)
    assert volumes == pytest.approx([1000] * 3)
