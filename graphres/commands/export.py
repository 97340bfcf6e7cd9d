"""`export`: a stored dataset as a table, a script or a state file. It takes no lock."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from graphres.commands import archive
from graphres.commands.common import written
from graphres.commands.golden import golden_records
from graphres.core.arrays import numbered
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.progress import say
from graphres.core.settings import Settings
from graphres.inputs import writers
from graphres.inputs.checks import checked
from graphres.inputs.results import result_table
from graphres.inputs.writers import check_outputs
from graphres.stages.loading import Place, as_list
from graphres.stages.rekeying import bare_ids
from graphres.store import history, reading, snapshot, user_graph
from graphres.store.dataset import Dataset


def export(
    output: writers.Output | None = None,
    *,
    output_table: str | None = None,
    entities: bool = False,
    pairs: bool = False,
    retired: bool = False,
    decisions: bool = False,
    changes: bool = False,
    doubts: bool = False,
    related: bool = False,
    since: int | None = None,
    newest: str | None = None,
    prefer_sources: list[str] | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> pl.DataFrame:
    """The result as `resolve` gave it; or golden records, scored candidates, retired ids, decisions, changes, doubts
    or related entities.

    The changes are those of the last command, or of all runs after the one with the number `since`.
    """
    output = writers.destination(output, output_table)
    if entities + pairs + retired + decisions + changes + doubts + related > 1:
        raise InputError(
            "Export one of --entities, --pairs, --retired, --decisions, --changes, --doubts and --related at a time."
        )
    if since is not None and not changes:
        raise InputError("--since goes with --changes.")
    if doubts:
        from graphres.commands.doubts import export_doubts

        return export_doubts(output, dataset=dataset, uri=uri)
    if related:
        from graphres.commands.related import export_related

        return export_related(output, dataset=dataset, uri=uri)

    def table(stored: Dataset) -> pl.DataFrame:
        check_outputs(output, inputs=_inputs(stored))
        if retired:
            return _retired(stored)
        if decisions:
            return reading.decisions(stored.graph)
        if changes:
            return _changes(stored, stored.state.run - 1 - stored.state.earlier_steps if since is None else since)
        if pairs:
            return _pairs(stored)
        if entities:
            return _golden(stored, newest, tuple(as_list(prefer_sources)))
        return result_table(*reading.result(stored), "traits" in stored.state.layout.notes)

    return written(snapshot.read(dataset, uri, table), output)


def export_cypher(output: Place | None = None, *, dataset: str | None = None, uri: str | None = None) -> str:
    """A script that links the matching nodes of a dataset made with `query` by SAME_AS."""
    check_outputs(None, [output])
    script = snapshot.read(dataset, uri, _same_as)
    if output is not None:
        with writers.whole_file(output) as draft:
            draft.write_text(script, encoding="utf-8")
    return script


def export_state(output: Place, *, dataset: str | None = None, uri: str | None = None) -> None:
    """Save the whole dataset, with its model, decisions and entity ids, for `import_state`."""

    def read(stored: Dataset) -> archive.Archive:
        check_outputs(None, [output], _inputs(stored))
        return archive.of(stored)

    archive.save(snapshot.read(dataset, uri, read), Path(output))


def _inputs(stored: Dataset) -> list[str]:
    return [*stored.state.inputs, *stored.state.later_inputs]


def _retired(stored: Dataset) -> pl.DataFrame:
    rows = [(gone, heir) for gone, heirs in sorted(reading.successors(stored.graph).items()) for heir in heirs or [""]]
    return pl.DataFrame(rows, {"retired": pl.String, "entity": pl.String}, orient="row")


def _changes(stored: Dataset, since: int) -> pl.DataFrame:
    state = stored.state
    if not -1 <= since <= state.run:
        raise InputError(f"There is no run {since}. The runs of {stored.graph.dataset} are 0 to {state.run}.")
    if since < state.history_from:
        raise InputError(
            f"The dataset {stored.graph.dataset} has its changes only after run {state.history_from}, because an "
            f"earlier graphres made the runs up to that one. Export it whole, and then use --since {state.run}."
        )
    moves = history.read(stored.graph, since)
    if since < 0:
        first = reading.inventory(stored.graph).select(
            "id", old_entity=pl.lit(None, pl.String), new_entity="entity", run=pl.lit(0, pl.Int64)
        )
        moves = pl.concat([first, moves.join(first, on="id", how="semi")])
    say(f"These are the changes up to run {state.run}. For the next ones, pass --since {state.run}.")
    return history.net(moves)


def _golden(stored: Dataset, newest: str | None, prefer_sources: tuple[str, ...]) -> pl.DataFrame:
    (references, members), state = reading.result(stored), stored.state
    sources = None if references.sources is None else references.sources.drop_nulls().unique().to_list()
    wanted = Settings(
        source=state.settings.source,
        newest=newest or state.settings.newest,
        prefer_sources=prefer_sources or state.settings.prefer_sources,
    )
    wanted = checked(wanted, references.fields.columns, sources)
    attributes = state.attributes or state.settings.attributes
    return golden_records(references, members, replace(wanted, attributes=attributes), "traits" in state.layout.notes)


def _pairs(stored: Dataset) -> pl.DataFrame:
    without_fields = replace(stored.state, layout=replace(stored.state.layout, fields={}, notes={}))
    whole = reading.load(replace(stored, state=without_fields))
    outputs, keys, entities = whole.records.outputs, whole.records.references.keys, whole.members["entity"]
    left, right = outputs.left, outputs.right
    table = {
        "left": keys[left],
        "right": keys[right],
        "probability": whole.probability,
        "same": entities[left] == entities[right],
    }
    table |= {
        f"{name} vote": column[left] == column[right]
        for name, column in zip(outputs.systems, outputs.clusters.T, strict=True)
    }
    table |= {
        f"{name} score": pl.Series(column, nan_to_null=True)
        for name, column in zip(outputs.scorers, outputs.scores.T, strict=True)
    }
    return pl.DataFrame(table)


def _same_as(stored: Dataset) -> str:
    nodes = stored.state.nodes
    if nodes is None:
        raise InputError(
            "--cypher links your own nodes, and this dataset was not made from a --query that returns nodes."
        )
    references, members = reading.result(stored)
    labels = pl.lit(None, pl.String) if nodes.label_field is None else references.fields[nodes.label_field]
    ends = bare_ids(references).to_frame("id").with_columns(labels=labels)
    links = Constraints.equal_match(numbered(members["entity"]))
    return user_graph.same_as_script(ends[links.right], ends[links.left], nodes)
