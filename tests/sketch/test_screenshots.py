"""Pictures of a shaded 3D view. `benchmarks.screenshots` takes real ones."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sketchretrieval import Sketch
from tests.sketch.likeness import assert_reads_as, box, circle

pytest.importorskip("cv2")

RIM = np.array([(250, 200), (430, 110), (640, 190), (640, 400), (470, 500), (250, 410), (250, 200)], float)
CORNER, HOLE = np.array((470.0, 290.0)), circle(355, 350, 40)
FACES = [np.vstack([CORNER, RIM[i : i + 3]]) for i in (0, 2, 4)]
LINES = [RIM, HOLE, *(np.array([CORNER, RIM[i]]) for i in (0, 2, 4))]


def screenshot(top, bottom, colour, edges, window):
    ground = Image.fromarray(np.linspace(top, bottom, 600).astype(np.uint8)[:, None].repeat(900, axis=1))
    view, mask = ground.copy(), Image.new("L", ground.size)
    for face, light in zip(FACES, (1, 0.8, 0.6), strict=True):
        shade = tuple(int(light * channel) for channel in colour)
        ImageDraw.Draw(view).polygon(face.ravel().tolist(), shade, "black" if edges else None)
    ImageDraw.Draw(mask).polygon(HOLE.ravel().tolist(), 255)
    view.paste(ground, mask=mask)
    ImageDraw.Draw(view).polygon(box(790, 30, 870, 110).ravel().tolist(), "silver", "black")  # The navigation cube.
    ImageDraw.Draw(view).line((850, 550, 850, 580, 880, 580), "red", 3)  # The axis cross.
    if not window:
        return view
    screen = Image.new("RGB", (1150, 720), "whitesmoke")
    screen.paste(view, (250, 90))
    ImageDraw.Draw(screen).line((0, 89, 1150, 89, 249, 89, 249, 720), "grey")
    for x in range(10, 700, 30):
        ImageDraw.Draw(screen).rectangle((x, 40, x + 22, 62), "orange")
    return screen


@pytest.mark.parametrize(
    ("scene", "form"),
    [
        (((51, 51, 101), (151, 151, 170), (204, 204, 204), True, False), "PNG"),
        (((31, 31, 31), (31, 31, 31), (114, 121, 128), False, False), "PNG"),
        (((255, 255, 255), (255, 255, 255), (220, 60, 50), True, False), "JPEG"),
        (((140, 169, 214), (245, 245, 245), (60, 170, 90), False, True), "PNG"),
    ],
)
def test_a_shaded_view_gives_the_parts_edges_and_nothing_else(scene, form):
    data = io.BytesIO()
    screenshot(*scene).save(data, form, quality=90)
    sketch = Sketch.from_bytes(data.getvalue())
    assert sketch.shaded
    assert_reads_as(sketch, LINES)
    assert_reads_as(Sketch(sketch.strokes[:1]), [RIM])
