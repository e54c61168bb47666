from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchretrieval import InputError, Sketch
from sketchretrieval.sketch.svg_path import polylines

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
LINE = '<path id="line" stroke="black" d="M0 0 10 0"/>'


def read(body, root=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    spaces += ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    return Sketch.from_bytes(f"<svg {spaces} {root}>{body}</svg>".encode(), ".svg").strokes


def bounds(body, root=""):
    points = np.concatenate(read(body, root))
    return [*points.min(axis=0), *points.max(axis=0)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<path d="m1,2 3-1.5.5.5h1e1V9z"/>', [1, 0.5, 14.5, 9]),
        ('<path d="M0 0C0 8 10 8 10 0s10-8 10 0"/>', [0, -6, 20, 6]),
        ('<path d="M0 0q5 8 10 0t10 0"/>', [0, -4, 20, 4]),
        ('<path d="M0 0a5 5 0 0110 0"/>', [0, -5, 10, 0]),
        ('<path d="M0 0A1 1 0 0 0 10 0"/>', [0, 0, 10, 5]),
        ('<path d="M5 0A5 5 0 1 0 0 5"/>', [-5, -5, 5, 5]),
        ('<path d="M5 0A5 5 0 0 1 0 5"/>', [0, 0, 5, 5]),
        ('<path d="M0 0A10 2 90 0 1 0 20"/>', [0, 0, 2, 20]),
        ('<path d="M1 1h2v2zl-1 -1"/>', [0, 0, 3, 3]),
        ('<rect x="1" y="2" width="30" height="10" rx="3"/>', [1, 2, 31, 12]),
        ('<circle cx="1in" r="25.4mm"/>', [0, -96, 192, 96]),
        ('<ellipse cx="5" cy="5" rx="4" ry="2"/>', [1, 3, 9, 7]),
        ('<polygon points="0,0 4,0 4,3"/><line x1="-1" y2="72pt"/>', [-1, 0, 4, 96]),
        (f'<g transform="translate(1,2) rotate(90)"><g transform="scale(2 3)">{LINE}</g></g>', [1, 2, 1, 22]),
        (f'<g transform="rotate(180, 10, 1)">{LINE}</g>', [10, 2, 20, 2]),
        (f'<g transform="matrix(1 2 3 4 5 6)skewY(45)">{LINE}</g>', [5, 6, 45, 66]),
        (f'<defs>{LINE}</defs><use xlink:href="#line" x="5" y="1"/><use href="#line" y="3"/>', [0, 1, 15, 3]),
        (f'<symbol id="s" viewBox="0 0 10 10">{LINE}</symbol><use href="#s" width="40" height="20"/>', [10, 0, 30, 0]),
        ('<path style="stroke:none" d="M0 -1H9V1H0z" inkscape:original-d="M0 0H9"/>', [0, 0, 9, 0]),
    ],
)
def test_geometry(body, expected):
    assert bounds(body) == pytest.approx(expected, abs=0.06)


def test_the_page_sets_the_units():
    square = '<rect x="10" y="10" width="50%" height="10" stroke="red"/>'
    assert bounds(square, 'width="2in" height="2in" viewBox="10 10 20 20"') == pytest.approx([0, 0, 96, 96])
    stretched = 'width="40" height="20" viewBox="10 10 20 20" preserveAspectRatio="none"'
    assert bounds(square, stretched) == pytest.approx([0, 0, 20, 10])


@pytest.mark.parametrize(
    "unseen",
    [
        '<g style="display:none"><circle r="50" display="inline"/></g>',
        '<g visibility="hidden"><circle r="50"/></g>',
        '<circle r="50" style="opacity:0.0"/>',
        '<circle r="50" fill="none"/>',
        '<style>/* } */ .a, .guide { display: none }</style><circle class="b guide" r="50"/>',
        '<defs><marker><circle r="50"/></marker></defs><clipPath><circle r="50"/></clipPath>',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="40" y="40">M6</text><!-- note --><use href="other.svg#part"/>',
    ],
)
def test_what_is_not_seen_is_not_read(unseen):
    assert bounds(unseen + LINE, 'viewBox="0 0 200 100"') == [0, 0, 10, 0]


def test_a_filled_rectangle_alone_is_the_drawing():
    assert bounds('<rect width="20" height="10"/>', 'viewBox="0 0 20 10"') == [0, 0, 20, 10]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "blank"),
        ('<rect width="20" height="10" fill="#FFF"/>', "blank"),
        ('<image href="scan.png"/>', "holds a picture"),
        ('<path d="M0 0L5"/>', "cannot be read at"),
        ('<path d="M0 0H1" transform="spin(3)"/>', "transform"),
        ('<circle r="2 miles"/>', "not a length"),
        ('<g id="a"><use href="#a"/></g>', "limit"),
        ("<g>", "not an SVG"),
        pytest.param(f'<path d="M0 0{"c1 1 2 1 3 0" * 21000}"/>', "200,000 points", id="long"),
    ],
)
def test_refusals_name_the_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        read(body, 'viewBox="0 0 20 10"')


def test_a_file_that_an_entity_names_is_not_read(tmp_path):
    (tmp_path / "other.xml").write_text('<circle r="50"/>')
    entity = f'<!DOCTYPE svg [<!ENTITY more SYSTEM "{(tmp_path / "other.xml").as_uri()}">]>'
    (tmp_path / "a.SVG").write_text(f"{entity}<svg>&more;{LINE}</svg>")
    assert Sketch.load(tmp_path / "a.SVG").to_json() == [[[0, 10], [0, 0]]]


@seeded
@given(st.floats(1, 50), st.floats(1, 50), st.floats(-180, 180), st.floats(0, 6), st.floats(0.2, 3), st.booleans())
def test_an_arc_lies_on_its_ellipse(rx, ry, degrees, start, span, large):
    turn = np.exp(1j * np.radians(degrees))
    a, b = (complex(rx * np.cos(t), ry * np.sin(t)) * turn for t in (start, start + span))
    (arc,) = polylines(f"M{a.real} {a.imag}A{rx} {ry} {degrees} {large:d} {not large:d} {b.real} {b.imag}")
    local = arc / turn
    unit = local.real / rx + 1j * local.imag / ry
    assert np.abs(unit) == pytest.approx(1)
    assert np.angle(unit[1:] / unit[:-1]).sum() == pytest.approx(span - 2 * np.pi * large)


@seeded
@given(st.lists(st.sampled_from([*"MmLlHvCsQtAaZz,-.e", "0", "1", " 1 ", " 3 0 ", " 2 2 0 1 1 5 5", "1e999"])))
def test_any_path_is_read_or_refused(tokens):
    with suppress(InputError):
        Sketch(read(f'<path d="M1 1{"".join(tokens)}"/>'))
