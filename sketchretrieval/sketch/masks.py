"""The connected pieces of a mask."""

import cv2
import numpy as np


def pieces_of(mask: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The number of each pixel's piece, 0 for the ground, and a row for each: left, top, width, height and area."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=connectivity)
    return pieces, stats
