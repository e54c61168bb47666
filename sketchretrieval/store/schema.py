"""The tables of an index. Paths are relative to the library and stored as bytes, since not every name is Unicode."""

# Format 1 has these same tables, with arrays and facts that are a subset of today's, so it is read as it is.
FORMAT = 2  # Raised by every release that changes the tables or what they hold, so that older ones leave them alone.

ARRAYS = """
CREATE TABLE IF NOT EXISTS arrays (shape INTEGER, name TEXT, form TEXT, checksum INTEGER, data BLOB);
CREATE UNIQUE INDEX IF NOT EXISTS arrays_by_shape ON arrays (shape, name);
"""
TABLES = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- `stamp` is empty when the file has to be read again; `reason` says why it, or a part of it, was skipped.
CREATE TABLE files (file BLOB PRIMARY KEY, size INTEGER, stamp TEXT, digest TEXT, reader TEXT, reason TEXT)
    WITHOUT ROWID;
CREATE INDEX files_by_size ON files (size);
CREATE INDEX files_skipped ON files (file) WHERE reason != '';

-- One row for each object of each file. Copies of one part share a shape, and sizes of one part a family.
CREATE TABLE parts (file BLOB, object TEXT, shape INTEGER, key TEXT, richness INTEGER, longest REAL,
    series TEXT, family INTEGER, words TEXT, facts TEXT);
CREATE UNIQUE INDEX parts_by_file ON parts (file, object);
CREATE INDEX parts_by_shape ON parts (shape);
CREATE INDEX parts_by_key ON parts (key);
CREATE INDEX parts_by_series ON parts (series, longest);
CREATE INDEX parts_by_family ON parts (family, shape);

-- The components of assemblies, also missing ones, with the stamp that their files had when the assembly was read.
CREATE TABLE uses (file BLOB, object TEXT, target BLOB, component TEXT, stamp TEXT);
CREATE INDEX uses_by_file ON uses (file);
CREATE INDEX uses_by_target ON uses (target);

-- Ids are never used twice. `file` and `digest` are empty but in format 1; `ready` is set with its arrays;
-- `held` is the time until which an unsaved document keeps a shape that no file holds.
CREATE TABLE shapes (shape INTEGER PRIMARY KEY AUTOINCREMENT, ready INTEGER, held REAL, key TEXT, file BLOB,
    digest TEXT, longest REAL, middle REAL, shortest REAL, volume REAL, exact INTEGER);
CREATE INDEX shapes_by_size ON shapes (longest, middle, shortest);
{ARRAYS}

-- Large libraries only: inverted lists over the arrays that `nearest` searches.
CREATE TABLE packs (pack INTEGER PRIMARY KEY AUTOINCREMENT, ready INTEGER);
CREATE TABLE pack_arrays (pack INTEGER, name TEXT, form TEXT, checksum INTEGER, data BLOB);
CREATE UNIQUE INDEX pack_arrays_by_name ON pack_arrays (pack, name);
CREATE TABLE lists (pack INTEGER, name TEXT, list INTEGER, owners BLOB, codes BLOB);
CREATE UNIQUE INDEX lists_by_number ON lists (pack, name, list);
"""


def to_key(file: str) -> bytes:
    return file.encode("utf-8", "surrogatepass")


def from_key(key: bytes) -> str:
    return key.decode("utf-8", "surrogatepass")


def to_text(text: str) -> str:
    """Text that SQLite accepts, from a name that may hold undecodable bytes."""
    return text.encode("utf-8", "backslashreplace").decode()
