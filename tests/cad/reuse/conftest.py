import FreeCAD
import pytest


@pytest.fixture
def body():
    """A block of 200 x 200 x 20, whose top is Face6 and whose bottom is Face5."""
    body = FreeCAD.newDocument("Target").addObject("PartDesign::Body", "Mine")
    block = body.newObject("PartDesign::AdditiveBox", "Block")
    block.Length, block.Width, block.Height = 200, 200, 20
    body.Document.recompute()
    return body
