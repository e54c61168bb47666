import numpy as np
import pytest
import trimesh
from scipy import ndimage

from sketchretrieval.methods.record import describe
from sketchretrieval.parts import Mesh, Pose
from sketchretrieval.render import shade
from sketchretrieval.sketch.frame import TURNS, orient
from sketchretrieval.sketch.stack import taken


def record(*boxes):
    shape = trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in boxes])
    return describe(Mesh(shape.vertices, shape.faces)).__getitem__


ARMS = [(0, 0, 0), (60, 10, 10)], [(0, 0, 0), (10, 40, 10)], [(50, 0, 0), (60, 10, 25)]


@pytest.fixture(scope="module")
def handed():
    return record(*ARMS)


@pytest.mark.parametrize("turn", range(TURNS))
def test_a_picture_lies_as_the_sketch_does_and_a_handed_part_is_never_mirrored(handed, turn):
    pose = Pose(shade.resting_pose(handed).view, turn)
    assert shade.is_flipped(handed, pose) == (turn >= 4)
    sketch = orient(shade.matched_lines(handed, pose), 4 * shade.is_flipped(handed, pose))
    stored = taken([(handed("lines"), pose.view)])[0]
    assert ndimage.distance_transform_edt(~stored)[orient(sketch, turn)].mean() < 0.7


def test_a_symmetric_part_is_mirrored_to_suit_the_sketch():
    assert not shade.is_flipped(record(*ARMS[:2]), Pose(0, 5))


def test_points_of_the_file_are_found_on_the_thumbnail(handed):
    pose = Pose(shade.resting_pose(handed).view, 3, 0.3)
    covered = shade.thumbnail(handed, pose, 100)[..., 3] > 0
    x, y = (100 * shade.locate(handed, pose, np.array([(5, 38, 5), (55, 5, 23), (30, 5, 5)]))).astype(int).T
    assert covered[y, x].all()
    assert covered.mean() < 0.4
