"""Opened datasets that a process keeps: the model, the statistics and the index are loaded once for each version."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from graphres.core.protocol import System
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets
from graphres.store import snapshot
from graphres.store.queries import Graph, opened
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


def read_briefly(name: str | None, uri: str | None, work: Callable[[Editor], Result]) -> Result:
    """As `read`, for work that takes hardly longer than the questions to the server before it would.

    It takes the connection and the version to be as they last were, and asks only afterwards.
    """
    with suppress(Exception), opened(uri, tested=False) as server:  # a change since then can break the work in any way
        version, editor = _editors[server.driver, name] if name else next(reversed(_editors.values()))
        # An editor that has yet to open its index could take it for lost, and build it again.
        if editor.graph.driver is server.driver and editor.search.is_open:
            result = work(editor)
            if snapshot.settled_version(server, name) == version:
                return result
    return read(name, uri, work)


def _editor(graph: Graph, version: Version) -> Editor:
    key = graph.driver, version.dataset
    with _loading:
        if key not in _editors or _editors[key][0] != version:
            _editors[key] = version, Editor(datasets.current(graph))
        _editors.move_to_end(key)
        while len(_editors) > KEPT:
            _editors.popitem(last=False)
        return _editors[key][1]
