"""Progress of long calls."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from . import _core


class _Printer:
    """Keeps one line of standard error up to date."""

    def __init__(self) -> None:
        self.width = 0

    def __call__(self, stage: str, fraction: float) -> None:
        line = f"{stage}: {fraction:.0%}"
        print("\r" + line.ljust(self.width), end="", file=sys.stderr, flush=True)
        self.width = len(line)

    def erase(self) -> None:
        if self.width:
            print("\r" + " " * self.width, end="\r", file=sys.stderr, flush=True)


@contextmanager
def progress(callback: Callable[[str, float], object] | None = None) -> Iterator[None]:
    """Show the progress of the calls inside a `with` block on standard error.

    A `callback` receives the name of the stage and the fraction done instead. An exception that it
    raises cancels the call.
    """
    printer = _Printer()
    token = _core.progress_variable().set(printer if callback is None else callback)
    try:
        yield
    finally:
        _core.progress_variable().reset(token)
        printer.erase()
