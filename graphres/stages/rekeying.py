"""The same references under other keys.

A key is an id, SOURCE:ID where sources share ids, or a hash of a row that has no id. So it changes when a second source
comes or goes, when a file is renamed, and without ids when a column is added or renamed. Entity ids and decisions must
follow.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, text_hashes
from graphres.core.references import References
from graphres.inputs.checks import source_name
from graphres.inputs.headers import find, unused
from graphres.inputs.keys import qualify
from graphres.inputs.sources import name_of, url_of
from graphres.inputs.values import trimmed
from graphres.stages.run import Run

#: The key of a row without an id, or of one of its mentions.
ROW_HASH = r"^[0-9a-f]{16}-\d+(#\d+)?$"
#: Two sources, columns or tables are the same under another name if they have this share in common.
SAME = 0.5


def only_source(inputs: list[str]) -> str:
    """What the one input of a dataset without sources would be called beside a second."""
    if not inputs:
        return "table1"
    return str(name_of(inputs[0])) if url_of(inputs[0]) else source_name(inputs[0])


def bare_ids(references: References) -> pl.Series:
    if not references.qualified or references.sources is None:
        return references.keys
    return references.keys.str.slice(pl.lit(references.sources.fill_null("").str.len_chars() + 1))


def are_row_hashes(ids: pl.Series) -> bool:
    return bool(ids.str.contains(ROW_HASH).all())


def fingerprints(references: References, inputs: list[str]) -> Ints:
    """(2, n) int64: a hash of each key, and one of its source and id, which holds whether or not keys are SOURCE:ID."""
    sourced = qualify(_sources(references, inputs), bare_ids(references))
    return np.stack([text_hashes(references.keys), text_hashes(sourced)]).view(np.int64)


def successors(old: References, old_inputs: list[str], new: References, new_inputs: list[str]) -> pl.DataFrame:
    """Columns `key` and `successor`, for references that the input has lost and those that it has gained."""
    columns = _shared_columns(old, new)
    lost, gained = _rows(old, old_inputs, list(columns)), _rows(new, new_inputs, list(columns.values()))
    lost = lost.with_columns(pl.col("source").replace(_renamed_sources(lost, gained)))
    rounds = [["source", "id"]]
    if (are_row_hashes(lost["id"]) or are_row_hashes(gained["id"])) and _tell_rows_apart(old, new, list(columns)):
        rounds += [["source", "content"], ["content"]]
    found = []
    for on in rounds:
        # Rows that are alike are paired in the order that they stand in.
        ends = [rows.select("key", *on, nth=pl.int_range(pl.len()).over(on)) for rows in (lost, gained)]
        found.append(ends[0].join(ends[1], on=[*on, "nth"]).select("key", successor="key_right"))
        lost = lost.filter(~pl.col("key").is_in(found[-1]["key"].implode()))
        gained = gained.filter(~pl.col("key").is_in(found[-1]["successor"].implode()))
    return pl.concat(found)


def give_sources(run: Run, qualified: bool) -> Ints:
    """Make room in a stored run for another source, and make its keys SOURCE:ID if so asked. Returns its new order."""
    references, settings = run.references, run.settings
    fields, sources = references.fields, _sources(references, run.inputs)
    if settings.source is None:
        column = unused("source_file" if find(fields.columns, "source") else "source", fields.columns)
        fields, run.settings = fields.with_columns(sources.alias(column)), replace(settings, source=column)
    references = replace(references, fields=fields, sources=sources)
    if qualified:
        ids = references.keys if references.siblings is None else references.siblings
        if not (are_row_hashes(ids) or find(fields.columns, settings.id or "id")):
            fields = pl.DataFrame([ids.alias("id"), *fields])
        siblings = None if references.siblings is None else qualify(sources, references.siblings)
        keys = qualify(sources, references.keys).alias("id")
        references = replace(references, keys=keys, fields=fields, siblings=siblings, qualified=True)
    order = references.keys.arg_sort().to_numpy().astype(np.int32)
    run.references, run.labels, run.added = references.take(order), run.labels.take(order), run.records.added[order]
    outputs, notes = run.proposals.outputs.reordered(order), run.proposals.notes[order]
    run.proposals = replace(run.proposals, outputs=outputs, notes=notes)
    return order


def _sources(references: References, inputs: list[str]) -> pl.Series:
    if references.sources is not None:
        return references.sources
    return pl.repeat(only_source(inputs), len(references), dtype=pl.String, eager=True)


def _rows(references: References, inputs: list[str], columns: list[str]) -> pl.DataFrame:
    cells = pl.DataFrame([trimmed(references.fields[column]) for column in columns])
    rows = {
        "key": references.keys,
        "source": _sources(references, inputs).fill_null(""),
        "id": bare_ids(references),
        "content": cells.hash_rows() if columns else np.zeros(len(references), np.uint64),
    }
    return pl.DataFrame(rows)[np.argsort(references.rows, kind="stable")]


def _filled(references: References) -> list[str]:
    """The columns that hold something, but for that of the sources."""
    sources = references.sources
    return [
        column.name
        for column in references.fields
        if column.count() and not (sources is not None and trimmed(column).equals(sources))
    ]


def _shared_columns(old: References, new: References) -> dict[str, str]:
    """Each old column that is still there, with its name now. A renamed one is known by its values."""
    ours, theirs = _filled(old), _filled(new)
    shared = {column: found for column in ours if (found := find(theirs, column))}
    fresh = {name: trimmed(new.fields[name]).drop_nulls().unique() for name in theirs if name not in shared.values()}
    for column in ours:
        if column not in shared and fresh:
            values = trimmed(old.fields[column]).drop_nulls().unique()
            common = {name: values.is_in(other.implode()).sum() for name, other in fresh.items()}
            best = max(fresh, key=lambda name: (common[name], -len(fresh[name])))
            if common[best] >= SAME * len(values):
                shared[column] = best
                del fresh[best]
    return shared


def _renamed_sources(lost: pl.DataFrame, gained: pl.DataFrame) -> dict[str, str]:
    """A source has another name if most of its references are there under that one, with the same ids and values."""
    gone = lost.filter(~pl.col("source").is_in(gained["source"].implode())).with_columns(size=pl.len().over("source"))
    twins = gone.join(gained.unique(["id", "content"], keep="first"), on=["id", "content"])
    votes = twins.group_by("source", "source_right", "size").len().filter(pl.col("len") >= SAME * pl.col("size"))
    return dict(votes.sort("len", "source_right").select("source", "source_right").rows())


def _tell_rows_apart(old: References, new: References, shared: list[str]) -> bool:
    """Whether equal values in the shared columns make two rows the same. A page's body is in no column."""
    columns = _filled(old)
    if not shared or (old.documents is not None and columns == _filled(new)):
        return False
    distinct = pl.DataFrame([old.fields[name] for name in shared]).n_unique()
    return len(shared) >= SAME * len(columns) and distinct >= SAME * old.fields.n_unique()
