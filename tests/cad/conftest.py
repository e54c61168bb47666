"""Fixtures that build CAD files with the real FreeCAD."""

import zipfile
from dataclasses import asdict

import FreeCAD
import pytest

from sketchretrieval.cad.read import formats
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import circle, rectangle
from sketchretrieval.digest import file_digest
from sketchretrieval.parts import Part


@pytest.fixture(autouse=True)
def close_documents():
    yield
    for name in FreeCAD.listDocuments():
        FreeCAD.closeDocument(name)


@pytest.fixture
def doc():
    return FreeCAD.newDocument("Source")


@pytest.fixture
def save(tmp_path):
    """Recompute, save and close a document; returns its path."""

    def save(document, name="part.FCStd"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        document.recompute()
        document.saveAs(str(path))
        FreeCAD.closeDocument(document.Name)
        return path

    return save


@pytest.fixture
def facts():
    """The facts of a file's parts, by object name."""
    return lambda path: {reading.facts.object: reading.facts for reading in formats.read(path)}


@pytest.fixture
def indexed(tmp_path, facts):
    """A file's part as the index would give it: the named one, or the first."""

    def indexed(path, name=None, **more):
        found = facts(path)
        chosen = found[name or next(iter(found))]
        file = path.relative_to(tmp_path).as_posix()
        return Part(**asdict(chosen), root=tmp_path, file=file, digest=file_digest(path), shape=0, **more)

    return indexed


@pytest.fixture
def box():
    def box(document, name="Box", size=(10, 20, 30), at=(0, 0, 0)):
        obj = document.addObject("Part::Box", name)
        obj.Length, obj.Width, obj.Height = size
        obj.Placement.Base = FreeCAD.Vector(*at)
        return obj

    return box


@pytest.fixture
def plate():
    """A Body of 40 x 30 x 5 with a bore of 8 at (10, 0), as a `Model` that can be built on."""

    def plate(document, label="Plate"):
        model = Model(document, label)
        model.pad("Slab", 5, rectangle(40, 30))
        model.cut("Bore", circle(8, 10))
        document.recompute()
        return model

    return plate


@pytest.fixture
def rewrite():
    """Change the members of an archive: `change` takes and returns a dict of their bytes."""

    def rewrite(path, change):
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in change(members).items():
                archive.writestr(name, data)
        return path

    return rewrite
