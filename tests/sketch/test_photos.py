"""Close photos of pen drawings: the paper fills the picture, is curved, and is unevenly lit."""

import numpy as np
import pytest

from sketchretrieval import Sketch
from tests.sketch.likeness import PLATE, assert_reads_as, box, circle

pytest.importorskip("cv2")
import cv2

from benchmarks.picture_forms import coverage

SIZE = (1000, 750)
BLUE, BLACK, PENCIL, RED = (0.75, 0.7, 0.35), (0.75, 0.75, 0.72), (0.5, 0.5, 0.48), (0.15, 0.7, 0.65)  # Light absorbed.
GREY, SKY = (0.35, 0.35, 0.35), (0.45, 0.3, 0.1)
FINS = [box(0, 0, 120, 80), *(np.array([(x, 0), (x, 65)], float) for x in range(8, 120, 8)), circle(60, 73, 4)]
SIEVE = [box(0, 0, 120, 88), *(circle(x, y, 4) for x in range(10, 120, 11) for y in range(10, 88, 11))]
BOXES = [box(x, y, x + 14, y + 10) for x in range(4, 110, 19) for y in range(4, 70, 16)] + [box(0, 0, 118, 83)]


def ruled(pitch, angles=(0, 90), bold_every=0):
    y, x = np.indices(SIZE[::-1])
    lines = np.zeros(SIZE[::-1])
    for angle in np.radians(angles):
        across = y * np.cos(angle) + x * np.sin(angle)
        bold = 1 + 0.5 * (np.rint(across / pitch) % bold_every == 0) if bold_every else 1
        lines = np.maximum(lines, bold * (1.1 - np.abs((across + pitch / 2) % pitch - pitch / 2)).clip(0, 1))
    return lines


def dotted(pitch):
    dots = np.zeros(SIZE[::-1])
    dots[::pitch, ::pitch] = 1
    return cv2.dilate(dots, np.ones((3, 3)))


def strip(start, end, width):
    return cv2.line(np.zeros(SIZE[::-1]), start, end, 1, width)


def photo(strokes=PLATE, extent=700, pen=BLUE, printed=None, tint=GREY, band=None, seed=0):
    random = np.random.default_rng(seed)

    def waves(count):
        return cv2.resize(random.uniform(-1, 1, (count, count)), SIZE, interpolation=cv2.INTER_CUBIC)

    ink = coverage(strokes, 2, SIZE, extent) * (0.9 + 0.2 * waves(20))
    page = 1 - ink[..., None] * pen
    if printed is not None:
        page *= 1 - (printed * (1 + 0.15 * waves(5)))[..., None] * tint
    y, x = np.indices(SIZE[::-1]) + 3 * np.array([waves(4), waves(4)])
    page = cv2.remap(page, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    page *= (190 + 25 * waves(3))[..., None] * (1, 0.97, 0.9) * (1 if band is None else 1 - 0.92 * band[..., None])
    seen = cv2.GaussianBlur(page, (0, 0), 0.7) + random.normal(0, 2.5, (*SIZE[::-1], 1))
    return cv2.imencode(".jpg", seen.clip(0, 255).astype(np.uint8)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[
        1
    ].tobytes()


SCENES = {
    "fills the frame": lambda: {"extent": 970},
    "fins fill the frame": lambda: {"strokes": FINS, "extent": 940, "pen": BLACK},
    "a sieve fills the frame": lambda: {"strokes": SIEVE, "extent": 950, "pen": PENCIL},
    "many boxes on lines": lambda: {"strokes": BOXES, "extent": 900, "pen": BLACK, "printed": ruled(24, (1,))},
    "a finger's shadow": lambda: {"band": 0.35 * cv2.blur(strip((450, 750), (520, 380), 50), (15, 15))},
    "blue on grey squares": lambda: {"printed": ruled(20)},
    "faint blue on grey squares": lambda: {"printed": ruled(26), "pen": (0.4, 0.38, 0.1)},
    "black on turned squares, filling the frame": lambda: {"printed": ruled(17, (8, 98)), "pen": BLACK, "extent": 950},
    "pencil on blue squares": lambda: {"printed": ruled(30), "tint": SKY, "pen": PENCIL},
    "red on graph paper": lambda: {"printed": ruled(9, bold_every=5), "pen": RED},
    "isometric paper": lambda: {"printed": ruled(28, (30, 90, 150)), "pen": BLACK},
    "wide lines": lambda: {"printed": ruled(50, (2,)), "tint": SKY},
    "dotted paper": lambda: {"printed": dotted(25), "pen": BLACK},
    "a band along the top": lambda: {"band": strip((0, 60), (1000, 85), 30), "pen": np.multiply(BLUE, 0.5)},
    "a scanner's thin shadow": lambda: {"band": strip((6, 0), (14, 750), 5), "pen": np.multiply(PENCIL, 0.6)},
    "the desk in a corner": lambda: {"band": strip((850, -60), (1080, 170), 110), "pen": PENCIL},
    "a band on two sides of squares": lambda: {
        "band": np.maximum(strip((0, 740), (1000, 725), 40), strip((5, 0), (20, 750), 36)),
        "printed": ruled(22),
    },
}


@pytest.mark.parametrize("name", SCENES)
def test_pen_lines_are_never_dropped_as_background(name):
    scene = SCENES[name]()
    assert_reads_as(Sketch.from_bytes(photo(**scene)), scene.get("strokes", PLATE))
