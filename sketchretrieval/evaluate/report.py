"""One self-contained HTML page: the table, precision-recall curves, and the worst queries beside their results."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from sketchretrieval.errors import InputError
from sketchretrieval.evaluate.metrics import RECALLS
from sketchretrieval.evaluate.run import Outcome, Result, Run
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part, Pose
from sketchretrieval.render.shade import resting_pose
from sketchretrieval.sketch.frame import frame

WORST = 10
TILE = 112
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; max-width: 66em; margin: 2em auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .25em 1.2em .25em 0; border-bottom: 1px solid #ddd; }
.query { display: flex; flex-wrap: wrap; gap: 1em; padding: .8em 0; border-top: 1px solid #ddd; }
figure { margin: 0; width: 128px; font-size: 12px; overflow-wrap: anywhere; }
.wanted { border-right: 1px solid #999; padding-right: 1em; }
svg text { font-size: 13px; }
"""


def write(result: Result, library: Library, path: str | PathLike[str]) -> None:
    """Write the page of an evaluation."""
    page = [
        f"<p>{escape(result.caption())}</p>",
        table(result.rows()),
        "<h2>Precision and recall</h2>",
        _curves(result.runs),
        _groups(result.runs),
    ]
    for method, run in result.runs.items():
        page.append(f"<h2>The worst queries of {escape(method)}</h2>")
        page += [_query(library, outcome) for outcome in _worst(run)] or ["<p>Every query found its part first.</p>"]
    write_page(path, f"Sketch Retrieval on {library.folder.name}", page)


def write_page(path: str | PathLike[str], title: str, body: Iterable[str]) -> None:
    """Write a page that has no script and loads nothing. `title` is text, and `body` is lines of HTML."""
    title = escape(title)
    head = f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    try:
        Path(path).write_text(
            "\n".join([head, f"<h1>{title}</h1>", *body, "</html>\n"]), encoding="utf-8", errors="backslashreplace"
        )
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


def table(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text as HTML, the first as headings."""

    def line(row: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    return "\n".join(["<table>", line(rows[0], "th"), *(line(row, "td") for row in rows[1:]), "</table>"])


def _groups(runs: dict[str, Run]) -> str:
    columns = [run.to_json()["groups"] for run in runs.values()]
    rows = [[name, *(f"{c[name]['top1']:.0%} / {c[name]['top5']:.0%}" for c in columns)] for name in columns[0]]
    return "<h2>Top-1 / top-5 by drawer or class</h2>" + table([["", *runs], *rows]) if rows else ""


def _curves(runs: dict[str, Run]) -> str:
    def place(recall: float, precision: float) -> tuple[float, float]:
        return round(60 + 400 * recall, 1), round(310 - 300 * precision, 1)

    parts = ['<svg width="620" height="355" role="img" aria-label="Precision against recall">']
    for tick in np.linspace(0, 1, 6).tolist():
        x, y = place(tick, tick)
        parts += [
            f'<path d="M{x} 10V310M60 {y}H460" stroke="#ddd"/>',
            f'<text x="{x}" y="328" text-anchor="middle">{tick:.1f}</text>',
            f'<text x="52" y="{y + 4}" text-anchor="end">{tick:.1f}</text>',
        ]
    parts.append('<text x="260" y="350" text-anchor="middle">recall</text>')
    parts.append('<text transform="translate(16 160) rotate(-90)" text-anchor="middle">precision</text>')
    for row, ((method, run), colour) in enumerate(zip(runs.items(), cycle(_COLOURS))):
        points = " ".join("{},{}".format(*place(*point)) for point in zip(RECALLS, run.curve(), strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="480" y="{24 + 20 * row}" fill="{colour}">{escape(method)}</text>')
    return "\n".join([*parts, "</svg>"])


def _worst(run: Run) -> list[Outcome]:
    missed = [outcome for outcome in run.outcomes if outcome.query.wanted and not outcome.measures["top1"]]
    return sorted(missed, key=lambda outcome: -outcome.ranks[0] if len(outcome.ranks) else -np.inf)[:WORST]


def _query(library: Library, outcome: Outcome) -> str:
    def tile(part: Part, pose: Pose, caption: str, style: str = "") -> str:
        return figure(library.thumbnail(part, pose, TILE), caption, style)

    query, wanted = outcome.query, outcome.query.wanted[0]
    found = f"found at rank {outcome.ranks[0]}" if len(outcome.ranks) else "not found"
    figures = [
        figure(~frame(query.sketch.strokes, TILE), query.name),
        tile(wanted, resting_pose(library.arrays(wanted)), f"Wanted, {found}: {query.label}", "wanted"),
        *(tile(m.part, m.pose, f"{place}. {m.part.file}") for place, m in enumerate(outcome.leaders, 1)),
    ]
    return f'<div class="query">{"".join(figures)}</div>'


def figure(pixels: np.ndarray, caption: str, style: str = "") -> str:
    """A picture with its caption, as HTML that holds it."""
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    image = f'<img alt="" src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    return f'<figure class="{style}">{image}<figcaption>{escape(caption)}</figcaption></figure>'
