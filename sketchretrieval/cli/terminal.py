"""What the commands print."""

import json
import re
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sketchretrieval.library.folder import Summary


BAR = 30  # Characters.


def summarise(summary: "Summary", as_json: bool, **more: str) -> None:
    if as_json:
        print(json.dumps(more | vars(summary) | {"skipped": [entry._asdict() for entry in summary.skipped]}))
        return
    for file, reason in summary.skipped:
        print(plain(f"Skipped {file}: {reason}"))
    distinct = f" ({summary.distinct} distinct)" if summary.distinct != summary.parts else ""
    status = "".join(f"; {value}" for value in more.values())
    print(f"{summary.parts} parts{distinct} in {summary.files} files, {len(summary.skipped)} skipped{status}.")


def progress(done: int, total: int, seconds_left: float | None, unit: str = "files") -> None:
    """A bar on a terminal, and a line for each tenth elsewhere."""
    terminal = sys.stderr.isatty()
    if total and (terminal or 10 * done // total > 10 * max(done - 1, 0) // total):
        left = "" if seconds_left is None or done == total else f", {timedelta(seconds=round(seconds_left))} left"
        line = f"[{'#' * (BAR * done // total):{BAR}}] {done}/{total} {unit}{left}"
        print(
            f"\r{line:70}" if terminal else line,
            end="" if terminal and done < total else "\n",
            file=sys.stderr,
            flush=True,
        )


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr)


def plain(text: str) -> str:
    """One line without control characters, which a name could use to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
