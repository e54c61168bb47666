"""The `duplicates` command's text, JSON and page."""

import json
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path

from sketchretrieval.evaluate import report
from sketchretrieval.library.duplicates import Duplicates, Member, duplicates
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part
from sketchretrieval.render.shade import resting_pose


def run(library: Library, as_json: bool, page: Path | None, plain: Callable[[str], str]) -> str:
    """What the command prints. `plain` makes a line safe for a terminal."""
    found = duplicates(library)
    if page:
        report.write_page(page, f"Duplicates in {library.folder.name}", _page(library, found))
    if as_json:
        return json.dumps(
            {kind: [list(map(_record, group)) for group in groups] for kind, groups in found._asdict().items()}
        )
    return "\n".join(map(plain, _lines(found)))


def _record(member: Member) -> dict[str, object]:
    def named(part: Part) -> dict[str, str]:
        return {"file": part.file, "object": part.object, "label": part.label}

    differences = member.differences and member.differences._asdict()
    return {**named(member.part), "used_in": list(map(named, member.used_in)), "differences": differences}


def _lines(found: Duplicates) -> Iterator[str]:
    for title, group in _titled(found):
        yield title
        for member in group:
            yield f"  {_name(member.part)}"
            yield from (f"      {note}" for note in _notes(member))
        yield ""
    yield _summary(found)


def _page(library: Library, found: Duplicates) -> Iterator[str]:
    yield f"<p>{_summary(found)}</p>"
    for title, group in _titled(found):
        yield f"<h2>{escape(title)}</h2>"
        pictured = {member.part.shape: member.part for member in reversed(group)}.values()
        figures = [
            report.figure(library.thumbnail(part, resting_pose(library.arrays(part)), report.TILE), _name(part))
            for part in reversed(pictured)
        ]
        yield f'<div class="query">{"".join(figures)}</div>'
        rows = [[_name(one.part), _uses(one), ". ".join(_changes(one))] for one in group]
        columns = 3 if len(figures) > 1 else 2
        yield report.table([row[:columns] for row in [["Part", "Used in", "Differs from the first"], *rows]])


def _titled(found: Duplicates) -> Iterator[tuple[str, list[Member]]]:
    yield from ((f"One part in {len(group)} places", group) for group in found.copies)
    yield from ((f"{len(group)} near twins, each compared with the first", group) for group in found.twins)


def _summary(found: Duplicates) -> str:
    spare, twins = sum(len(group) - 1 for group in found.copies), sum(map(len, found.twins))
    return f"Spare copies: {spare}. Near twins: {twins}. Nothing was deleted."


def _name(part: Part) -> str:
    return part.file if part.name == part.path.stem else f"{part.file} ({part.name})"


def _notes(member: Member) -> list[str]:
    return [*_changes(member), *([f"Used in {_uses(member)}"] if member.used_in else [])]


def _changes(member: Member) -> list[str]:
    """How a twin differs from the first of its group."""
    if not (found := member.differences):
        return []
    changes = [
        f"{name} {_number(own)} {'mm³' if name == 'Volume' else 'mm'}, not {_number(first)}"
        for name, (first, own) in found.dimensions.items()
    ]
    features = (("Has", found.only_second), ("Lacks", found.only_first), ("In another place:", found.moved))
    changes += [f"{verb} {'; '.join(names)}" for verb, names in features if names]
    return changes or ["The mirror image of the first" if found.mirrored else "Differs in a detail of its surface"]


def _number(value: float) -> str:
    return f"{float(f'{value:.6g}'):.12g}"


def _uses(member: Member) -> str:
    return ", ".join(map(_name, member.used_in))
