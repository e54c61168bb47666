"""What a photographed page shows beside the drawing: ruling, dots, grain, margin lines and dark bands.

Each is told by its shape and by covering the page, never by darkness alone, so that a pen's lines are not taken for it.
"""

import cv2
import numpy as np
from scipy import ndimage

from sketchretrieval.sketch.masks import pieces_of

FAINTEST = 0.035  # Of full contrast.
_TILES = 14  # Each way. A tile is wider than the ruling's pitch.
_RUN = 1 / 30  # Of the page: the stretch along which a ruled line is straight.
_BOLDER = 1.15  # Than its neighbours, a ruled line may be.
_BAND = 0.008  # Of the page: the least width of a band.
_RIM = 0.18  # Of the page: where bands lie.


def without_ruling(channels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """The darkness (h, w) of the ink alone, from that of the page in each colour, (3, h, w)."""
    bias = np.quantile(channels[:, ::3, ::3][:, paper[::3, ::3]], 0.3, axis=1)  # Noise makes even paper seem dark.
    channels = channels - bias.astype(np.float32)[:, None, None]
    grey = channels.mean(axis=0)
    families = [found for angle in _directions(grey) if (found := _family(grey, paper, angle)) is not None]
    if families := [family for family in families if not _is_pen(channels, grey, family, paper)]:
        ruling = np.maximum(np.max(families, axis=0), 0.85 * np.sum(families, axis=0)).clip(0, 0.9)
        tint = _tint(channels, (ruling > 0.02) & (grey < ruling) & (grey > 0.4 * ruling))
        # Ink of another colour shows even where it is no darker than the ruling.
        hue = np.ptp(channels - tint * grey, axis=0)
        foreign = np.minimum(2 * (hue - cv2.blur(hue, (15, 15))), channels.max(axis=0))
        channels = _without_grain(np.concatenate([channels - tint * ruling, foreign[None]]), paper)
        _erase_margins(channels, paper)
        return channels.max(axis=0)
    return _without_grain(channels, paper).max(axis=0)


def tile_peaks(channels: np.ndarray, paper: np.ndarray, tiles: int = _TILES) -> tuple[np.ndarray, np.ndarray]:
    """The darkest pixel of each tile of (..., h, w) images, and which tiles lie on the sheet."""
    rows, columns = (np.unique(np.arange(tiles) * side // tiles) for side in paper.shape)
    peaks = np.maximum.reduceat(np.maximum.reduceat(channels, columns, axis=-1), rows, axis=-2)
    whole = np.minimum.reduceat(np.minimum.reduceat(paper, columns, axis=1), rows, axis=0)
    return peaks, whole if whole.any() else ~whole


def _directions(grey: np.ndarray) -> list[float]:
    """The angles, up to three, along which far more line runs than along others."""
    soft = cv2.GaussianBlur(np.minimum(grey, np.quantile(grey[::3, ::3], 0.95)), (0, 0), 1)
    across, down = (cv2.Scharr(soft, -1, *order)[::2, ::2].ravel() for order in ((1, 0), (0, 1)))
    degrees = np.rint(np.degrees(np.arctan2(across, -down))).astype(int) % 180
    votes = ndimage.gaussian_filter1d(np.bincount(degrees, across**2 + down**2, 180), 2, mode="wrap")
    peaks = np.flatnonzero(
        (votes == ndimage.maximum_filter1d(votes, 41, mode="wrap")) & (votes > 1.5 * np.median(votes))
    )
    return np.radians(peaks[np.argsort(-votes[peaks])][:3]).tolist()


def _family(grey: np.ndarray, paper: np.ndarray, angle: float) -> np.ndarray | None:
    """The darkness that ruling at an angle accounts for, if such lines run through most of the page."""
    reach = max(3, round(_RUN * max(grey.shape) / 2))
    step = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    run = cv2.line(np.zeros((2 * reach + 1,) * 2, np.uint8), (reach - step).tolist(), (reach + step).tolist(), 1)
    square = np.ones((3, 3), np.uint8)  # Lets a line bend, and converge with its neighbours.
    along = cv2.morphologyEx(cv2.dilate(grey, square), cv2.MORPH_OPEN, run)
    levels, whole = tile_peaks(along, paper)
    lined = levels > FAINTEST / 2 + max(0.0, float(np.quantile(along[::3, ::3], 0.1)))
    if (ndimage.binary_opening(np.pad(lined, 1, "edge"), square)[1:-1, 1:-1])[whole].mean() < 0.4:
        return None
    usual = np.quantile(levels[lined], 0.3)
    local = ndimage.percentile_filter(np.where(lined, levels, usual), 40, 5).clip(usual, 1.5 * usual)
    return _BOLDER * np.minimum(along, cv2.resize(local, grey.shape[::-1]))


def _tint(channels: np.ndarray, where: np.ndarray) -> np.ndarray:
    """The darkness of each colour beside their mean, as (3, 1, 1)."""
    colour = channels[:, where].sum(axis=1) + 1e-6
    return (colour / colour.mean()).astype(np.float32)[:, None, None]


def _is_pen(channels: np.ndarray, grey: np.ndarray, ruling: np.ndarray, paper: np.ndarray) -> bool:
    """Whether parallel lines were drawn: they are short, or like fins stop before the edge and match the other ink."""
    level = float(np.quantile(ruling[ruling > 0.3 * ruling.max()], 0.8)) / _BOLDER
    _, stats = pieces_of(ruling > 0.35 * level)
    if np.average(stats[1:, 2:4].max(axis=1) > 0.3 * min(paper.shape), weights=stats[1:, 4]) < 0.5:
        return True
    peaks, whole = tile_peaks(ruling, paper, 3 * _TILES)
    reached = np.argwhere(peaks > 0.6 * level)
    sheet = np.argwhere(whole)
    if ((reached.min(axis=0) <= sheet.min(axis=0)) & (reached.max(axis=0) >= sheet.max(axis=0))).any():
        return False
    bold = grey > 0.5 * level
    others = bold & (grey > ruling)
    alike = np.abs(_tint(channels, others) - _tint(channels, bold & ~others)).max() < 0.1
    return bool(alike and np.count_nonzero(grey > 1.7 * level) < 0.02 * np.count_nonzero(bold))


def _without_grain(channels: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """Grain and printed dots are what four tiles in five show, once the lines are set aside."""
    peaks, whole = tile_peaks(channels, paper)
    floor = np.quantile(peaks[:, whole], 0.2, axis=1)
    if floor.max() > 2 * FAINTEST:
        level = max(0.4 * floor.max(), 3 * np.median(channels[:, ::3, ::3].max(axis=0)))
        pieces, stats = pieces_of(channels.max(axis=0) > level)
        long = stats[:, 2:4].max(axis=1) > 0.02 * max(paper.shape)
        long[0] = False
        specks = cv2.dilate(long.view(np.uint8)[pieces], np.ones((5, 5), np.uint8)) == 0
        floor = np.quantile(tile_peaks(channels * specks, paper)[0][:, whole], 0.2, axis=1)
    return np.maximum(channels - _BOLDER * floor.clip(0).astype(np.float32)[:, None, None], 0)


def without_bands(contrast: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """Less what lies at the page's edge and is far broader or darker than the pen: a desk, a binding, a shadow."""
    side = max(contrast.shape)
    marked = (contrast > max(FAINTEST, 0.1 * contrast.max())).view(np.uint8)
    depth = cv2.distanceTransform(marked, cv2.DIST_L2, 3)
    crest = (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8))) & (marked > 0)
    if not crest.any():
        return contrast
    width = 2 * round(max(_BAND * side / 2, 3 * float(np.quantile(depth[crest], 0.3)))) + 1
    broad = cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((width, width), np.uint8))
    dark = (contrast > 1.7 * np.quantile(contrast[crest], 0.5)).view(np.uint8)
    inward = cv2.distanceTransform(np.pad(paper, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1] / side
    bands = np.zeros_like(marked)
    for mask in (broad, dark):
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            near, (short, long) = inward[tuple(contour[:, 0].T[::-1])], sorted(cv2.minAreaRect(contour)[1])
            leaves = near.min() < 0.004
            strip = long > 0.5 * min(paper.shape) and short < 0.08 * long and np.median(near) < _RIM
            if (mask is broad and (leaves or strip)) or (
                leaves and (strip or (near.max() < 0.04 and long > 0.1 * side))
            ):
                cv2.drawContours(bands, [contour], 0, 1, 2 * width)
    if not bands.any():
        return contrast
    pieces, _ = pieces_of(broad)
    bands |= (np.isin(pieces, pieces[bands > 0]) & (broad > 0)).view(np.uint8)
    rest = contrast * (bands == 0)
    return rest if np.count_nonzero(rest > max(FAINTEST, 0.3 * rest.max())) > 0.3 * side else contrast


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
        inked, tip = seen.max(axis=0, initial=0) > FAINTEST / 2, 1 + seen.shape[1] // 200
        if seen.size and inked.mean() > 0.93 and inked[:tip].any() and inked[-tip:].any():
            band = np.zeros(paper.shape, np.uint8)
            cv2.line(band, points[0].tolist(), points[-1].tolist(), 1, 4 * reach + 1)
            on = band > 0
            erased[:, on] = np.maximum(erased[:, on], 1.3 * np.quantile(seen, 0.6, axis=1)[:, None] + FAINTEST)
    np.maximum(channels - erased, 0, out=channels)
