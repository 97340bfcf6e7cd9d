"""Opened datasets that a process keeps: the model, the statistics and the index are loaded once for each version."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import TypeVar

from graphres.core.protocol import System
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets
from graphres.store import snapshot
from graphres.store.queries import Graph
from graphres.store.snapshot import Version

Result = TypeVar("Result")

#: Datasets kept. The one that was used longest ago goes first.
KEPT = 8

_editors: OrderedDict[tuple[object, str], tuple[Version, Editor]] = OrderedDict()
_loading = threading.Lock()


def read(name: str | None, uri: str | None, work: Callable[[Editor], Result], own: Sequence[System] = ()) -> Result:
    """As `snapshot.read`. Threads share the editor, so `work` must change nothing in it."""
    if own:
        return snapshot.read(name, uri, lambda dataset: work(Editor(dataset, own)))
    return snapshot.read_version(name, uri, lambda graph, version: work(_editor(graph, version)))


def _editor(graph: Graph, version: Version) -> Editor:
    key = graph.driver, version.dataset
    with _loading:
        if key not in _editors or _editors[key][0] != version:
            _editors[key] = version, Editor(datasets.current(graph))
        _editors.move_to_end(key)
        while len(_editors) > KEPT:
            _editors.popitem(last=False)
        return _editors[key][1]
