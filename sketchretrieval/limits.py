"""How large a file and its parts may be. Each limit lies far above what real libraries hold."""

from sketchretrieval.errors import InputError

FILE_BYTES = 1 << 30
UNPACKED_BYTES = 4 << 30
TRIANGLES = 10_000_000
COMPONENTS = 100_000
NESTING = 100


def require(amount: int, limit: int, unit: str) -> None:
    """Refuse an `amount` above `limit`; `unit` completes "it has 12 ..."."""
    if amount > limit:
        raise InputError(f"it has {amount:,} {unit}, and the limit is {limit:,}")
