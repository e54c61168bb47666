"""Installing optional packages with the real pip, from wheels that are made here."""

import os
import socket
import subprocess
import sys
import zipfile

import pytest

from sketchretrieval import packages
from sketchretrieval.cad import installing, paths
from sketchretrieval.errors import InputError, MissingPackage


def wheel(folder, name, version, *needs):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}/__init__.py", f"version = {version}")
        requires = "".join(f"Requires-Dist: {need}\n" for need in needs)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")


@pytest.fixture
def target(tmp_path, monkeypatch):
    """FreeCAD's folder for additional packages, with pip confined to the wheels in `tmp_path`."""
    wheel(tmp_path, "numpy", 99)
    wheel(tmp_path, "gadget", 1, "numpy", "cog")
    wheel(tmp_path, "gadget", 2, "numpy>=99")
    wheel(tmp_path, "cog", 1)
    for name in [name for name in os.environ if name.startswith("PIP_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": tmp_path.as_uri()}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    monkeypatch.setattr(paths, "data_dir", lambda: tmp_path / "user" / "SketchRetrieval")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(packages.OPTIONAL, "gadget", ("gadget", "gadgets"))
    yield paths.packages_dir()
    sys.modules.pop("gadget", None)


def test_a_package_arrives_in_a_version_that_suits_numpy_and_hides_a_broken_copy(target, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_USER", "1")  # As in the Snap.
    (tmp_path / "gadget.py").write_text("raise ImportError('libGL.so is missing')")  # As OpenCV in an AppImage.
    sys.path.append(str(tmp_path))
    with pytest.raises(MissingPackage) as refusal:
        packages.require("gadget")
    lines = []
    installing.install(refusal.value.packages, lines.append)
    packages.require("gadget")
    assert sys.modules["gadget"].version == 1
    assert sorted(path.name for path in target.iterdir() if not path.suffix) == ["cog", "gadget"]
    assert any("Successfully installed" in line for line in lines)
    python, environment = paths.python_command()
    assert subprocess.run([python, "-c", "import cog"], env=environment).returncode == 0


def test_a_failure_gives_its_reason(target):
    with pytest.raises(InputError, match=r"Installing failed: .*numpy"):
        installing.install(["gadget==2"])
    assert not target.exists()


def test_with_no_network_it_says_so(target, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_FIND_LINKS")
    with socket.socket() as deaf, pytest.raises(installing.Offline, match="no network"):
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        installing.install(["gadget"])
