"""What passes through the pipe between the panel and its process."""

from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

Answer = TypeVar("Answer")

NOW = "now"  # The lane that is ahead of every later request.


class Request(Generic[Answer]):
    """A frozen dataclass that the panel sends. Each lane has one thread, so its requests are answered in order."""

    lane: ClassVar[str] = "chores"


class Refusal(NamedTuple):
    """Why there is no answer: the `code` of an `InputError`, or "failed" for a fault, and a sentence for the user."""

    code: str
    message: str
    packages: tuple[str, ...] = ()  # Those whose installation would help.
    pages: int = 0  # Of a file that is refused until one of them is chosen.


class Reply(NamedTuple):
    """`number` is that of the request, or 0 for what the process reports unasked."""

    number: int
    kind: Literal["done", "refused", "news", "log", "missing", "stopped"]
    value: object
