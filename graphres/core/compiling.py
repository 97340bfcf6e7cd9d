"""Kernels: functions over flat arrays that numba compiles when they are first called, into the user's cache."""

import atexit
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from graphres.core import folders, progress
from graphres.core.workers import CORES

Function = TypeVar("Function", bound=Callable[..., Any])

ROOT = Path(__file__).parents[2]
#: For a package, a module that calls its later kernels. Numba compiles on one core, so another process runs that.
AHEAD = {"graphres.tables": "graphres.tables.compile_ahead"}
#: Set for that process.
HELPING = "GRAPHRES_COMPILING_AHEAD"
_IMPORT = re.compile(rb"^from (graphres[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """The compiled function. It releases the GIL."""
    config: Any = numba.config
    folder = folders.cache() / "kernels" / sources_digest(function.__module__)
    options: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder at all can be written, so each process compiles it
        return cast(Function, numba.njit(**options)(function))
    finally:
        config.CACHE_DIR = usual
    compiled.compile = partial(_in_turn, compiled.compile, folder / f"{function.__name__}.lock")
    return cast(Function, compiled)


@cache
def sources_digest(module: str) -> str:
    """Of the module and all that it imports from graphres. Numba itself would not notice when a routine or a constant
    of another file has changed, which it has built into a kernel.
    """
    reached = [module]
    for name in reached:
        reached += [other for other in _source(name)[1] if other not in (*reached, __name__)]
    return hashlib.sha256(b"".join(_source(name)[0] for name in reached)).hexdigest()[:16]


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """The digest of a module's file, and the modules that it imports at its top."""
    path = _file_of(module)
    text = b"" if path is None else path.read_bytes()
    named = []
    for package, names in _IMPORT.findall(text):
        named += [package.decode(), *(f"{package.decode()}.{name.decode()}" for name in re.findall(rb"\w+", names))]
    return hashlib.sha256(text).digest(), list(filter(_file_of, dict.fromkeys(named)))


@cache
def _file_of(module: str) -> Path | None:
    place = ROOT / module.replace(".", "/")
    return next((path for path in (place.with_suffix(".py"), place / "__init__.py") if path.is_file()), None)


def _in_turn(compile: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """Of two processes that need a kernel, one compiles it, and the other then finds it in the cache."""
    if not (_watcher.helped or HELPING in os.environ):
        return compile(signature)
    from filelock import FileLock

    with global_compiler_lock, FileLock(lock):
        return compile(signature)


class _Watcher(event.Listener):
    """Tells the user of the wait, and starts the help."""

    def __init__(self) -> None:
        self.told = False
        self.helped: set[str] = set()

    def on_start(self, compiling: Any) -> None:
        module = compiling.data["dispatcher"].py_func.__module__
        if not module.startswith("graphres.") or HELPING in os.environ:
            return
        if not self.told:
            self.told = True
            progress.show("Compiling kernels. This happens once for each installation, and can take half a minute.")
        if (ahead := AHEAD.get(module.rpartition(".")[0])) and ahead not in self.helped and CORES > 1:
            self.helped.add(ahead)
            _start(ahead)

    def on_end(self, compiling: Any) -> None:
        pass


def _start(module: str) -> None:
    """If it fails, this process compiles each kernel when it gets there."""
    variables, nowhere = os.environ | {HELPING: "1", "GRAPHRES_CACHE": str(folders.cache())}, subprocess.DEVNULL
    with suppress(OSError):
        words = [sys.executable, "-P", "-m", module]
        helper = subprocess.Popen(words, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=variables)
        atexit.register(helper.terminate)


_watcher = _Watcher()
event.register("numba:compile", _watcher)
