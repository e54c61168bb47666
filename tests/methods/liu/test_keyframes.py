import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sketchretrieval.describe.descriptor import Subject
from sketchretrieval.methods.liu import descriptor, keyframes
from sketchretrieval.render.distance import distance_to
from sketchretrieval.render.model import prepare


def test_distances_stay_within_each_image_and_a_blank_one_is_far_from_everything():
    images = np.zeros((2, 8, 8), bool)
    images[0, 0, 0] = True
    assert distance_to(images)[:, 3, 4].tolist() == [5, 8]


def test_five_degrees_make_2592_views_on_a_path_that_never_jumps():
    cameras = keyframes.sphere(np.eye(3), 5)
    assert len(cameras) == 2592
    assert cameras[0, 2] == pytest.approx([0, 0, -1])
    assert np.einsum("ij,ij->i", cameras[1:, 2], cameras[:-1, 2]).min() > np.cos(np.radians(5.01))


def test_zigzag_goes_down_one_meridian_and_up_the_next():
    path = keyframes.sphere(np.eye(3), 30)
    path = path[np.abs(path[:, 2, 2]) < 0.99] @ Rotation.from_euler("z", -1, degrees=True).as_matrix()
    shuffled = np.random.default_rng(0).permutation(len(path))
    assert shuffled[keyframes.zigzag(np.eye(3), path[shuffled])].tolist() == list(range(len(path)))


def test_the_pca_pose_follows_the_part(meshes):
    turn = Rotation.from_rotvec([0.3, -0.5, 0.8]).as_matrix()
    model = prepare(meshes["rod"])
    axes = keyframes.principal_axes(model._replace(vertices=model.vertices @ turn.T))
    assert abs(axes[0] @ turn[:, 2]) == pytest.approx(1)


def test_content_change_is_the_mean_distance_between_lines():
    frames = np.zeros((4, 128, 128), bool)
    for frame, row in zip(frames, (10, 14, 110, 106), strict=True):
        frame[row] = True
    change = keyframes.content_change(frames)
    assert change[0] == pytest.approx([0, 2, 50, 48])
    assert keyframes.keyframes(change).tolist() == [0, 2]


def test_affinity_propagation_picks_the_middle_of_each_group():
    points = np.array([0, 1, 2, 20, 21, 22.0])
    assert keyframes.exemplars(np.abs(points[:, None] - points), cost=5).tolist() == [1, 4]


def test_a_sphere_keeps_one_view_and_a_complex_part_many(records):
    ball, rod, steps = (len(records[name]["key_views"]) for name in ("ball", "rod", "steps"))
    assert ball == 1 < rod < steps
    assert 15 < steps < len(records["steps"]["cameras"])


@pytest.mark.parametrize(("name", "step", "least", "most"), [("ball", 15, 1, 1), ("tee", 5, 10, 80)])
def test_the_papers_sphere_is_an_argument(records, name, step, least, most):
    record = records[name] | descriptor.representatives(Subject(records[name].__getitem__), step)
    images = descriptor.key_images(record.__getitem__)
    assert least <= len(images) == len(record["key_views"]) <= most
    assert len(record["key_lines"]) >= len(images) - 12
    assert record["key_views"].max() < len(record["cameras"])
