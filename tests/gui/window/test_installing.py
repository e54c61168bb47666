"""FreeCAD with nothing added. The flows that press Install run on the stack `bare`, where pip finds local wheels."""

import os
import socket
from importlib.util import find_spec

import FreeCAD
import Part
import pytest
from PIL import Image, ImageDraw

from sketchretrieval.service.requests.drawings import ReadFile
from tests.gui import driver, shapes


def install(user):
    with driver.meanwhile(driver.answer("Install")):
        driver.click(user.panel.installer.button)
    driver.until(lambda: not user.panel.installer.busy)
    user.settle()


def test_bare_freecad_indexes_draws_and_inserts(newcomer, tmp_path):
    document = FreeCAD.newDocument()
    shapes.body(document, "Bracket", shapes.BRACKET, 30, 20)
    document.saveAs(str(tmp_path / "bracket.FCStd"))
    shapes.prism(shapes.STAR, 25, 5).exportStep(str(tmp_path / "star.step"))
    shapes.prism(shapes.CROSS, 25, 5).exportBrep(str(tmp_path / "cross.brep"))
    Part.makeCone(20, 0, 60).exportIges(str(tmp_path / "cone.iges"))
    driver.command("Index library")
    assert (len(newcomer.labels), newcomer.message) == (4, "")
    newcomer.sketch(shapes.STAR)
    newcomer.click_tile(times=2)
    assert document.getObjectsByLabel("star")[0].Shape.Volume == pytest.approx(shapes.prism(shapes.STAR, 25, 5).Volume)


@pytest.mark.skipif(bool(find_spec("trimesh")), reason="nothing to install")
def test_bare_freecad_installs_what_a_mesh_needs(newcomer, tmp_path, monkeypatch):
    shapes.write_mesh(Part.makeTorus(20, 5), tmp_path / "ring.stl")
    newcomer.session.index([str(tmp_path)])
    assert (newcomer.labels, "trimesh" in newcomer.message) == ([], True)
    with socket.socket() as silent, monkeypatch.context() as patch:
        silent.bind(("127.0.0.1", 0))  # It never listens, so it refuses as a missing network does.
        patch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/simple")
        patch.setenv("PIP_CONFIG_FILE", os.devnull)
        for name in "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_EXTRA_INDEX_URL":
            patch.delenv(name, raising=False)
        install(newcomer)
    assert "network" in newcomer.message
    install(newcomer)
    assert (newcomer.labels, newcomer.message) == (["ring"], "")


@pytest.mark.skipif(bool(find_spec("cv2")), reason="nothing to install")
def test_bare_freecad_installs_what_a_photo_needs(newcomer, tmp_path):
    shapes.prism(shapes.STAR, 25, 5).exportStep(str(tmp_path / "star.step"))
    shapes.prism(shapes.CROSS, 25, 5).exportBrep(str(tmp_path / "cross.brep"))
    newcomer.session.index([str(tmp_path)])
    photo = Image.new("RGB", (800, 600), (215, 210, 200))
    corners = [(400 + 200 * point.real, 300 + 200 * point.imag) for point in shapes.STAR[0]]
    ImageDraw.Draw(photo).line(corners, (30, 40, 110), 4)
    photo.save(tmp_path / "photo.jpg")
    newcomer.sketchpad.read(ReadFile(str(tmp_path / "photo.jpg")))
    assert "opencv-python-headless" in newcomer.message
    install(newcomer)
    assert (bool(newcomer.canvas.ink.drawing), newcomer.labels[0]) == (True, "star")
