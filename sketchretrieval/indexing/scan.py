"""The files of a library folder, and the stamps that tell whether they have changed."""

import os
import stat
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sketchretrieval.cad.read import formats

HUGE = 30_000  # Entries of any kind.


def stamp_of(status: os.stat_result) -> str:
    """Size, modification time and change time; the last gives away a replacement that kept the other two."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamp_at(path: Path) -> str:
    """The stamp of a regular file, or "" if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return stamp_of(status) if stat.S_ISREG(status.st_mode) else ""


def size_in(stamp: str) -> int:
    return int(stamp.partition(" ")[0] or 0)


def portable(stamp: str) -> tuple[int, int]:
    """What remains of a stamp when the folder is mounted on another computer: size and whole seconds."""
    size, modified, _ = (stamp or "-1 0 0").split()
    return int(size), int(modified) // 10**9


@dataclass
class Scan:
    """Paths are relative, with forward slashes; a folder's ends in one, and the root's is empty."""

    stamps: dict[str, str] = field(default_factory=dict)
    away: dict[str, str] = field(default_factory=dict)  # Folders that cannot be looked into now, with the reason.
    drives: dict[str, list[int]] = field(default_factory=dict)  # Device and inode of the root and of mount points.

    def is_away(self, file: str) -> bool:
        return file.startswith(tuple(self.away))


def scan(root: Path, drives: Mapping[str, list[int]]) -> Scan:
    """List a library. `drives` is that of the last scan: an empty folder in a drive's place is an unplugged drive."""
    found = Scan()
    for file, entry in _walk(root, found, drives):
        if formats.wanted(Path(entry.name)):
            try:
                if entry.is_file():
                    found.stamps[file] = stamp_of(entry.stat())
            except OSError:
                continue
    found.drives |= {folder: drive for folder, drive in drives.items() if found.is_away(folder)}
    return found


def is_huge(folder: Path) -> bool:
    """Whether a folder is more likely a home directory or a drive than a library. Takes a moment at most."""
    if folder.resolve() in (Path.home(), *Path.home().parents):
        return True
    return any(islice(_walk(folder, Scan(), {}), HUGE, None))


def _walk(root: Path, found: Scan, drives: Mapping[str, list[int]]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every entry but folders and hidden names. Each folder is entered once, and by its own name before any link."""
    seen = {tuple(_identity(parent)) for parent in root.parents if os.path.isdir(parent)}
    queue: deque[tuple[str, int | None]] = deque([("", None)])
    while queue:
        folder, device = queue.popleft()
        try:
            identity = _identity(root / folder)
            if identity[1] and tuple(identity) in seen:  # Some network drives number no inodes.
                continue
            seen.add(tuple(identity))
            with os.scandir(root / folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            found.away[folder] = f"the folder cannot be read: {error.strerror}"
            continue
        if not entries and drives.get(folder, identity) != identity:
            found.away[folder] = "the folder's drive is not connected"
        elif identity[0] != device:
            found.drives[folder] = identity
        for entry in entries:
            name = folder + entry.name
            if entry.name.startswith("."):
                continue
            if entry.is_symlink() and not os.path.exists(entry):
                if any(drive.startswith(name + "/") for drive in drives):
                    found.away[name + "/"] = "the link's target is not there"
            elif not entry.is_dir():
                yield name, entry
            elif entry.is_symlink():
                queue.append((name + "/", None))
            else:
                queue.appendleft((name + "/", identity[0]))


def _identity(folder: Path) -> list[int]:
    status = folder.stat()
    return [status.st_dev, status.st_ino]


def relative(root: Path, path: Path) -> str | None:
    """The name that a scan of `root` would give a file, or None if it would not list it."""
    for candidate in (path.parent.resolve() / path.name, Path(os.path.abspath(path))):
        if candidate.is_relative_to(root):
            inner = candidate.relative_to(root)
            listed = formats.wanted(inner) and not any(name.startswith(".") for name in inner.parts)
            return inner.as_posix() if listed else None
    return None
