"""A sketch as people save it. Each form takes strokes and a random generator, and gives a file's suffix and bytes."""

import io
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image

from sketchretrieval.sketch.frame import fit

Strokes = Sequence[np.ndarray]
File = tuple[str, bytes]
Colour = Sequence[float]
Random = np.random.Generator

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
PENS = ((20, 20, 25), (25, 45, 150), (85, 85, 90))  # Black, ballpoint blue, soft pencil.
DESKS = np.array([(135, 95, 60), (60, 60, 65), (200, 165, 120), (150, 150, 150)], np.float32)


def coverage(strokes: Strokes, pen: float, size: tuple[int, int] = (800, 600), extent: int = 500) -> np.ndarray:
    """How much of each pixel the ink covers, for a drawing `extent` pixels long in the middle of (width, height)."""
    scale, offset = fit(np.concatenate(strokes), extent)
    shift = offset + (np.array(size) - extent) / 2
    lines = [np.rint(32 * (np.vstack([s, s[-1:]]) * scale + shift)).astype(np.int32) for s in strokes]
    large = cv2.polylines(np.zeros((2 * size[1], 2 * size[0]), np.uint8), lines, False, 255, round(2 * pen), shift=4)
    return cv2.resize(large, size, interpolation=cv2.INTER_AREA) / np.float32(255)


def _paint(cover: np.ndarray, ink: Colour | np.ndarray, ground: Colour | np.ndarray = WHITE) -> np.ndarray:
    paper = np.asarray(ground, np.float32)
    return paper + cover[..., None] * (np.asarray(ink, np.float32) - paper)


def _image(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(np.rint(pixels).clip(0, 255).astype(np.uint8))


def _file(image: Image.Image, suffix: str = ".png", **options: Any) -> File:
    data = io.BytesIO()
    image.save(data, Image.registered_extensions()[suffix], compress_level=1, **options)
    return suffix, data.getvalue()


def _noise(random: Random, shape: Sequence[int], grain: Sequence[float] = (1, 1)) -> np.ndarray:
    coarse = random.standard_normal(
        [int(side / size) + 1 for side, size in zip(shape, grain, strict=False)], np.float32
    )
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def plain(strokes: Strokes, _: Random, pen: float = 3, ink: Colour = BLACK, ground: Colour = WHITE) -> File:
    return _file(_image(_paint(coverage(strokes, pen), ink, ground)))


def small(strokes: Strokes, _: Random) -> File:
    return _file(_image(_paint(coverage(strokes, 1, (200, 200), 180), BLACK)))


def transparent(strokes: Strokes, random: Random) -> File:
    cover = coverage(strokes, 3)
    return _file(_image(np.dstack([np.full((*cover.shape, 3), random.choice([0, 255])), 255 * cover])))


def sixteen_bit(strokes: Strokes, _: Random) -> File:
    return _file(Image.fromarray((60000 - 50000 * coverage(strokes, 3)).astype(np.uint16)))


def palette(strokes: Strokes, _: Random) -> File:
    return _file(_image(_paint(coverage(strokes, 3), PENS[1], (255, 250, 220))).quantize(4))


def turned_jpeg(strokes: Strokes, _: Random) -> File:
    exif = Image.Exif()
    exif[0x0112] = 6  # Orientation: turn clockwise to show.
    return _file(_image(np.rot90(_paint(coverage(strokes, 3), BLACK))), ".jpg", quality=70, exif=exif)


def pencil(strokes: Strokes, random: Random) -> File:
    cover = coverage(strokes, 2.5)
    cover *= (0.8 + 0.15 * _noise(random, cover.shape, (60, 60)) + 0.15 * _noise(random, cover.shape)).clip(0.3, 1)
    scan = _paint(cover, (190, 190, 192), (243, 241, 236)) + 2 * _noise(random, cover.shape)[..., None]
    return _file(_image(scan), ".jpg", quality=90)


def coloured(strokes: Strokes, random: Random) -> File:
    colours = np.array([(220, 30, 30), (30, 160, 60), (30, 70, 220), (250, 150, 0), (240, 220, 40)])
    cover = coverage(strokes, 3)
    bands = np.arange(cover.shape[1]) // 130 + random.integers(5)
    return _file(_image(_paint(cover, colours[bands % 5])))


def _notepaper(random: Random, squared: bool, size: tuple[int, int]) -> np.ndarray:
    ruling = np.zeros(size[::-1], np.float32)
    pitch = int(random.integers(20, 36))
    ruling[pitch::pitch] = 1
    if squared:
        ruling[:, pitch::pitch] = 1
    blue_or_grey = ((120, 160, 215), (165, 165, 170))[random.integers(2)]
    sheet = _paint(1.5 * cv2.GaussianBlur(ruling, (0, 0), 0.6), blue_or_grey, (248, 246, 238))
    if not squared:
        cv2.line(sheet, (95, 0), (95, size[1]), (225, 110, 120), 2)
    for share in (0.3, 0.7):
        cv2.circle(sheet, (45, int(share * size[1])), 12, (90, 70, 50), -1)
    return sheet


def photo(strokes: Strokes, random: Random, squared: bool) -> File:
    """A punched sheet on a grained desk, seen at a slant and now and then from too near, under a shadow."""
    size, frame = (900, 1200), (1200, 1600)
    cover = coverage(strokes, random.uniform(2, 4), size, int(random.integers(400, 640)))
    sheet = _notepaper(random, squared, size) * _paint(cover, PENS[random.integers(3)]) / 255
    turn = cv2.Rodrigues(np.radians(random.uniform(-1, 1, 3) * (16, 12, 8)))[0]
    focal = random.uniform(0.65, 0.9) * frame[1]
    centre = np.array([*random.uniform(-40, 40, 2), focal * random.uniform(0.72, 1.15)])
    placed = np.column_stack([turn[:, :2], centre - turn[:, :2] @ size / 2])
    warp = np.array([[focal, 0, frame[0] / 2], [0, focal, frame[1] / 2], [0, 0, 1]]) @ placed
    desk = (1 + 0.07 * _noise(random, frame[::-1], (5, 200)))[..., None] * DESKS[random.integers(4)]
    scene = cv2.warpPerspective(sheet, warp, frame, desk, borderMode=cv2.BORDER_TRANSPARENT)
    y, x = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in frame[::-1])
    angle = random.uniform(0, 2 * np.pi)
    across = np.add.outer(y * float(np.sin(angle)), x * float(np.cos(angle))) - random.uniform(-0.1, 0.3)
    shadow = random.uniform(0.25, 0.5) * (0.5 + across / random.uniform(0.01, 0.2)).clip(0, 1)
    scene *= ((1 - shadow) * (0.95 - 0.3 * np.add.outer(y**2, x**2)))[..., None]
    scene = cv2.GaussianBlur(scene, (0, 0), 0.9) + 3 * _noise(random, scene.shape)[..., None]
    return _file(_image(scene), ".jpg", quality=85)


def inkscape(strokes: Strokes, random: Random) -> File:
    """Millimetres, a layer and a group with transforms, and relative paths of curves and shallow arcs."""
    scale, offset = fit(np.concatenate(strokes), 150)
    degrees = random.uniform(0, 360)
    paths = []
    for stroke in strokes:
        points = ((stroke * scale + offset) / (2, 0.5) @ (1, 1j)) * np.exp(-1j * np.radians(degrees))
        data = [f"m {points[0].real:.4f},{points[0].imag:.4f}"]
        for number, step in enumerate(np.diff(points)):
            one, two, end = (f"{(step * share).real:.4f},{(step * share).imag:.4f}" for share in (0.3, 0.7, 1))
            data.append(f"c {one} {two} {end}" if number % 2 else f"a 500,500 0 0 1 {end}")
        paths.append(f'<path style="fill:none;stroke:#000000;stroke-width:0.5" d="{" ".join(data)}"/>')
    text = f"""<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<svg width="210mm" height="297mm" viewBox="0 0 210 297" xmlns="http://www.w3.org/2000/svg"
  xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape">
<rect width="210" height="297" style="fill:#ffffff"/>
<g inkscape:groupmode="layer" style="display:none"><circle cx="20" cy="20" r="15"/></g>
<g inkscape:groupmode="layer" transform="translate(30,70)"><g transform="matrix(2,0,0,0.5,0,0) rotate({degrees})">
{"".join(paths)}</g></g></svg>"""
    return ".svg", text.encode()


def windows_ndjson(strokes: Strokes, _: Random) -> File:
    return ".ndjson", f"\r\n{json.dumps({'drawing': [s.T.tolist() for s in strokes]})}\r\n\r\n".encode("utf-8-sig")


FORMS: dict[str, Callable[[Strokes, Random], File]] = {
    "PNG": plain,
    "PNG, 200 px": small,
    "transparent PNG": transparent,
    "16-bit PNG": sixteen_bit,
    "palette PNG": palette,
    "JPEG with EXIF rotation": turned_jpeg,
    "light on dark": partial(plain, ink=(235, 235, 225), ground=(30, 45, 40)),
    "faint pencil": pencil,
    "thick marker": partial(plain, pen=14),
    "coloured ink": coloured,
    "photo of lined paper": partial(photo, squared=False),
    "photo of squared paper": partial(photo, squared=True),
    "Inkscape SVG": inkscape,
    ".ndjson with BOM, CRLF and blank lines": windows_ndjson,
}
