"""How far each pixel stands out from the paper, once uneven light, grain and ruling are taken away."""

from typing import NamedTuple

import cv2
import numpy as np

from sketchretrieval.errors import InputError

FAINTEST = 0.035  # Of full contrast.
_WIDEST_PEN = 1 / 14  # Of the picture.
_TILES = 8
_RULED = 0.07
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
        contrast = _without_ruling(channels, page).max(axis=0)
    else:
        colours = zip(cv2.split(page.pixels), ground, strict=True)
        contrast = np.max(
            [cv2.absdiff(channel, np.full_like(channel, level)) for channel, level in colours], axis=0
        ) / np.float32(255)
        dots = _tile_peaks(contrast[None], page.paper, _TILES).min()  # Of a tablet's dotted page.
        contrast = np.maximum(contrast - dots, 0) if dots < 0.6 * contrast.max() else contrast
    if contrast.max() < FAINTEST:
        raise InputError(BLANK)
    return contrast, ground is None


def _darkness(page: Page) -> np.ndarray:
    """For each colour, (3, h, w), the share of the light around it that a pixel lacks."""
    pixels = cv2.GaussianBlur(page.pixels, (0, 0), max(page.pixels.shape) / 1400)
    if not page.on_desk and _is_light_on_dark(pixels):
        pixels = 255 - pixels
    width = 2 * round(_WIDEST_PEN * max(pixels.shape) / 2) + 1
    around = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))
    return np.array(cv2.split(around - pixels), np.float32) / (np.array(cv2.split(around), np.float32) + 8)


def _is_light_on_dark(pixels: np.ndarray) -> bool:
    step = max(pixels.shape) // 500 + 1
    grey = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY)
    standing_out = grey.astype(np.float32) - cv2.medianBlur(grey, 2 * (max(grey.shape) // 24) + 3)
    return bool(np.median(grey) < 150 and (standing_out**3).sum() > 0)


def _without_ruling(channels: np.ndarray, page: Page) -> np.ndarray:
    """Grain and ruling are what four tiles in five of the sheet show. Ink is darker in at least one colour."""
    paper, peak = page.paper, channels.max()
    peaks = _tile_peaks(channels, paper, _TILES)
    floor = np.quantile(peaks, 0.2, axis=1)
    inkless = peaks.max(axis=0) < 0.35 * peak
    if not page.on_desk and inkless.mean() > 0.5:  # A sheet that was not told from a white desk covers fewer tiles.
        floor = np.maximum(floor, np.quantile(peaks[:, inkless], 0.65, axis=1))
    if floor.max() > max(0.7 * peak, 0.45):  # Not ruling, but a dense drawing that was cropped closely.
        floor = np.quantile(_tile_peaks(channels, paper, 4 * _TILES), 0.2, axis=1)
        if floor.max() > 0.7 * peak:
            raise InputError(NO_DRAWING)
    rest = np.maximum(channels - 1.2 * floor.astype(np.float32)[:, None, None], 0)
    if (rest.max(axis=(1, 2)) < 0.5 * floor).all():
        raise InputError(BLANK)
    if floor.max() > _RULED:
        _erase_margins(rest, paper)
    return rest


def _tile_peaks(channels: np.ndarray, paper: np.ndarray, tiles: int) -> np.ndarray:
    """For each colour, the darkest pixel of each tile that lies on the sheet."""
    rows, columns = (np.arange(0, side, max(side // tiles, 1))[:tiles] for side in paper.shape)
    peaks = np.maximum.reduceat(np.maximum.reduceat(channels, columns, axis=2), rows, axis=1)
    whole = np.minimum.reduceat(np.minimum.reduceat(paper, columns, axis=1), rows, axis=0)
    return peaks[:, whole if whole.any() else ~whole]


def _erase_margins(channels: np.ndarray, paper: np.ndarray) -> None:
    """Subtract the straight lines that cross the whole sheet, which are often bolder than the other ruling."""
    shown = channels.max(axis=0) > FAINTEST
    lines = cv2.HoughLines(shown.view(np.uint8), 2, np.radians(0.25), min(paper.shape) // 2)
    reach = max(2, max(paper.shape) // 300)
    near = np.array([cv2.dilate(channel, np.ones((2 * reach + 1,) * 2, np.uint8)) for channel in channels])
    erased = np.zeros_like(channels)
    along = np.arange(-sum(paper.shape), sum(paper.shape), 2)[:, None]
    for distance, angle in [] if lines is None else lines.reshape(-1, 2)[:200]:
        normal = np.array([np.cos(angle), np.sin(angle)])
        points = np.rint(distance * normal + along * normal[::-1] * (1, -1)).astype(np.int32)
        x, y = points[((points >= 0) & (points < paper.shape[::-1])).all(axis=1)].T
        seen = near[:, y, x][:, paper[y, x]]
        if seen.size and (seen.max(axis=0) > FAINTEST / 2).mean() > 0.93:
            band = np.zeros(paper.shape, np.uint8)
            cv2.line(band, points[0].tolist(), points[-1].tolist(), 1, 4 * reach + 1)
            on = band > 0
            erased[:, on] = np.maximum(erased[:, on], 1.3 * np.quantile(seen, 0.6, axis=1)[:, None] + FAINTEST)
    np.maximum(channels - erased, 0, out=channels)
