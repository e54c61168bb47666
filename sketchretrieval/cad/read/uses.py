"""What an assembly in an FCStd file is made of."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sketchretrieval.cad.archive import Reference, is_remote
from sketchretrieval.cad.read import exchange, finished, stored, workbenches
from sketchretrieval.cad.read.scene import Node, Scene, linked_path, target_of
from sketchretrieval.errors import InputError


def uses_of(scene: Scene, node: Node) -> tuple[tuple[str, str], ...]:
    """Everything that shows inside `node`, at any depth, and the targets of its broken links."""
    found: dict[tuple[Path, str], None] = {}
    seen, waiting = {node}, [node]
    while waiting:
        archive, obj = current = waiting.pop()
        children = [child for child, _ in scene.components(current)]
        if obj.copied_file:
            source = _copied_file(current)
            if source.suffix.lower() == ".fcstd":
                children += _copied_parts(scene, current, source)
            else:
                found[source, exchange.WHOLE] = None
        elif target := target_of(obj):
            if workbenches.is_inserted(obj) and (original := scene.follow(archive, target)):
                children.append(original)
            elif not children and stored.is_link(obj):
                found[linked_path(archive, target), target.name] = None
        for child in children:
            if child not in seen:
                seen.add(child)
                waiting.append(child)
                is_own = scene.unwrapped(child) == child and not workbenches.is_inserted(child.stored)
                if scene.pieces(child) and (child.archive is not node.archive or is_own):
                    found[child.archive.path, child.stored.name] = None
    return tuple((relative(path, node.archive.path), name) for path, name in found)


def relative(path: Path, origin: Path) -> str:
    """`path` as the file `origin` would name it; empty for that file itself."""
    if path == origin:
        return ""
    return (Path(os.path.relpath(path, origin.parent)) if path.anchor == origin.anchor else path).as_posix()


def _copied_file(copy: Node) -> Path:
    """A2plus often stores a path on its author's computer. The end of that path may still lead to the file."""
    steps = PurePosixPath(copy.stored.copied_file).parts
    tails = ("/".join(steps[start:]) for start in range(len(steps)))
    paths = [linked_path(copy.archive, Reference("", tail)) for tail in tails if not is_remote(tail)]
    return next(filter(os.path.isfile, paths), paths[0] if paths else copy.archive.path)


def _copied_parts(scene: Scene, copy: Node, source: Path) -> list[Node]:
    """A2plus takes the object with a given label, or else all that is visible."""
    with suppress(InputError):  # The copy has its own shape, whatever has become of the source.
        if archive := scene.linked(copy.archive, str(source)):
            parts = finished.parts_of(scene, archive)
            chosen = [part for part in parts if part.stored.label == copy.stored.text("sourcePart")]
            return chosen or [part for part in parts if archive.visible(part.stored)]
    return []
