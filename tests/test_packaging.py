"""The addon's metadata, and the package installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest
import trimesh

from sketchretrieval.packages import OPTIONAL
from sketchretrieval.service.packages import REQUIRED

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PACKAGE = ElementTree.parse(ROOT / "package.xml")
WITHOUT_CHECKOUT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, **variables):
    finished = subprocess.run(command, cwd=cwd, env=WITHOUT_CHECKOUT | variables, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def test_the_addon_the_wheel_and_the_panel_ask_for_the_same_packages():
    """The Addon Manager is asked only for what official builds ship, and never for numpy."""
    assert {depend.text for depend in PACKAGE.iterfind("{*}depend")} == set(REQUIRED.values()) - {"numpy"}
    needed = {*REQUIRED.values(), *(package for package, _ in OPTIONAL.values())}
    assert {requirement.partition(">")[0] for requirement in PROJECT["dependencies"]} == needed
    assert PACKAGE.findtext("{*}version") == PROJECT["version"]
    assert PACKAGE.findtext("{*}license") == PROJECT["license"]


def test_freecad_reads_the_metadata():
    metadata = pytest.importorskip("FreeCAD").Metadata(str(ROOT / "package.xml"))
    (workbench,) = metadata.Content["workbench"]
    assert (metadata.Name, workbench.Classname) == ("Sketch Retrieval", "SketchRetrievalWorkbench")
    assert (ROOT / metadata.Icon).is_file() and (ROOT / workbench.Icon).is_file()


def test_our_other_folders_hide_no_addons_modules(tmp_path):
    pytest.importorskip("FreeCAD")
    (tmp_path / "Mod").mkdir()
    (tmp_path / "Mod" / "SketchRetrieval").symlink_to(ROOT)
    modules = ["tests.conftest", "training.model", "benchmarks.speed", "scripts.requirements"]
    for module in modules:
        path = tmp_path / "other" / f"{module.replace('.', '/')}.py"
        path.parent.mkdir(parents=True)
        path.write_text("print('theirs')")
    script = f"import FreeCAD, sketchretrieval.errors, {', '.join(modules)}"
    folders = os.pathsep.join([str(Path(sys.prefix, "lib")), str(tmp_path / "other")])
    printed = run(sys.executable, "-c", script, cwd=tmp_path, FREECAD_USER_HOME=str(tmp_path), PYTHONPATH=folders)
    assert printed.count("theirs") == len(modules)


@pytest.mark.skipif(sys.platform != "linux", reason="the folders are Linux's")
@pytest.mark.parametrize("taken", [False, True])
def test_start_moves_a_profile_out_of_the_cache(tmp_path, taken):
    old, new = tmp_path / "cache" / "profile", tmp_path / "config" / "sketchretrieval"
    for folder in [old, new][: 1 + taken]:
        folder.mkdir(parents=True)
        (folder / "user.cfg").write_text(f"{folder}/Samples")
    # An installer that fails ends the script before it opens FreeCAD.
    settings = {"SKETCHRETRIEVAL_ENVS": old.parent, "XDG_CONFIG_HOME": new.parent, "MAMBA_EXE": "false"}
    subprocess.run([ROOT / "scripts" / "start"], env={"PATH": os.environ["PATH"], "HOME": tmp_path, **settings})
    kept = list(new.parent.iterdir())
    assert not old.exists() and new in kept and len(kept) == 1 + taken
    assert [(folder / "user.cfg").read_text().strip() for folder in kept] == [f"{folder}/Samples" for folder in kept]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project as a repository of its own, so that building leaves nothing in the checkout."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "sketchretrieval", folder / "sketchretrieval", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, folder)
    return folder


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-build-isolation", cwd=cwd)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_a_wheel_searches_meshes_without_freecad_and_inserts_with_it(source, tmp_path):
    pip("wheel", "--wheel-dir", tmp_path, source, cwd=tmp_path)
    venv.create(tmp_path / "env", system_site_packages=True)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    (wheel,) = tmp_path.glob("*.whl")
    run(programs / "python", "-m", "pip", "install", "--no-deps", "--no-index", "-I", wheel, cwd=tmp_path)

    (tmp_path / "parts").mkdir()
    trimesh.creation.cone(10, 25).export(tmp_path / "parts" / "cone.stl")
    trimesh.creation.annulus(8, 10, 1).export(tmp_path / "parts" / "ring.obj")
    (tmp_path / "parts" / "gear.step").write_text(
        "ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\nEND-ISO-10303-21;\n"
    )
    (tmp_path / "triangle.ndjson").write_text('{"drawing": [[[0, 40, 80, 0], [100, 0, 100, 100]]]}')
    command = programs / "sketchretrieval", "--home", "home"
    index = json.loads(run(*command, "index", "parts", "--jobs", "1", "--json", cwd=tmp_path))
    assert index["parts"] == 2
    assert [(skipped["file"], "FreeCAD" in skipped["reason"]) for skipped in index["skipped"]] == [("gear.step", True)]
    found = json.loads(run(*command, "search", "parts", "triangle.ndjson", "--json", cwd=tmp_path))
    assert found["matches"][0]["file"] == "cone.stl"
    if find_spec("FreeCAD"):
        script = (
            "import FreeCAD, Part, sketchretrieval as sr\n"
            "Part.makeCone(30, 0, 75).exportStep('parts/gear.step')\n"
            "library = sr.Library('parts', 'home')\n"
            "library.update()\n"
            "match = library.search(sr.Sketch.load('triangle.ndjson'), filters=sr.Filters('gear'))[0]\n"
            "print('volume', round(sr.insert(match.part, FreeCAD.newDocument()).Shape.Volume))"
        )
        printed = run(programs / "python", "-c", script, cwd=tmp_path, PYTHONPATH=str(Path(sys.prefix, "lib")))
        assert "volume 70686" in printed


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs_every_file_of_the_package(source, tmp_path):
    shutil.copy(ROOT / ".gitignore", source)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for words in ["init"], ["add", "."], ["commit", "-m", "All"]:
        run("git", *identity, *words, cwd=source)
    pip("install", "--target", tmp_path, f"git+{source.as_uri()}", cwd=tmp_path)
    assert files_in(tmp_path / "sketchretrieval") == files_in(source / "sketchretrieval")
    assert "index" in run(sys.executable, "-m", "sketchretrieval", "--help", cwd=tmp_path)
