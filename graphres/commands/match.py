"""`match`: the entities that new records may belong to."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from graphres.commands.common import check_outputs, written
from graphres.core import progress
from graphres.core.arrays import no_rows
from graphres.core.references import References
from graphres.ensemble import methods
from graphres.inputs.references import read_references
from graphres.inputs.tables import Source
from graphres.stages import arrivals
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.loading import Place, Systems, as_list, read_systems, split_systems
from graphres.stages.rules import block_numbers, hard_rules, total
from graphres.store import dataset as datasets
from graphres.store.memory import evidence_of

#: At most so many entities are listed for a record, and none below this probability.
RANKED, UNLIKELY = 5, 0.01


def match(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Rank the entities that each record may belong to. Nothing is stored."""
    sources, (files, own) = as_list(references), split_systems(systems)
    with progress.journal(quiet), datasets.existing(dataset, uri) as stored:
        state = stored.state
        check_outputs(output, inputs=[*sources, *files.values(), *state.inputs])
        new = read_references(sources, state.settings, qualified=state.layout.qualified)
        editor = Editor.for_scoring(stored, own)
        return written(ranked_entities(editor, new, read_systems(files, state.settings.id)), output)


def ranked_entities(editor: Editor, new: References, files: Tables) -> pl.DataFrame:
    """For each new reference, in the input's order, its likely entities. One without any has a row of nulls."""
    new, _ = arrivals.conformed(new, editor.state.layout)
    asked = pl.DataFrame({"id": new.keys, "row": new.rows})
    # A record may have the id of a stored reference, and is then compared with that one too.
    keys = new.keys if files else new.keys + "\0"
    region = arrivals.region_of(editor, replace(new, keys=keys), files, no_rows())
    records, settings = region.records, editor.state.settings
    evidence = evidence_of(records.outputs, block_numbers(records.references))
    rules = total(hard_rules(records.references, settings))
    probability = methods.decide(evidence, editor.model.ensemble, total([]), settings.threshold).probability
    ends = np.r_[evidence.left, rules.left], np.r_[evidence.right, rules.right]
    probability = np.tile(np.r_[probability, np.ones(len(rules.left))], 2)
    ours, theirs = np.concatenate(ends), np.concatenate(ends[::-1])
    across = region.new[ours] & ~region.new[theirs] & (probability >= UNLIKELY)
    found = region.stored.members[region.places[theirs[across]]].select(
        "entity",
        "name",
        key=records.references.keys[ours[across]],
        probability=probability[across].round(4),
        reference=records.references.keys[theirs[across]],
    )
    best = found.sort("probability", "reference", descending=[True, False]).unique(
        ["key", "entity"], keep="first", maintain_order=True
    )
    ranked = best.with_columns(rank=pl.int_range(1, pl.len() + 1).over("key")).filter(pl.col("rank") <= RANKED)
    table = asked.with_columns(key=keys).join(ranked, on="key", how="left").sort("row", "rank")
    return table.select("id", "rank", "entity", "probability", "reference", "name")
