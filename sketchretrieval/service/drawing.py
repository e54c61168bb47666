"""The strokes of the canvas. A point is a complex number, x + iy with y down."""

from collections.abc import Sequence

Stroke = tuple[complex, ...]
Drawing = tuple[Stroke, ...]


def bounds(points: Sequence[complex]) -> tuple[complex, complex]:
    """The centre of the box around the points, and its width + i height."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
    return (low + high) / 2, high - low


def normalised(drawing: Drawing) -> Drawing:
    """The drawing centred on the origin, with a longer side of 1. A blank or a dot gives no strokes."""
    centre, extent = bounds([point for stroke in drawing for point in stroke] or [0])
    side = max(extent.real, extent.imag)
    return tuple(tuple((point - centre) / side for point in stroke) for stroke in drawing) if side else ()
