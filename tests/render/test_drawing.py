import numpy as np
import pytest
import trimesh
from scipy import ndimage
from scipy.spatial.transform import Rotation

from sketchretrieval import InputError
from sketchretrieval.describe import orientation
from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.distinct import distinct
from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, views
from sketchretrieval.render.model import MOST_FACES, prepare, smooth
from sketchretrieval.render.raster import FAR, project, rasterise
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


def test_a_single_triangle_seen_edge_on_is_a_line():
    flat = prepare(Mesh(np.array([(0, 0, 0), (2, 0, 0), (0, 1, 0.0)]), np.array([[0, 1, 2]])))
    assert lines.draw(flat, FRONT).sum(axis=1).max() == SIZE - 2 * MARGIN
    assert not lines.hidden(flat, FRONT).any()


def test_a_sheet_thinner_than_a_pixel_is_seen_edge_on():
    assert lines.draw(model(trimesh.creation.box((500, 300, 0.1))), FRONT).any(axis=0).sum() >= SIZE - 2 * MARGIN - 1


def test_views_drawn_together_are_those_drawn_alone_even_with_a_shell_inside_out():
    tube, box = trimesh.creation.annulus(0.5, 1, 3), trimesh.creation.box(bounds=[(1.2, 0, 0), (3, 1, 1)])
    cameras = views.CAMERAS[views.KINDS >= views.RAISED][::5]
    for _ in range(2):
        both = model(tube + box)
        alone = np.array([lines.draw(both, camera) for camera in cameras])
        assert (lines.draw(both, cameras) != alone).sum(axis=(1, 2)).max() < 10
        box.invert()


@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_sees_the_nearest_of_many_crossing_triangles(seed):
    corners = np.random.default_rng(seed).uniform(-0.5, 0.5, (300, 3))
    soup = smooth(corners, np.arange(300).reshape(-1, 3), np.eye(3, 4))
    points = project(soup, CORNER, 256)
    x, y, z = points[:, soup.faces].astype(float)
    rows, columns = np.indices((256, 256))[:, ::5, ::5].reshape(2, -1)
    shares = np.linalg.inv(np.stack([x, y, np.ones_like(x)], axis=1)) @ [columns, rows, np.ones_like(rows)]
    depths = np.where(shares.min(axis=1) >= 0, (shares * z[..., None]).sum(axis=1), FAR).min(axis=0)
    assert np.isclose(rasterise(soup, points, CORNER, 256).depth[rows, columns], depths, atol=0.05).mean() > 0.998


@pytest.mark.parametrize("arm", [[(0, 0, 0), (1, 3, 1)], [(2, 0, 0), (4, 3, 1)], [(0, 0, 0), (6, 3, 1)]])
def test_symmetry_spares_no_view_that_differs(arm):
    part = model(trimesh.creation.box(bounds=[(0, -1, 0), (6, 0, 1)]) + trimesh.creation.box(bounds=arm))
    cameras = views.CAMERAS[views.KINDS != views.SEE_THROUGH]
    every = orientation.turned_maps(orientation.fields(canvases(lines.draw(part, cameras))))
    assert (every @ distinct(part).maps[:, 0].T).max(axis=(1, 2)).min() > 0.95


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
