"""How far each pixel stands out from the paper, once uneven light, grain and ruling are taken away."""

from typing import NamedTuple

import cv2
import numpy as np

from sketchretrieval.errors import InputError
from sketchretrieval.sketch.ruling import FAINTEST, tile_peaks, without_bands, without_ruling

_WIDEST_PEN, _WIDEST_FILL = 1 / 40, 1 / 14  # Of the picture.
_SHADOW = 0.55  # What is broader than a pen and keeps more of the light is a shadow.
_MOTTLED = 0.12  # Most of a sheet is paper, whose darkness varies by less.
NO_DRAWING = "the picture is not a line drawing"
BLANK = "the picture is blank: no lines stand out from the paper"


class Page(NamedTuple):
    """`pixels` is (h, w, 3) uint8, and `paper` the mask of those that may hold ink."""

    pixels: np.ndarray
    paper: np.ndarray
    on_desk: bool


def plain_ground(pixels: np.ndarray) -> np.ndarray | None:
    """The colour of the ground, if it is the one unruled and unshaded colour that a computer leaves."""
    inset = min(pixels.shape[:2]) // 60
    rims = [(inner[0], inner[-1], inner[:, 0], inner[:, -1]) for inner in (pixels, pixels[inset:, inset:])]
    border = np.concatenate([*rims[0], *rims[1][::2]]).astype(np.float32)
    ground = np.median(border, axis=0)
    other = np.abs(border - ground).max(axis=1) > 3
    if other.mean() > 0.1 or np.count_nonzero(np.diff(other)) > 60:
        return None
    slope = cv2.morphologyEx(
        cv2.medianBlur(pixels[::4, ::4, 1].copy(), 5), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
    )
    return ground if ((slope > 0) & (slope < 8)).mean() < 0.2 else None


def marks(page: Page) -> tuple[np.ndarray, bool]:
    """The contrast (h, w) of what was drawn, and whether the picture came from a camera or a scanner."""
    ground = None if page.on_desk else plain_ground(page.pixels)
    if ground is None:
        channels = _darkness(page) * page.paper
        spread = np.ptp(np.quantile(channels[1, ::3, ::3][page.paper[::3, ::3]], (0.2, 0.65)))
        if spread > _MOTTLED:
            raise InputError(NO_DRAWING)
        contrast = without_bands(without_ruling(channels, page.paper), page.paper)
    else:
        colours = zip(cv2.split(page.pixels), ground, strict=True)
        contrast = np.max(
            [cv2.absdiff(channel, np.full_like(channel, level)) for channel, level in colours], axis=0
        ) / np.float32(255)
        dots = tile_peaks(contrast, page.paper, 8)[0].min()  # Of a tablet's dotted page.
        contrast = np.maximum(contrast - dots, 0) if dots < 0.6 * contrast.max() else contrast
    if np.count_nonzero(contrast >= FAINTEST) <= (0.05 * max(contrast.shape) if ground is None else 0):
        raise InputError(BLANK)
    return contrast, ground is None


def _darkness(page: Page) -> np.ndarray:
    """For each colour, (3, h, w), the share of the light around it that a pixel lacks."""
    pixels = cv2.GaussianBlur(page.pixels, (0, 0), max(page.pixels.shape) / 1400)
    if not page.on_desk and _is_light_on_dark(pixels):
        pixels = 255 - pixels
    widths = (2 * round(max(share * max(pixels.shape), 20) / 2) + 1 for share in (_WIDEST_PEN, _WIDEST_FILL))
    around, wide = (cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8)) for width in widths)
    filled = around[..., 1] < _SHADOW * wide[..., 1]
    around[filled] = wide[filled]
    return np.array(cv2.split(around - pixels), np.float32) / (np.array(cv2.split(around), np.float32) + 8)


def _is_light_on_dark(pixels: np.ndarray) -> bool:
    step = max(pixels.shape) // 500 + 1
    grey = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY)
    standing_out = grey.astype(np.float32) - cv2.medianBlur(grey, 2 * (max(grey.shape) // 24) + 3)
    return bool(np.median(grey) < 150 and (standing_out**3).sum() > 0)
