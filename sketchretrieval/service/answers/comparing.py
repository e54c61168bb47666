"""Comparing two results."""

import numpy as np
import scipy

from sketchretrieval.library.comparing import Differences, Examined, differences
from sketchretrieval.render.overlay import overlay
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.comparing import GetDifferences, GetOverlay
from sketchretrieval.service.requests.searching import Picture


@answers(GetOverlay)
def laid_over(engine: Engine, asked: GetOverlay) -> Picture:
    first, second = (engine.library_of(tile.part).arrays(tile.part) for tile in (asked.first, asked.second))
    lines = overlay(first, second, first("cameras")[asked.first.pose.view], asked.size)
    near = scipy.ndimage.maximum_filter(lines, (1, 3, 3))
    codes = np.where(lines.any(axis=0), near[0] + 2 * near[1].astype(int), 0)
    palette = np.array([(0, 0, 0, 0), *((*colour, 255) for colour in asked.colours)], np.uint8)
    return Picture(asked.size, palette[scipy.ndimage.maximum_filter(codes, 2)].tobytes())


@answers(GetDifferences)
def differing(engine: Engine, asked: GetDifferences) -> Differences:
    return differences(*(Examined(engine.library_of(tile.part), tile.part) for tile in (asked.first, asked.second)))
