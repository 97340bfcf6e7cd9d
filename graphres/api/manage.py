"""Stored datasets as wholes: `datasets`, `export`, `import_state`, `browse` and `drop`."""

import re
import webbrowser
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, urlencode

import polars as pl

from graphres import outputs, progress
from graphres.api.common import Consent, Place, as_list, check_outputs, confirmer, written
from graphres.arrays import numbered
from graphres.clustering.constraints import Constraints
from graphres.errors import InputError
from graphres.graph import dataset as store
from graphres.graph import reading, user_graph
from graphres.graph.queries import opened, query_text
from graphres.inputs.checks import checked
from graphres.pipeline import archive, explaining
from graphres.pipeline.editing import Editor
from graphres.pipeline.golden import golden_records
from graphres.results import result_table
from graphres.settings import Settings

VIEWS = ("overview", "entity", "vcs", "disputed", "weakest", "changes")


@dataclass(frozen=True)
class View:
    query: str
    #: Opens Browser with the query filled in. It holds no password, and is known only for the local server.
    url: str | None
    username: str


def datasets(*, uri: str | None = None) -> pl.DataFrame:
    """`name`, `references`, `entities` and `updated` of each stored dataset."""
    with opened(uri) as server:
        rows = [
            (found["graphres"], found["references"], found["entities"], found["updated"])
            for found in store.listing(server)
        ]
    return pl.DataFrame(
        rows, {"name": pl.String, "references": pl.Int64, "entities": pl.Int64, "updated": pl.String}, orient="row"
    )


def export(
    output: Place | None = None,
    *,
    entities: bool = False,
    pairs: bool = False,
    retired: bool = False,
    decisions: bool = False,
    newest: str | None = None,
    prefer_sources: list[str] | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> pl.DataFrame:
    """The result as `resolve` gave it; or golden records, scored candidates, retired ids, or decisions."""
    if entities + pairs + retired + decisions > 1:
        raise InputError("Export one of --entities, --pairs, --retired and --decisions at a time.")
    with store.existing(dataset, uri) as stored:
        check_outputs(output, inputs=[*stored.state.inputs, *stored.state.later_inputs])
        if retired:
            rows = [
                (gone, heir)
                for gone, heirs in sorted(reading.successors(stored.graph).items())
                for heir in heirs or [""]
            ]
            return written(pl.DataFrame(rows, {"retired": pl.String, "entity": pl.String}, orient="row"), output)
        if decisions:
            return written(reading.decisions(stored.graph), output)
        whole, settings = reading.load(stored), stored.state.settings
    references, described = whole.records.references, "traits" in whole.records.notes.columns
    if entities:
        sources = None if references.sources is None else references.sources.drop_nulls().unique().to_list()
        wanted = Settings(
            newest=newest or settings.newest, prefer_sources=tuple(as_list(prefer_sources)) or settings.prefer_sources
        )
        return written(
            golden_records(references, whole.members, checked(wanted, references.fields.columns, sources), described),
            output,
        )
    if pairs:
        return written(_pairs(whole), output)
    return written(result_table(references, whole.members, described), output)


def export_cypher(output: Place | None = None, *, dataset: str | None = None, uri: str | None = None) -> str:
    """A script that links the matching nodes of a dataset made with `query` by SAME_AS."""
    with store.existing(dataset, uri) as stored:
        check_outputs(None, [output])
        if stored.state.nodes is None:
            raise InputError(
                "--cypher links your own nodes, and this dataset was not made from a --query that returns nodes."
            )
        before = reading.inventory(stored.graph)
    links = Constraints.equal_match(numbered(before["entity"]))
    script = user_graph.same_as_script(
        list(zip(before["id"][links.right], before["id"][links.left], strict=True)), stored.state.nodes
    )
    if output is not None:
        with outputs.whole_file(output) as draft:
            draft.write_text(script, encoding="utf-8")
    return script


def export_state(output: Place, *, dataset: str | None = None, uri: str | None = None) -> None:
    """Save the whole dataset, with its model, decisions and entity ids, for `import_state`."""
    with store.existing(dataset, uri) as stored:
        check_outputs(None, [output], [*stored.state.inputs, *stored.state.later_inputs])
        archive.save(stored, Path(output))


def import_state(path: Place, *, dataset: str | None = None, uri: str | None = None, yes: Consent = False) -> str:
    """Load what `export_state` saved, and return the dataset's name."""
    saved = archive.read(Path(path))
    name = store.checked_name(dataset or saved.name)
    with opened(uri) as server, store.locked(graph := replace(server, dataset=name)):
        if old := store.stored(graph):
            confirmer(yes)(f"This would replace {_contents(old)}.")
        archive.restore(graph, saved)
    return name


def drop(name: str, *, uri: str | None = None, yes: Consent = False) -> None:
    """Delete a dataset, with its decisions and entity ids. Nothing else in the database is touched."""
    with opened(uri) as server:
        graph = replace(server, dataset=name)
        if not graph.rows("generations_stale"):  # which an interrupted drop leaves, for this one to finish
            store.named(server, name)
        with store.locked(graph):
            if old := store.stored(graph):
                confirmer(yes)(f"This would delete {_contents(old)}.")
            graph.rows("dataset_delete")
            store.sweep(graph)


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
                else explaining.current_entity(Editor(stored), id)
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


def _contents(dataset: store.Dataset) -> str:
    decisions = len(reading.decisions(dataset.graph))
    return (
        f"the dataset {dataset.graph.dataset}, with {dataset.state.references:,} references and {decisions:,} decisions"
    )


def _pairs(whole: reading.Stored) -> pl.DataFrame:
    opinions, keys, entities = whole.records.opinions, whole.records.references.keys, whole.members["entity"]
    left, right = opinions.left, opinions.right
    table = {
        "left": keys[left],
        "right": keys[right],
        "probability": whole.probability,
        "same": entities[left] == entities[right],
    }
    table |= {
        f"{name} vote": column[left] == column[right]
        for name, column in zip(opinions.systems, opinions.clusters.T, strict=True)
    }
    table |= {
        f"{name} score": pl.Series(column, nan_to_null=True)
        for name, column in zip(opinions.scorers, opinions.scores.T, strict=True)
    }
    return pl.DataFrame(table)
