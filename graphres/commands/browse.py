"""`browse`."""

import re
import webbrowser
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from graphres.commands import explain
from graphres.core import progress
from graphres.core.errors import InputError
from graphres.stages.editing import Editor
from graphres.store import dataset as store
from graphres.store import reading, user_graph
from graphres.store.queries import query_text

VIEWS = ("overview", "entity", "vcs", "disputed", "weakest", "changes")


@dataclass(frozen=True)
class View:
    query: str
    #: Opens Browser with the query filled in. It holds no password, and is known only for the local server.
    url: str | None
    username: str


def browse(
    id: str | None = None,
    *,
    view: str | None = None,
    show: bool = True,
    dataset: str | None = None,
    uri: str | None = None,
) -> View:
    """Open Neo4j Browser on the entity of a reference or entity id, or on one of `VIEWS`."""
    view = view or ("overview" if id is None else "entity")
    if view not in VIEWS or (id is None) == (view in ("entity", "vcs")):
        raise InputError(f"The views are {', '.join(VIEWS)}. `entity` and `vcs` take an id, and the others none.")
    with store.existing(dataset, uri) as stored:
        graph, address = stored.graph, stored.graph.address
        store.sweep(graph)  # or Browser would also show what an interrupted run left
        values = {"dataset": str(graph.dataset)}
        if id is not None:
            nodes = graph.nodes("references_find", ids=[id])
            values["entity"] = (
                reading.memberships(graph, nodes)["entity"][0]
                if len(nodes)
                else explain.current_entity(Editor(stored), id)
            )
    query = re.sub(
        r"\$(dataset|entity)\b", lambda found: user_graph.literal(values[found[1]]), query_text(f"browser/{view}")
    )
    url = None
    if address.browser is not None:
        url = (
            f"{address.browser}?{urlencode({'connectURL': address.uri, 'cmd': 'edit', 'arg': query}, quote_via=quote)}"
        )
        if show and not webbrowser.open(url):
            progress.say("No web browser could be opened here.")
    return View(query, url, address.username)
