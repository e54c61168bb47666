"""Draw the pictures of docs/papers.md from shapes that are built here. Needs FreeCAD.

python -m benchmarks.paper_figures docs/images
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import FreeCAD
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sketchretrieval.methods.liu import rings
from sketchretrieval.methods.liu.descriptor import key_images
from sketchretrieval.methods.record import describe
from sketchretrieval.methods.zhang import outline, strength
from sketchretrieval.methods.zhang.skeleton import skeletons
from sketchretrieval.parts import Mesh
from sketchretrieval.render import lines, raster, views
from sketchretrieval.render.distance import halve
from sketchretrieval.render.model import prepare
from sketchretrieval.sketch.frame import SIZE, frame

TILE = 2 * SIZE
BLUE, RED, GREEN, GREY = (0, 114, 178), (213, 94, 0), (0, 158, 115), (215, 215, 215)
FONT = ImageFont.load_default(15)
Tile = tuple[str, Image.Image]


def shapes() -> dict[str, Mesh]:
    import Part

    at = FreeCAD.Vector
    bracket = Part.makeBox(60, 40, 10).fuse(Part.makeBox(10, 40, 45)).removeSplitter()
    holes = [Part.makeCylinder(7, 10, at(40, 20, 0)), Part.makeCylinder(8, 10, at(0, 20, 28), at(1, 0, 0))]
    rounded = bracket.makeFillet(2.5, bracket.Edges)
    solids = {
        "sphere": Part.makeSphere(10),
        "pin": Part.makeCylinder(4, 30).fuse(Part.makeCylinder(8, 5)),
        "bracket": bracket.cut(holes),
        "filleted bracket": rounded.cut(holes),
        "ring": Part.makeTorus(10, 5),
    }
    tessellated = {name: solid.tessellate(0.02) for name, solid in solids.items()}
    return {name: Mesh(np.array([tuple(p) for p in v]), np.array(f)) for name, (v, f) in tessellated.items()}


def layers(*masks: tuple[np.ndarray, Sequence[int]], size: int = TILE) -> Image.Image:
    pixels = np.full((*masks[0][0].shape, 3), 255, np.uint8)
    for mask, colour in masks:
        pixels[mask] = colour
    return Image.fromarray(pixels).resize((size, size), Image.Resampling.NEAREST)


def shaded(values: np.ndarray) -> Image.Image:
    return Image.fromarray((255 - 255 * values / values.max()).astype(np.uint8)).resize((TILE, TILE), 0)


def row(tiles: Sequence[Tile]) -> Image.Image:
    strip = Image.new("RGB", (len(tiles) * (TILE + 16), TILE + 30), "white")
    for place, (caption, tile) in enumerate(tiles):
        strip.paste(tile, (8 + place * (TILE + 16), 2))
        ImageDraw.Draw(strip).text(((place + 0.5) * (TILE + 16), TILE + 16), caption, "black", FONT, "mm")
    return strip


def line_kinds(meshes: dict[str, Mesh]) -> Image.Image:
    tiles = []
    for name, elevation in (("bracket", 28), ("filleted bracket", 28), ("pin", 28), ("ring", 24)):
        model, camera = prepare(meshes[name]), views.orbit(2, 325, elevation)
        kinds = lines.classify(raster.rasterise(model, raster.project(model, camera, SIZE), camera, SIZE))
        colours = {lines.SHARP: BLUE, lines.RIDGE: RED, lines.SUGGESTIVE: GREEN}
        tiles.append((name, layers((kinds > 0, (0, 0, 0)), *((kinds == kind, c) for kind, c in colours.items()))))
    return row(tiles)


def representatives(meshes: dict[str, Mesh], across: int = 8) -> Image.Image:
    sheet = Image.new("RGB", (across * (SIZE + 8), 20 * SIZE), "white")
    top = 0
    for name in ("sphere", "pin", "bracket"):
        images = key_images(describe(meshes[name]).__getitem__)
        ImageDraw.Draw(sheet).text((4, top + 4), f"{name}: {len(images)}", "black", FONT)
        for place, image in enumerate(images):
            down, right = divmod(place, across)
            sheet.paste(layers((image, (0, 0, 0)), size=SIZE), (4 + right * (SIZE + 8), top + 26 + down * (SIZE + 8)))
        top += 26 + (down + 1) * (SIZE + 8)
    return sheet.crop((0, 0, sheet.width, top))


def ring_features(meshes: dict[str, Mesh]) -> Image.Image:
    image = np.pad(lines.draw(prepare(meshes["bracket"]), views.orbit(2, 325, 28)), SIZE // 4)
    scale = TILE / len(image)
    (corner, (length, width)), (centres, radius) = rings.box(image), rings.samples(image)
    boxed, sampled, ringed = (Image.fromarray(~image).convert("RGB").resize((TILE, TILE), 2) for _ in range(3))
    corners = corner + np.array([0 * length, length, length + width, width])
    ImageDraw.Draw(boxed).polygon((scale * corners).ravel().tolist(), outline=BLUE)
    for x, y in scale * centres:
        ImageDraw.Draw(sampled).ellipse((x - 1, y - 1, x + 1, y + 1), BLUE)
    for reach in np.linspace(0, radius, rings.BINS + 1)[2::2]:
        ImageDraw.Draw(ringed).ellipse((scale * np.r_[centres[0] - reach, centres[0] + reach]).tolist(), outline=RED)
    (counts,) = rings.histograms(image, centres[:1], radius)
    bars = Image.new("RGB", (TILE, TILE), "white")
    for ring, height in enumerate(180 * counts / counts.max()):
        ImageDraw.Draw(bars).rectangle((8 + 12 * ring, 220 - height, 17 + 12 * ring, 220), RED)
    captions = "minimum-area box", "500 Halton samples", "every second ring of one", "its ink in the 20 rings"
    return row(list(zip(captions, (boxed, sampled, ringed, bars), strict=True)))


def skeleton_stages() -> Image.Image:
    handle = [(47, 38), (47, 8), (31, 8), (22, 16), (20, 40), (4, 46), (2, 53)]
    head = [(3, 60), (30, 62), (70, 58), (72, 74), (84, 75), (86, 28), (74, 28), (71, 43), (53, 44)]
    image = frame([np.array(handle), np.array(head)])
    region = outline.closed(image)
    radius, _, strong, ridge, critical = (stage[0] for stage in strength.stages(region[None]))
    (skeleton,) = skeletons(region[None])
    tree, ends = np.zeros_like(region), np.zeros_like(region)
    tree[tuple(skeleton.points.T[::-1])] = ends[tuple(skeleton.points[skeleton.paths.argmin(axis=1)].T[::-1])] = True
    tiles = [
        ("a sketch with gaps, and its region", layers((region, GREY), (halve(image), (0, 0, 0)))),
        ("distance transform", shaded(radius)),
        ("skeleton strength", shaded(strong)),
        ("maxima and critical points", layers((region, GREY), (ridge, BLUE), (critical, RED))),
        ("the pruned tree and its ends", layers((region, GREY), (tree, (0, 0, 0)), (ends, RED))),
    ]
    return row(tiles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, meshes = parser.parse_args().folder, shapes()
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in {
        "lines": line_kinds(meshes),
        "keyframes": representatives(meshes),
        "rings": ring_features(meshes),
        "skeleton": skeleton_stages(),
    }.items():
        figure.quantize(64).save(folder / f"papers-{name}.png", optimize=True)


if __name__ == "__main__":
    main()
