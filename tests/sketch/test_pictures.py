import io
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from sketchretrieval import InputError, Sketch
from sketchretrieval.sketch.frame import frame

pytest.importorskip("cv2")
from benchmarks.picture_forms import FORMS

CIRCLE = np.column_stack([np.cos(np.linspace(0, 2 * np.pi, 40)), np.sin(np.linspace(0, 2 * np.pi, 40))])
OUTLINE = np.array([(0, 0), (30, 0), (30, 45), (100, 45), (100, 75), (0, 75), (0, 0)], float)
BRACKET = Sketch([OUTLINE, 8 * CIRCLE + (15, 15), 6 * CIRCLE + (82, 60)])


def apart(one, other):
    """The furthest that a framed line of either sketch lies from the other's, in pixels."""
    a, b = frame(one.strokes), frame(other.strokes)
    return max(ndimage.distance_transform_edt(~a)[b].max(), ndimage.distance_transform_edt(~b)[a].max())


def drawn(image, sketch=BRACKET, scale=4, at=(100, 80), ink="black", width=3):
    for stroke in sketch.strokes:
        ImageDraw.Draw(image).line((stroke * scale + at).ravel().tolist(), ink, width)
    return image


def page(colour="white", size=(600, 480)):
    return Image.new("RGB", size, colour)


def squared(step=24):
    pixels = np.array(page())
    pixels[step::step] = pixels[:, step::step] = (170, 200, 235)
    return Image.fromarray(pixels)


def dot(radius):
    image = page()
    ImageDraw.Draw(image).ellipse((300 - radius, 200 - radius, 300 + radius, 200 + radius), "black")
    return image


def saved(image, form="PNG", **options):
    data = io.BytesIO()
    image.save(data, form, **options)
    return data.getvalue()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_strokes_back(tmp_path, form):
    for seed in range(4 if "photo" in form else 1):
        suffix, data = FORMS[form](BRACKET.strokes, np.random.default_rng(seed))
        (tmp_path / f"bracket{suffix}").write_bytes(data)
        sketch = Sketch.load(tmp_path / f"bracket{suffix}")
        assert not sketch.shaded and apart(sketch, BRACKET) <= (5 if "photo" in form else 2.3)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(saved(drawn(page()).convert("1"), "TIFF"), id="one bit"),
        pytest.param(saved(drawn(page()).convert("CMYK"), "JPEG"), id="CMYK"),
        pytest.param(saved(drawn(page()).convert("F"), "TIFF"), id="floats"),
        pytest.param(saved(drawn(page()).quantize(2), "GIF", transparency=0), id="transparent GIF"),
        pytest.param(saved(drawn(Image.new("LA", (600, 480)), ink=(0, 255))), id="grey and alpha"),
        pytest.param(saved(drawn(squared(), ink="navy")), id="a tablet's squared page"),
        pytest.param(saved(drawn(page("grey"), ink=(200, 90, 128))), id="ink as bright as the ground"),
        pytest.param(saved(drawn(page(size=(402, 302)), at=(1, 1)), "BMP"), id="cropped to the ink"),
        pytest.param(saved(drawn(page(size=(2400, 1800)), width=1)), id="in the corner of a large page"),
        pytest.param(saved(ImageOps.expand(drawn(page()), 2, "grey")), id="a screenshot's frame"),
    ],
)
def test_other_ways_to_save_it(data):
    assert apart(Sketch.from_bytes(data), BRACKET) <= 2.3


@pytest.mark.parametrize(("ink", "ground"), [("black", "white"), ("white", "black")])
def test_a_filled_shape_is_read_as_its_outline(ink, ground):
    image = page(ground)
    ImageDraw.Draw(image).polygon((OUTLINE * 4 + 80).ravel().tolist(), ink)
    assert apart(Sketch.from_bytes(saved(image)), Sketch([OUTLINE])) <= 2


def test_faint_lines_outlast_a_bold_blot():
    image = drawn(page(size=(420, 320)), at=(10, 10), ink=(160, 160, 160), width=2)
    ImageDraw.Draw(image).line((10, 100, 10, 110), "black", 4)
    assert apart(Sketch.from_bytes(saved(image)), BRACKET) <= 2.3


def test_a_shadow_across_the_drawing_is_not_the_edge_of_a_sheet():
    pixels = np.array(drawn(page((240, 240, 235))), float)
    pixels[:, :280] *= 0.55
    assert apart(Sketch.from_bytes(saved(Image.fromarray(pixels.astype(np.uint8)))), BRACKET) <= 2.3


def test_a_blank_sheet_on_a_desk_is_blank():
    photo = squared().rotate(7, Image.Resampling.BICUBIC, expand=True, fillcolor=(120, 85, 50))
    with pytest.raises(InputError, match="blank"):
        Sketch.from_bytes(saved(ImageOps.expand(photo, 50, (120, 85, 50)), "JPEG"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved(page()), "blank"),
        (saved(squared()), "blank"),
        (saved(Image.new("RGBA", (50, 50))), "blank"),
        (saved(page(size=(1, 1))), "too small"),
        (saved(dot(0)), "single dot|blank"),
        (saved(dot(9)), "single dot"),
        (saved(Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8))), "not a line drawing"),
        (saved(drawn(page()))[:900], "damaged"),
        (b"8BPS\0\1", "not a sketch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        Sketch.from_bytes(data)


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    header = bytearray(saved(page(size=(8, 8)), "BMP"))
    header[18:26] = side.to_bytes(4, "little") * 2
    with pytest.raises(InputError, match="limit of 120 million pixels"):
        Sketch.from_bytes(bytes(header))


def test_without_opencv_the_message_says_what_to_install():
    code = "import sys, sketchretrieval as sr; sys.modules['cv2'] = None; sr.Sketch.from_bytes(b'')"
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "MissingPackage: photos and scans need opencv-python-headless" in errors


SMALL = drawn(page(size=(60, 48)), scale=0.4, at=(9, 9), width=1)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]), st.floats(0, 1), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(form, place, patch):
    data = saved(SMALL, form)
    start = int(place * len(data))
    with suppress(InputError):
        Sketch.from_bytes(data[:start] + patch + data[start + len(patch) :])


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(12, 90), st.integers(12, 90), st.integers(0, 999))
def test_any_picture_is_read_or_refused(width, height, seed):
    random = np.random.default_rng(seed)
    image = page(tuple(random.integers(0, 256, 3)), (width, height))
    for _ in range(seed % 5):
        corners = (random.uniform(-0.2, 1.2, (4, 2)) * (width, height)).ravel().tolist()
        ImageDraw.Draw(image).polygon(corners, **{["fill", "outline"][seed % 2]: tuple(random.integers(0, 256, 3))})
    with suppress(InputError):
        assert frame(Sketch.from_bytes(saved(image)).strokes).any()
