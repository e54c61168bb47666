"""An SVG reads as what a viewer shows, less the paper."""

import numpy as np
import pytest

from sketchretrieval import InputError, Sketch
from tests.sketch.likeness import OUTLINE, PLATE, assert_reads_as, box, circle

A4 = 'width="297mm" height="210mm" viewBox="-60 -50 297 210"'
PEN = 'fill="none" stroke="black" stroke-width="0.7"'
PAPER = '<rect x="-60" y="-50" width="297" height="210" {}/>'
SCRAP = [box(150, 90, 200, 130), np.array([(150, 90), (200, 130)])]
SQUARES = [[(x, -50), (x, 160)] for x in range(-55, 237, 5)] + [[(-60, y), (237, y)] for y in range(-45, 160, 5)]
LINED = [[(-50, y), (227, y)] for y in range(-20, 150, 9)]
SLANTED = [[(x, -50), (x + way * 364, 160)] for x in range(-420, 600, 14) for way in (1, -1)]
DOTS = [[(x, y), (x, y)] for x in range(-55, 237, 10) for y in range(-45, 160, 10)]
FRAME = box(-52, -42, 229, 152)
BLOCK = [box(129, y, 229, y + 8) for y in (128, 136, 144)] + [[(160, 128), (160, 152)]]
FREEHAND = [np.linspace(*OUTLINE[i : i + 2], 30)[:-1] + np.sin(np.arange(29))[:, None] / 3 for i in range(5)]


def paths(strokes, paint=PEN):
    return "".join(f'<path d="M{" ".join(map(str, np.ravel(stroke).round(3)))}" {paint}/>' for stroke in strokes)


def read(body, page=A4, encoding="utf-8"):
    return Sketch.from_bytes(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'.encode(encoding), ".svg")


DRAWN = paths(PLATE)
FAINT = 'stroke="rgb(25.1%, 62.7%, 100%)" stroke-width="0.2"'
PAGES = {
    "squares": PAPER.format('fill="white"') + paths(SQUARES, FAINT) + DRAWN,
    "squares in the drawing's pen": paths(SQUARES) + DRAWN,
    "lines and a margin": paths(LINED, FAINT) + paths([[(-30, -50), (-30, 160)]], 'stroke="red"') + DRAWN,
    "isometric paper": paths(SLANTED, FAINT) + DRAWN,
    "dots": paths(DOTS, f'{FAINT} stroke-linecap="round"') + DRAWN,
    "a pattern": '<pattern id="p"><path d="M0 0H5"/></pattern>' + PAPER.format('fill="url(#p)"') + DRAWN,
    "paper with a stroke": PAPER.format('fill="#fff" stroke="#888"') + DRAWN,
    "paper with round corners": PAPER.format('fill="ivory" rx="12"') + DRAWN,
    "dark paper": PAPER.format('fill="#121212"') + paths(PLATE, 'fill="none" stroke="white"'),
    "light ink and no paper": paths(PLATE, 'fill="none" stroke="white"'),
    "a bare frame": paths([FRAME]) + DRAWN,
    "a frame and a title block": paths([FRAME, *BLOCK]) + DRAWN,
    "a white patch": paths(SCRAP) + paths([circle(175, 110, 40)], 'fill="#fefefe"') + DRAWN,
    "an eraser's strokes": paths(SCRAP) + paths(SCRAP, 'fill="none" stroke="white" stroke-width="6"') + DRAWN,
    "lines under a filled outline": paths([[(5, 30), (110, 60)]])
    + paths([OUTLINE], 'fill="silver" stroke="black"')
    + paths(PLATE[1:]),
    "a filled plate with white holes": paths([OUTLINE], 'fill="teal"') + paths(PLATE[1:], 'fill="white"'),
    "a translucent wash": DRAWN + PAPER.format('fill="blue" opacity="0.2"'),
    "off the page": DRAWN + f'<g transform="translate(-400 0)">{paths(SCRAP)}</g>',
    "clipped away": f'<clipPath id="c"><circle cx="60" cy="40" r="85"/></clipPath>'
    f'<g clip-path="url(#c)">{DRAWN}{paths(SCRAP)}</g>',
    "another language": f'<switch><g systemLanguage="de">{paths(SCRAP)}</g><g>{DRAWN}</g>{paths(SCRAP)}</switch>',
    "a nested selector": f"<style>#old > g .a {{display:none}}</style>"
    f'<g id="old"><g><g class="a">{paths(SCRAP)}</g></g></g><g class="a">{DRAWN}</g>',
    "CSS turns about a point": paths(PLATE[1:])
    + paths([(120, 80) - OUTLINE], f'{PEN} style="transform:rotate(.5turn);transform-origin:60px 40px"'),
}


@pytest.mark.parametrize("name", PAGES)
def test_only_the_drawing_is_read(name):
    assert_reads_as(read(PAGES[name]), PLATE)


def test_a_large_embedded_picture_and_utf_16_change_nothing():
    assert_reads_as(read(f'<image href="data:image/png;base64,{"A" * 11_000_000}"/>{DRAWN}'), PLATE)
    assert_reads_as(read(DRAWN, encoding="utf-16"), PLATE)


@pytest.mark.parametrize(
    ("plate", "hole"),
    [
        ("", 'fill="white"'),
        ('fill="grey" stroke="black"', 'fill="white" stroke="black"'),
        ('fill="white" stroke="black"', PEN),
        ('fill="navy" fill-opacity="0.5"', 'fill="white"'),
        (PEN, PEN),
    ],
)
@pytest.mark.parametrize("radius", [8, 25])
def test_a_plate_on_a_page_fitted_to_it_keeps_its_outline(plate, hole, radius):
    outline, bore = box(0, 0, 100, 60), circle(35, 30, radius)
    assert_reads_as(read(paths([outline], plate) + paths([bore], hole), 'viewBox="0 0 100 60"'), [outline, bore])


@pytest.mark.parametrize(
    ("strokes", "page"),
    [
        pytest.param(
            [box(0, 0, 120, 80), *([(x, 0), (x, 80)] for x in range(5, 120, 5))], 'viewBox="0 0 120 80"', id="fins"
        ),
        pytest.param([FRAME, circle(0, 0, 9), circle(180, 110, 9)], A4, id="a plate as large as the sheet"),
    ],
)
def test_a_part_is_not_taken_for_the_paper(strokes, page):
    assert_reads_as(read(paths(strokes), page), [np.array(stroke, float) for stroke in strokes])


def test_a_freehand_drawing_in_a_frame_keeps_its_loose_ends():
    assert_reads_as(read(paths([FRAME, *BLOCK, *FREEHAND, *PLATE[1:]])), [*FREEHAND, *PLATE[1:]])


def test_shapes_of_one_colour_merge():
    merged = np.array([(0, 0), (60, 0), (60, 20), (30, 20), (30, 50), (10, 50), (10, 20), (0, 20), (0, 0)], float)
    assert_reads_as(read(paths([box(0, 0, 60, 20), box(10, 5, 30, 50)], "")), [merged])


def test_a_page_with_nothing_on_it_is_blank():
    with pytest.raises(InputError, match="no lines show on its page"):
        read(f'<g transform="translate(900)">{DRAWN}</g>')
