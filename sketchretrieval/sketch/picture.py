"""A picture file -> strokes: decode it, find the sheet, find the ink, and follow its middle."""

import io
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from sketchretrieval.errors import InputError
from sketchretrieval.sketch import ink, paper, scan, shaded, sheet
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.sketch.trace import trace

MAX_PIXELS = 120_000_000
LEAST_SIDE = 16
SIDE = 1400  # Larger pictures are reduced to this.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
_TOO_LARGE = f"the picture has more than the limit of {MAX_PIXELS // 10**6} million pixels"


def sketches(data: bytes, _page: int | None) -> Iterator[Sketch]:
    """The centre lines of the drawing in a picture, whatever pen drew them."""
    yield sketch_of(partial(decode, data))


def sketch_of(reduced: Callable[[int], np.ndarray]) -> Sketch:
    """`reduced` gives the picture as (h, w, 3) uint8, with sides no longer than it is asked for."""
    pixels = reduced(SIDE)
    if min(pixels.shape[:2]) < LEAST_SIDE:
        raise InputError(f"the picture is too small to hold a drawing: under {LEAST_SIDE} pixels wide or high")
    if strokes := shaded.strokes(pixels):
        return Sketch(strokes, shaded=True)
    page = sheet.find(pixels)
    contrast, photographed = paper.marks(page)
    if scan.field(contrast) is not None:
        fine, _ = paper.marks(sheet.find(reduced(scan.SIDE)))
        if (field := scan.field(fine)) is not None and (strokes := scan.views(fine, field)):
            return Sketch(strokes)
    return Sketch(trace(*ink.find(contrast, page.paper if photographed else None)))


def decode(data: bytes, side: int) -> np.ndarray:
    """A picture as (h, w, 3) uint8, upright and opaque."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About the size, which is checked here, and about damaged metadata.
            with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(_TOO_LARGE)
                image.draft("RGB", (side, side))
                image.load()
                upright = ImageOps.exif_transpose(image) or image
                upright = _eight_bits(upright).convert("RGBA" if upright.has_transparency_data else "RGB")
                upright.thumbnail((side, side), Image.Resampling.BOX)
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError(
            "not a sketch: save it as PNG, JPEG, BMP, GIF, TIFF, WebP, PDF, .dxf, .svg or .ndjson"
        ) from error
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise InputError(f"the picture is damaged: {error}") from error
    return _opaque(upright) if upright.mode == "RGBA" else np.asarray(upright)


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper greys instead of scaling them."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
    return Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))


def _opaque(image: Image.Image) -> np.ndarray:
    """Over white, unless the ink is so light that it shows only over black."""
    white, black = (
        np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB"))
        for colour in ("white", "black")
    )
    return white if 4 * int(np.ptp(white)) >= int(np.ptp(black)) else black
