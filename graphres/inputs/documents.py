"""A folder of pages, `NAME/*.html`, as references. The pages are only listed here, and read a name at a time later."""

import os
from pathlib import Path

import polars as pl

from graphres.core.errors import InputError
from graphres.core.progress import say

SUFFIXES = (".html", ".htm", ".txt")


def read_folder(path: str | Path) -> pl.DataFrame:
    """`id` (the path below the folder), `name` (its first part) and `file` (absolute), sorted by id.

    Hidden files are passed over, and so are links that lead out of the folder: a page's excerpt goes into the graph.
    """
    top = Path(path).resolve()
    ids, outside = [], 0
    for folder, subfolders, files in os.walk(top, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        here = Path(folder)
        outside += sum(_leaves(folder, name, top) for name in subfolders)
        below = here.relative_to(top).as_posix()
        for name in files:
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                if _leaves(folder, name, top):
                    outside += 1
                else:
                    ids.append(name if here == top else f"{below}/{name}")
    named = sorted(key for key in ids if "/" in key)
    if not named:
        raise InputError(f"{path} holds no pages. Put them in a folder for each name: NAME/*.html, .htm or .txt.")
    if len(named) < len(ids):
        say(f"Left out {len(ids) - len(named):,} files of {path} that are in no name's folder.")
    if outside:
        say(f"Left out {outside:,} links that lead out of {path}.")
    try:
        table = pl.DataFrame({"id": named})
    except UnicodeEncodeError as error:
        raise InputError(f"The file name {error.object!a} in {path} is not UTF-8. Rename it.") from None
    return table.with_columns(name=pl.col("id").str.split("/").list.first(), file=f"{top}{os.sep}" + pl.col("id"))


def _leaves(folder: str, name: str, top: Path) -> bool:
    path = f"{folder}{os.sep}{name}"  # making a Path for each page would take most of the time
    return os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(top)  # noqa: PTH114


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list {error.filename}: {error.strerror}.")
