"""`browse`: a small view of the graph in Neo4j Browser, and the same view as a table."""

import re
import webbrowser
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import polars as pl

from graphres.commands import cache
from graphres.commands.entity import entity_of
from graphres.core import progress
from graphres.core.errors import InputError
from graphres.stages.editing import Editor
from graphres.store import browser_style, user_graph
from graphres.store.queries import query_text

VIEWS = ("overview", "entity", "vcs", "disputed", "weakest", "changes")


@dataclass(frozen=True)
class View:
    query: str
    #: Opens Browser with the query filled in. It holds no password, and is known only for the local server.
    url: str | None
    username: str
    #: The ids, names and probabilities that the query finds.
    table: pl.DataFrame
    #: To run once in another server's Browser. The local server's runs them itself.
    setup: list[str]


def browse(
    id: str | None = None,
    *,
    view: str | None = None,
    show: bool = True,
    dataset: str | None = None,
    uri: str | None = None,
) -> View:
    """Open Neo4j Browser on the entity of a reference or entity id, or on one of `VIEWS`."""
    name = view or ("overview" if id is None else "entity")
    if name not in VIEWS or (id is None) == (name in ("entity", "vcs")):
        raise InputError(f"The views are {', '.join(VIEWS)}. `entity` and `vcs` take an id, and the others none.")
    found = cache.read(dataset, uri, lambda editor: _view(editor, f"browser/{name}", id))
    if show and found.url is not None and not webbrowser.open(found.url):
        progress.say("No web browser could be opened here.")
    return found


def _view(editor: Editor, file: str, key: str | None) -> View:
    graph, address = editor.graph, editor.graph.address
    values = {"dataset": str(graph.dataset), "entity": "" if key is None else entity_of(editor, str(key))}
    rows = [{name: row[name] for name in row.keys()[:-1]} for row in graph.rows(file, entity=values["entity"])]
    query = re.sub(
        r"\$(dataset|entity)\b", lambda found: user_graph.literal(values[found[1]]), query_text(file, graph.generation)
    )
    filled_in = urlencode({"connectURL": address.uri, "cmd": "edit", "arg": query}, quote_via=quote)
    url = None if address.browser is None else f"{address.browser}?{filled_in}"
    setup = [f":{command}" for command in browser_style.commands(graph.generation)]
    return View(query, url, address.username, pl.DataFrame(rows), setup)
