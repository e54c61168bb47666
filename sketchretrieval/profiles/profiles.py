"""Users' profiles: the sketches that each drew and the parts that they chose. One SQLite file a profile."""

import json
import math
import os
import re
import shutil
import sqlite3
import threading
import unicodedata
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from sketchretrieval.errors import InputError
from sketchretrieval.search.index import Choice
from sketchretrieval.sketch.sketch import Sketch
from sketchretrieval.store.database import PATIENCE, get, is_damage, put
from sketchretrieval.store.home import Home, StrPath

FORMAT = 2  # In 1, every choice has a sketch and no time, and also what was derived from it, which is ignored.
LONGEST_NAME = 50
LARGEST_IMPORT = 256 << 20  # Bytes.

_ADD = "INSERT INTO choices (choice) VALUES (?)"
_PUT = "INSERT OR REPLACE INTO meta VALUES (?, ?)"


class Profiles:
    """Every method reads the files afresh or checks that they are unchanged, so processes can share profiles."""

    def __init__(self, home: Home | StrPath | None = None) -> None:
        self.folder = Home.of(home).config / "profiles"
        self.notices: list[str] = []
        self._histories: dict[str, tuple[tuple[str, int], tuple[Choice, ...]]] = {}
        self._lock = threading.Lock()
        self._told: set[str] = set()

    def names(self) -> list[str]:
        """Of all profiles."""
        return sorted(unquote(path.stem.removeprefix("user-")) for path in self.folder.glob("user-*.sqlite"))

    def create(self, name: str) -> None:
        """Make an empty profile, unless it exists."""
        self.add(name)

    def history(self, name: str) -> tuple[Choice, ...]:
        """Oldest first; the same tuple for as long as the profile is unchanged."""
        with self._lock:
            with suppress(_Damaged), self._open(name) as db:
                state = get(db, "epoch"), db.execute("SELECT coalesce(max(number), 0) FROM choices").fetchone()[0]
                (epoch, last), known = self._histories.get(name, (("", 0), ()))
                if state != (epoch, last):
                    if epoch != state[0] or last > state[1]:
                        last, known = 0, ()
                    query = "SELECT CAST(choice AS BLOB) FROM choices WHERE number > ? ORDER BY number"
                    known = (*known, *self._readable(name, [text for (text,) in db.execute(query, (last,))]))
                    self._histories[name] = state, known
                return known
            self._tell(f"The profile {name} is damaged; the choices that can be read are used.")
            return tuple(self._readable(name, _salvaged(self._path(name))))

    def add(self, name: str, *choices: Choice) -> None:
        """Append to a profile, which is made if it is new. A paused one takes nothing."""
        if not self.paused(name):
            self._write(name, (_ADD, [(_to_text(choice),) for choice in choices]))

    def paused(self, name: str) -> bool:
        """Whether a profile has stopped learning."""
        with suppress(_Damaged), self._open(name) as db:
            return bool(get(db, "paused"))
        return False

    def set_paused(self, name: str, paused: bool) -> None:
        """Stop or resume learning. The history stays."""
        self._write(name, (_PUT, [("paused", paused)]))

    def reset(self, name: str) -> None:
        """Forget a profile's history."""
        self._write(name, ("DELETE FROM choices", [()]), (_PUT, [("epoch", uuid.uuid4().hex)]))

    def export(self, name: str, path: StrPath) -> None:
        """Write a profile as JSON."""
        choices = [json.loads(_to_text(choice)) for choice in self.history(name)]
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
        try:
            with open(draft, "w", encoding="utf-8") as file:
                json.dump({"sketchretrieval profile": FORMAT, "name": name, "choices": choices}, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise InputError(f"{path} cannot be written: {error.strerror}") from error

    def import_(self, path: StrPath, name: str | None = None) -> str:
        """Add an exported profile's new choices to the profile of its name, or of `name`. Returns that name."""
        try:
            if os.path.getsize(path) > LARGEST_IMPORT:
                raise InputError(f"{path} is larger than the {LARGEST_IMPORT >> 20} MB that a profile may have.")
            exported = json.loads(Path(path).read_bytes())
            if exported["sketchretrieval profile"] > FORMAT:
                raise InputError(f"{path} is from a newer Sketch Retrieval; please upgrade.")
            name = name or str(exported["name"])
            texts = [*map(_to_text, self._readable(name, [*map(json.dumps, exported["choices"])]))]
            if exported["choices"] and not texts:
                raise ValueError("no choice is readable")
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}") from error
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{path} is not an exported profile.") from error
        known = {_to_text(choice) for choice in self.history(name)}
        self._write(name, (_ADD, [(text,) for text in texts if text not in known]))
        return name

    def _write(self, name: str, *statements: tuple[str, Sequence[tuple[object, ...]]]) -> None:
        with suppress(_Damaged):
            return self._execute(name, self._path(name), statements)
        path, mark = self._path(name), uuid.uuid4().hex[:8]
        aside, draft = path.with_suffix(f".damaged-{mark}"), path.with_suffix(f".draft-{mark}")
        saved = [(_to_text(choice),) for choice in self._readable(name, _salvaged(path))]
        self._execute(name, draft, [(_ADD, saved), *statements])
        shutil.copyfile(path, aside)
        draft.replace(path)
        self._tell(f"The profile {name} was damaged, and {len(saved)} choices were saved. Its file is kept as {aside}.")

    def _execute(self, name: str, path: Path, statements: Sequence[tuple[str, Sequence[tuple[object, ...]]]]) -> None:
        with self._open(name, path) as db:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise _Damaged
            for statement, rows in statements:
                db.executemany(statement, rows)

    def _readable(self, name: str, texts: Sequence[bytes | str]) -> list[Choice]:
        choices = []
        for text in texts:
            with suppress(ValueError, TypeError, KeyError, RecursionError, InputError):
                choices.append(_choice(json.loads(text)))
        if lost := len(texts) - len(choices):
            self._tell(f"In the profile {name}, {lost} of {len(texts)} choices cannot be read; the others are used.")
        return choices

    def _tell(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self.notices.append(notice)

    def _path(self, name: str) -> Path:
        name = unicodedata.normalize("NFC", name)
        if not name.strip() or len(name) > LONGEST_NAME or not name.replace("\u3000", " ").isprintable():
            raise InputError(f"A profile's name has from 1 to {LONGEST_NAME} printable characters.")
        escaped = re.sub(r'[%/\\:*?"<>|]', lambda found: quote(found[0], safe=""), name)
        return self.folder / f"user-{escaped}.sqlite"

    @contextmanager
    def _open(self, name: str, write: Path | None = None) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk before this returns. A profile that does not exist reads as an empty one."""
        path = write or self._path(name)
        try:
            if write:
                self.folder.mkdir(parents=True, exist_ok=True)
            with closing(
                sqlite3.connect(path if write or path.exists() else ":memory:", PATIENCE, isolation_level=None)
            ) as db:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise InputError(f"The profile {name} is from a newer Sketch Retrieval; please upgrade.")
                if version == 0:
                    place = "main" if write else "temp"
                    db.execute(f"CREATE TABLE {place}.meta (name TEXT PRIMARY KEY, value)")
                    db.execute(f"CREATE TABLE {place}.choices (number INTEGER PRIMARY KEY, choice TEXT)")
                    put(db, "epoch", uuid.uuid4().hex if write else "")
                if write and version < FORMAT:
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, UnicodeDecodeError, OSError) as error:
            if not is_damage(error):
                raise InputError(f"The profile {name} cannot be used: {error}") from error
            raise _Damaged from error


class _Damaged(Exception):
    pass


def _salvaged(path: Path) -> list[bytes]:
    """Every row that a damaged file still gives, asked for one by one, since a scan stops at the first bad page."""
    texts = []
    with suppress(sqlite3.Error, OSError), closing(sqlite3.connect(path, PATIENCE)) as db:
        db.execute("PRAGMA writable_schema = ON")  # Lets SQLite read a file that was cut short. Nothing is written.
        for number in range(path.stat().st_size // 40):
            with suppress(sqlite3.Error, UnicodeDecodeError):
                texts += db.execute("SELECT CAST(choice AS BLOB) FROM choices WHERE number = ?", (number,)).fetchall()
    return [text for (text,) in texts]


def _to_text(choice: Choice) -> str:
    return json.dumps({"sketch": choice.sketch and choice.sketch.to_json(), "key": choice.key, "time": choice.time})


def _choice(fields: dict[str, Any]) -> Choice:
    drawing, key = fields["sketch"], fields["key"]
    if not isinstance(key, str) or not math.isfinite(when := float(fields.get("time", 0))):
        raise TypeError("not a choice")
    return Choice(None if drawing is None else Sketch.from_json(drawing), key, when)
