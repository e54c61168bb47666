"""Made-up parts, for libraries of any size: turned and extruded shapes, some with a second one on top."""

from pathlib import Path

import numpy as np
import trimesh


def part(number: int) -> trimesh.Trimesh:
    random = np.random.default_rng(number)
    mesh = _turned(random) if number % 2 else _extruded(random)
    if number % 3:
        boss = (_turned if random.random() < 0.5 else _extruded)(random).apply_scale(random.uniform(0.2, 0.7))
        mesh += boss.apply_translation((*random.uniform(-8, 8, 2), mesh.bounds[1, 2]))
    return mesh


def write(folder: Path, numbers: range) -> None:
    """One STL a number, a hundred to a folder."""
    for number in numbers:
        path = folder / f"{number // 100:03}" / f"part {number}.stl"
        path.parent.mkdir(parents=True, exist_ok=True)
        part(number).export(path)


def _turned(random: np.random.Generator) -> trimesh.Trimesh:
    steps = random.integers(1, 5)
    heights = np.repeat(np.cumsum([0, *random.uniform(2, 20, steps)]), 2)[1:-1]
    radii = np.repeat(random.uniform(6, 25, steps), 2) + random.choice([0, 0, 3], 2 * steps)
    bore = random.choice([0, random.uniform(2, 5)])
    profile = [(bore, 0), *zip(radii, heights, strict=True), (bore, heights[-1]), (bore, 0)]
    return trimesh.creation.revolve(np.array(profile if bore else profile[:-1]), sections=random.choice([4, 6, 32, 32]))


def _extruded(random: np.random.Generator) -> trimesh.Trimesh:
    radii = np.tile(random.uniform(8, 30, random.integers(3, 7)), random.integers(1, 7))
    count = len(radii)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    points = np.vstack([np.c_[radii * np.cos(angles) * random.uniform(1, 2), radii * np.sin(angles)], (0, 0)])
    fan = np.c_[np.full(count, count), np.arange(count), (np.arange(count) + 1) % count]
    return trimesh.creation.extrude_triangulation(points, fan, random.uniform(2, 40))
