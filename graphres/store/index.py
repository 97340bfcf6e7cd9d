"""The search index: which references hold which key. It lies beside the graph, which can always rebuild it.

An entry is one uint64: the top bits of a key's hash, then a node id. A segment is a sorted file of entries that
never changes, and the dataset's state lists its segments, so the index commits together with the graph. Keys that
share their top bits only bring in a few more neighbours to score.
"""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np

from graphres.core import folders
from graphres.core.arrays import Ints, distinct, mixed, spans
from graphres.inputs.writers import whole_file

NODE = np.uint64(2**35 - 1)
#: Of the holders of a key, only so many are taken.
TAKEN = 25
SEGMENTS = 8


def write(generation: str, keys: Ints, nodes: Ints) -> str:
    entries = mixed(keys.astype(np.uint64, copy=False))
    entries &= ~NODE
    entries |= nodes.view(np.uint64)
    return _save(generation, entries)


def is_whole(generation: str, segments: list[str]) -> bool:
    return bool(segments) and all((_folder(generation) / segment).exists() for segment in segments)


def opened(generation: str, segments: list[str]) -> list[Ints]:
    """Each segment's entries, mapped into memory."""
    return [np.asarray(np.load(_folder(generation) / Path(name).name, mmap_mode="r")) for name in segments]


def holders(segments: list[Ints], keys: Ints, everyone: bool) -> Ints:
    """The nodes that hold any of the keys: all of them, or enough to find a reference's likely matches."""
    tops = distinct(mixed(keys.astype(np.uint64)) & ~NODE)
    found = [np.empty(0, np.uint64)]
    for entries in segments:
        starts, ends = np.searchsorted(entries, tops), np.searchsorted(entries, tops | NODE, "right")
        counts = ends - starts if everyone else np.minimum(ends - starts, TAKEN)
        found.append(entries[spans(starts, counts)] & NODE)
    return distinct(np.concatenate(found).astype(np.int64))


def compacted(generation: str, segments: list[str], removed: Ints) -> list[str]:
    """The same index without the removed nodes, in few segments."""
    if not len(removed) and len(segments) <= SEGMENTS:
        return segments
    kept = [] if len(removed) else segments[:1]
    entries = np.concatenate(opened(generation, segments[len(kept) :]))
    return [*kept, _save(generation, entries[~np.isin(entries & NODE, removed.astype(np.uint64))])]


def keep_only(generation: str, segments: list[str]) -> None:
    if not segments:
        shutil.rmtree(_folder(generation), ignore_errors=True)
    for path in _folder(generation).glob("*"):
        if path.name not in segments:
            with suppress(PermissionError):  # on Windows, while a service has it open. The next commit tries again.
                path.unlink()


def _folder(generation: str) -> Path:
    return folders.home() / "indexes" / generation


def _save(generation: str, entries: Ints) -> str:
    entries.sort()
    _folder(generation).mkdir(mode=0o700, parents=True, exist_ok=True)
    segment = f"{secrets.token_hex(4)}.npy"
    with whole_file(_folder(generation) / segment) as draft:
        np.save(draft, entries)
    return segment
