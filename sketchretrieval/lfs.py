"""The placeholders that a clone made without Git LFS holds in place of its files."""

from sketchretrieval.errors import InputError

HEAD = 64  # Bytes enough to tell.


def refuse_pointer(head: bytes) -> None:
    """Raise an `InputError` if a file that begins with these bytes is only a pointer."""
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        raise InputError("it is only a Git LFS pointer; run `git lfs pull` to get the file")
