import numpy as np
import pytest
import trimesh
from scipy import ndimage
from scipy.spatial.transform import Rotation

from sketchretrieval import InputError
from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, views
from sketchretrieval.render.model import MOST_FACES, prepare
from sketchretrieval.render.raster import project, rasterise
from sketchretrieval.sketch.frame import MARGIN, SIZE, frame

FRONT, CORNER = views.orbit(2, 270, 0), views.orbit(2, 32, 28)


def model(shape):
    return prepare(Mesh(shape.vertices, shape.faces))


def regions(image):
    """How many areas the lines enclose."""
    labels, _ = ndimage.label(~image)
    return int((np.bincount(labels.ravel())[1:] > 20).sum()) - 1


def kinds(shape, camera):
    prepared = model(shape)
    return lines.classify(rasterise(prepared, project(prepared, camera, SIZE), camera, SIZE))


def test_a_box_shows_three_faces_from_a_corner_and_one_from_the_front():
    box = model(trimesh.creation.box((3, 2, 1)))
    assert [regions(lines.draw(box, camera)) for camera in (CORNER, FRONT)] == [3, 1]


def test_a_view_is_framed_as_a_sketch_of_it_is():
    drawn = frame([np.array([(0, 0), (3, 0), (3, 1), (0, 1), (0, 0)])])
    seen = lines.draw(model(trimesh.creation.box((3, 2, 1))), FRONT)
    assert ndimage.distance_transform_edt(~drawn)[seen].max() <= 1.5
    assert np.flatnonzero(drawn.any(axis=0))[[0, -1]].tolist() == [MARGIN, SIZE - 1 - MARGIN]


@pytest.mark.parametrize("shape", [trimesh.creation.cylinder(1, 3, sections=16), trimesh.creation.icosphere(2)])
def test_facets_get_no_lines(shape):
    assert (kinds(shape, FRONT) % lines.SILHOUETTE > 0).sum() < 10


def test_a_filleted_edge_gets_an_apparent_ridge():
    ball = trimesh.creation.icosphere(3, radius=0.12).vertices
    rounded = trimesh.convex.convex_hull((trimesh.creation.box((2, 2, 2)).vertices[:, None] + ball).reshape(-1, 3))
    assert (kinds(rounded, CORNER) == lines.RIDGE).sum() > 100


def test_a_fold_that_almost_hides_itself_gets_a_suggestive_contour():
    heights = np.linspace(-1, 1, 60)
    profile = np.column_stack([0.7 + 0.07 * np.tanh(14 * heights), heights])
    found = kinds(trimesh.creation.revolve(profile, sections=96), views.orbit(2, 0, 20))
    assert (found == lines.SUGGESTIVE).sum() > 15


def test_a_soup_with_mixed_windings_draws_as_the_solid_does():
    solid = trimesh.creation.annulus(0.5, 1, 1)
    faces = np.arange(3 * len(solid.faces)).reshape(-1, 3)
    faces[::2] = faces[::2, ::-1]
    soup = prepare(Mesh(solid.triangles.reshape(-1, 3), faces))
    assert (lines.draw(soup, CORNER) != lines.draw(model(solid), CORNER)).sum() < 10


def test_a_sheet_thinner_than_a_pixel_is_seen_edge_on():
    assert lines.draw(model(trimesh.creation.box((500, 300, 0.1))), FRONT).any(axis=0).sum() >= SIZE - 2 * MARGIN - 1


def test_hidden_lines_show_a_bore():
    tube = model(trimesh.creation.annulus(0.5, 1, 3))
    assert [regions(draw(tube, FRONT)) for draw in (lines.draw, lines.hidden)] == [1, 3]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", [trimesh.creation.box((5, 2, 1)), trimesh.creation.annulus(1, 2, 1, sections=64)])
def test_a_part_that_lies_askew_is_drawn_in_its_own_frame(shape, seed):
    askew = prepare(Mesh(Rotation.random(random_state=seed).apply(np.array(shape.vertices)) + 100, shape.faces))
    sides = np.sort(np.ptp(askew.vertices, axis=0))
    assert sides / sides[-1] == pytest.approx(np.sort(shape.extents) / shape.extents.max(), abs=0.01)
    assert np.linalg.det(askew.placement[:, :3]) > 0


def test_the_views_treat_the_axes_alike():
    ahead = views.CAMERAS[:, 2]
    for swapped in (ahead[:, [1, 2, 0]], -ahead):
        nearest = np.degrees(np.arccos((swapped @ ahead.T).max(axis=1).clip(max=1)))
        assert nearest.max() < 4


def test_a_fine_mesh_is_thinned_and_stays_smooth():
    sphere = model(trimesh.creation.icosphere(6))
    assert len(sphere.faces) <= MOST_FACES
    assert regions(lines.draw(sphere, CORNER)) == 1


@pytest.mark.parametrize("vertices", [np.zeros((3, 3)), np.full((3, 3), np.nan)])
def test_a_mesh_with_no_surface_is_refused(vertices):
    with pytest.raises(InputError, match="no surface"):
        prepare(Mesh(vertices, np.array([[0, 1, 2]])))
