import cmath

import pytest

from sketchretrieval.gui.sketching import ink
from sketchretrieval.service.drawing import normalised


def test_undo_and_redo_walk_the_history_and_a_new_stroke_ends_the_redos():
    pad = ink.Ink()
    first, second, third = ((0j, 1 + 0j),), ((0j, 1j),), ((1j, 2j),)
    for drawing in first, first, second:
        pad.set(drawing)
    pad.undo()
    assert pad.drawing == first
    pad.undo()
    pad.undo()
    assert pad.drawing == ()
    pad.redo()
    pad.set(third)
    pad.redo()
    assert (pad.past, pad.drawing) == ([(), first], third)


def test_a_line_snaps_only_near_a_multiple_of_15_degrees():
    for drawn, kept in (2, 0), (43, 45), (22, 22), (-88, -90):
        start, end = ink.straighten(
            (0j, cmath.rect(0.5, 0.1 + drawn * cmath.pi / 180), cmath.rect(1, drawn * cmath.pi / 180))
        )
        assert cmath.polar(end - start) == pytest.approx((1, kept * cmath.pi / 180))


def test_a_corner_becomes_a_line_and_a_loop_a_circle():
    assert len(ink.straighten((0j, 1 + 0j, 1 + 1j))) == 2
    ring = ink.straighten((0j, 2 + 0j, 2 + 2j, 2j, 0.2j))
    assert [abs(point - (1 + 1j)) for point in ring] == pytest.approx([1] * len(ring))


def test_a_fast_eraser_misses_nothing_between_its_two_positions():
    far = (5 + 5j, 6 + 5j)
    left, right, kept = ink.erase(((-1 + 0j, 1 + 0j), far), -1j, 1j, 0.1)
    assert (left[0], left[-1], right[0], right[-1]) == pytest.approx((-1, -0.1, 0.1, 1), abs=0.04)
    assert kept is far


def test_normalised_drawings():
    assert normalised(((2 + 2j, 6 + 4j),)) == ((-0.5 - 0.25j, 0.5 + 0.25j),)
    assert normalised(((3j,),)) == normalised(()) == ()
