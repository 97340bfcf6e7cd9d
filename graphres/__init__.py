"""Entity resolution on Neo4j. Each name is imported when it is first used, so that `graphres --help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphres.errors import GraphresError, InputError

if TYPE_CHECKING:
    from graphres.api.common import Resolution
    from graphres.api.evaluation import compare, evaluate, report
    from graphres.api.live import add, different, explain, match, remove, review, same, undo
    from graphres.api.manage import browse, datasets, drop, export, export_cypher, export_state, import_state
    from graphres.api.resolve import resolve
    from graphres.settings import Settings
    from graphres.systems.protocol import Proposal, System, Task

_HOMES = {
    "api.common": ("Resolution",),
    "api.evaluation": ("compare", "evaluate", "report"),
    "api.live": ("add", "different", "explain", "match", "remove", "review", "same", "undo"),
    "api.manage": ("browse", "datasets", "drop", "export", "export_cypher", "export_state", "import_state"),
    "api.resolve": ("resolve",),
    "settings": ("Settings",),
    "systems.protocol": ("Proposal", "System", "Task"),
}

__all__ = [
    "GraphresError", "InputError", "Proposal", "Resolution", "Settings", "System", "Task",
    "add", "browse", "compare", "datasets", "different", "drop", "evaluate", "explain", "export", "export_cypher",
    "export_state", "import_state", "match", "remove", "report", "resolve", "review", "same", "undo",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("graphres")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"graphres.{module}"), name)
    raise AttributeError(f"module 'graphres' has no attribute {name!r}")
