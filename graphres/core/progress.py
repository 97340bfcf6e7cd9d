"""Progress and notices, on stderr, and the time that each stage took."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

#: Seconds between two lines about a stage that is still running.
PATIENCE = 5.0


@dataclass
class Journal:
    """What one command has said and how long its stages took."""

    seconds: dict[str, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    quiet: bool = True


#: Each thread has its own, so that the service's requests do not hear each other.
_journal: ContextVar[Journal] = ContextVar("journal")


def _current() -> Journal:
    return _journal.get(None) or Journal()


@contextmanager
def journal(quiet: bool) -> Iterator[Journal]:
    """Collect the stages and notices of the work inside, and print them unless `quiet`."""
    outer = _journal.set(Journal(quiet=quiet))
    try:
        yield _journal.get()
    finally:
        _journal.reset(outer)


def seconds() -> dict[str, float]:
    """The time that each stage of this command has taken so far."""
    return {name: round(took, 3) for name, took in _current().seconds.items()}


def printable(text: str) -> str:
    """The text with control characters spelled out, so that no value can steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 reference`, `2,000 references`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def show(text: str) -> None:
    if not _current().quiet:
        print(printable(text), file=sys.stderr, flush=True)


def say(text: str) -> None:
    """Tell the user something that they should know about this run."""
    _current().notices.append(text)
    show(text)


class Stage:
    def __init__(self, name: str, total: int) -> None:
        self.name, self.total, self.done = name, total, 0
        #: Counts to print when the stage ends, such as "5,000 pairs".
        self.summary = ""
        self._shown = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        if time.monotonic() - self._shown > PATIENCE:
            self._shown = time.monotonic()
            show(f"{self.name}: {self.done:,}" + (f" of {self.total:,}" if self.total else "") + " ...")


@contextmanager
def stage(name: str, total: int = 0) -> Iterator[Stage]:
    current, started = Stage(name, total), time.monotonic()
    yield current
    took, seconds = time.monotonic() - started, _current().seconds
    seconds[name] = seconds.get(name, 0.0) + took
    show(f"{name}: {current.summary or 'done'} ({took:.1f} s)")
