"""`export`: a stored dataset as a table, a script or a state file."""

from pathlib import Path

import polars as pl

from graphres.commands import archive
from graphres.commands.common import Place, as_list, check_outputs, written
from graphres.commands.golden import golden_records
from graphres.core.arrays import numbered
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.inputs import writers
from graphres.inputs.checks import checked
from graphres.inputs.results import result_table
from graphres.store import dataset as store
from graphres.store import reading, user_graph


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
        with writers.whole_file(output) as draft:
            draft.write_text(script, encoding="utf-8")
    return script


def export_state(output: Place, *, dataset: str | None = None, uri: str | None = None) -> None:
    """Save the whole dataset, with its model, decisions and entity ids, for `import_state`."""
    with store.existing(dataset, uri) as stored:
        check_outputs(None, [output], [*stored.state.inputs, *stored.state.later_inputs])
        archive.save(stored, Path(output))


def _pairs(whole: reading.Stored) -> pl.DataFrame:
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
