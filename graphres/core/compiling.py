"""Kernels: functions over flat arrays that numba compiles once for each installation, into the user's cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from graphres.core import folders, progress

Function = TypeVar("Function", bound=Callable[..., Any])

#: numba does not notice when a kernel that another one calls has changed, so each installation gets its own folder.
INSTALLED = (Path(__file__).parents[1] / "py.typed").stat().st_mtime_ns


def kernel(function: Function) -> Function:
    """The compiled function. It releases the GIL."""
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folders.cache() / "kernels" / f"{INSTALLED:x}")
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no folder at all can be written, so each process compiles it
        return cast(Function, numba.njit(nogil=True)(function))
    finally:
        config.CACHE_DIR = usual


class _Notice(event.Listener):
    given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__.startswith("graphres."):
            self.given = True
            progress.show("Compiling kernels. This happens once for each installation, and can take a minute.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())
