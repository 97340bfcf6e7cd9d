"""Entity resolution on Neo4j. Each name is imported when it is first used, so that `graphres --help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphres.core.errors import GraphresError, InputError

if TYPE_CHECKING:
    from graphres.commands.add import add
    from graphres.commands.browse import browse
    from graphres.commands.common import Resolution
    from graphres.commands.datasets import datasets
    from graphres.commands.decisions import different, same, undo
    from graphres.commands.drop import drop
    from graphres.commands.evaluate import compare, evaluate, report
    from graphres.commands.explain import explain
    from graphres.commands.export import export, export_cypher, export_state
    from graphres.commands.import_state import import_state
    from graphres.commands.match import match
    from graphres.commands.remove import remove
    from graphres.commands.resolve import resolve
    from graphres.commands.review import review, review_answers
    from graphres.core.model import Version
    from graphres.core.protocol import Clue, Explainable, Proposal, Searchable, System, Task
    from graphres.core.settings import Settings
    from graphres.namesakes.choice import CHEN
    from graphres.store.server import control as db

_HOMES = {
    "commands.add": ("add",),
    "commands.browse": ("browse",),
    "commands.common": ("Resolution",),
    "commands.datasets": ("datasets",),
    "commands.decisions": ("different", "same", "undo"),
    "commands.drop": ("drop",),
    "commands.evaluate": ("compare", "evaluate", "report"),
    "commands.explain": ("explain",),
    "commands.export": ("export", "export_cypher", "export_state"),
    "commands.import_state": ("import_state",),
    "commands.match": ("match",),
    "commands.remove": ("remove",),
    "commands.resolve": ("resolve",),
    "commands.review": ("review", "review_answers"),
    "core.model": ("Version",),
    "core.protocol": ("Clue", "Explainable", "Proposal", "Searchable", "System", "Task"),
    "core.settings": ("Settings",),
    "namesakes.choice": ("CHEN",),
}

__all__ = [
    "CHEN", "Clue", "Explainable", "GraphresError", "InputError", "Proposal", "Resolution", "Searchable", "Settings",
    "System", "Task", "Version", "db",
    "add", "browse", "compare", "datasets", "different", "drop", "evaluate", "explain", "export", "export_cypher",
    "export_state", "import_state", "match", "remove", "report", "resolve", "review", "review_answers", "same",
    "undo",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("graphres")
    if name == "db":
        return import_module("graphres.store.server.control")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"graphres.{module}"), name)
    raise AttributeError(f"module 'graphres' has no attribute {name!r}")
