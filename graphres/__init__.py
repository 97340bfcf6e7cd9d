"""Entity resolution on Neo4j. Each name is imported when it is first used, so that `graphres --help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphres.core.errors import GraphresError, InputError

if TYPE_CHECKING:
    from graphres.commands.add import add
    from graphres.commands.browse import browse
    from graphres.commands.common import Resolution
    from graphres.commands.datasets import datasets, drop, import_state
    from graphres.commands.decisions import different, same, undo
    from graphres.commands.evaluate import compare, evaluate, report
    from graphres.commands.explain import explain
    from graphres.commands.export import export, export_cypher, export_state
    from graphres.commands.match import match
    from graphres.commands.remove import remove
    from graphres.commands.resolve import resolve
    from graphres.commands.review import review
    from graphres.core.protocol import Proposal, System, Task
    from graphres.core.settings import Settings

_HOMES = {
    "commands.add": ("add",),
    "commands.browse": ("browse",),
    "commands.common": ("Resolution",),
    "commands.datasets": ("datasets", "drop", "import_state"),
    "commands.decisions": ("different", "same", "undo"),
    "commands.evaluate": ("compare", "evaluate", "report"),
    "commands.explain": ("explain",),
    "commands.export": ("export", "export_cypher", "export_state"),
    "commands.match": ("match",),
    "commands.remove": ("remove",),
    "commands.resolve": ("resolve",),
    "commands.review": ("review",),
    "core.protocol": ("Proposal", "System", "Task"),
    "core.settings": ("Settings",),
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
