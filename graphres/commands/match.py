"""`match`: the entities that new records may belong to. It takes no lock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.commands import cache
from graphres.commands.common import written
from graphres.core import progress
from graphres.core.arrays import Bools, no_rows
from graphres.core.protocol import Screening, System, Task
from graphres.core.references import References
from graphres.core.settings import NO_ID, Settings
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import methods
from graphres.inputs import writers
from graphres.inputs.headers import find
from graphres.inputs.parts import InputPart, read_parts
from graphres.inputs.records import text_column
from graphres.inputs.references import references_of
from graphres.inputs.tables import Source
from graphres.inputs.values import trimmed
from graphres.stages import arrivals
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.loading import Systems, as_list, read_systems, split_systems
from graphres.stages.proposing import aligned, propose, task_for
from graphres.stages.rules import block_numbers, hard_rules, total
from graphres.store import dataset as datasets
from graphres.store.memory import evidence_of
from graphres.store.neighbours import Entity

#: At most so many entities are listed for a record. One whose name disagrees needs this probability or similarity.
RANKED, UNLIKELY, UNLIKE = 5, 0.01, 0.6
#: Matching up to so many records is brief: it costs little to do it again.
BRIEF = 20
COLUMNS: dict[str, Any] = {
    "id": pl.String,
    "rank": pl.Int64,
    "entity": pl.String,
    "probability": pl.Float64,
    "reference": pl.String,
    "name": pl.String,
    "similarity": pl.Float64,
    "agreed": pl.List(pl.String),
}

Record = Mapping[str, Any]
#: A query and a stored reference, as positions.
Pair = tuple[int, int]


@dataclass
class Answer:
    """What is known of a query and a stored reference."""

    probability: float = 0.0
    by_rule: bool = False
    similarity: float | None = None
    agreed: list[str] | None = None
    identical: bool = False
    named: bool = False

    def merit(self, threshold: float) -> tuple[bool, bool, bool, float]:
        """A bare name is never a probable match in a long list, so similarity counts as much as probability."""
        return self.by_rule, self.identical, self.probability >= threshold, self.probability + (self.similarity or 0)

    @property
    def is_listed(self) -> bool:
        return self.named or self.probability >= UNLIKELY or (self.similarity or 0) >= UNLIKE


Answers = dict[Pair, Answer]


def match(
    references: Source | Record | Sequence[Source] | Sequence[Record],
    *,
    systems: Systems = (),
    table: str | Sequence[str] | None = None,
    sql: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    output: writers.Output | None = None,
    output_table: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Rank the entities that each record may belong to. Nothing is stored.

    `references` are files or frames, or a dict or a list of dicts. They may hold only some of the dataset's columns,
    or others that mean the same.
    """
    output = writers.destination(output, output_table)
    sources, (files, own) = as_list(references), split_systems(systems)
    if dicts := bool(sources) and all(isinstance(source, Mapping) for source in sources):
        names = dict.fromkeys(name for record in sources for name in record)
        columns = {str(name): text_column([record.get(name) for record in sources], "A record") for name in names}
        sources = [pl.DataFrame(columns)]
    # Standard input can be read only once, and the work is done again if a commit overlaps it.
    parts: list[InputPart] = []

    def work(editor: Editor) -> pl.DataFrame:
        state = editor.state
        writers.check_outputs(output, inputs=[*sources, *files.values(), *state.inputs, *state.later_inputs])
        settings = state.settings.for_other_files(table, sql=sql, encoding=encoding, header=header)
        parts[:] = parts or read_parts(sources, settings, joining=True)
        new = _queries(parts, settings, state.layout.qualified, dicts)
        return ranked_entities(editor, new, read_systems(files, settings.id, settings.encoding))

    with progress.journal(quiet):
        brief = not (files or own) and all(isinstance(one, pl.DataFrame) and len(one) <= BRIEF for one in sources)
        return written(read_scored(dataset, uri, work, own, brief), output)


def read_scored(
    dataset: str | None,
    uri: str | None,
    work: Callable[[Editor], pl.DataFrame],
    own: Sequence[System] = (),
    brief: bool = False,
) -> pl.DataFrame:
    """As `cache.read`. A dataset that another release scored is first proposed again, which does take the lock."""
    read = cache.read_briefly if brief else partial(cache.read, own=own)
    found = read(dataset, uri, lambda editor: None if editor.is_outdated else work(editor))
    if found is not None:
        return found
    with datasets.existing(dataset, uri) as stored:
        return work(Editor.for_scoring(stored, own))


def _queries(parts: list[InputPart], settings: Settings, qualified: bool, dicts: bool) -> References:
    """A query needs no id. Dicts are numbered from 1 unless each has its own, and rows are known by their contents."""
    columns = [find(part.table.columns, settings.id or "id") for part in parts]
    if dicts and not (columns[0] and _are_ids(parts[0].table[columns[0]])):
        table = parts[0].table
        ids = pl.Series(find(table.columns, "id") or "id", [str(row + 1) for row in range(len(table))], pl.String)
        parts, qualified = [replace(parts[0], table=table.with_columns(ids))], False
        settings = replace(settings, id=ids.name)
    elif not any(columns):
        settings = replace(settings, id=None if settings.id != NO_ID else NO_ID)
    return references_of(parts, settings, qualified=qualified)[0]


def _are_ids(column: pl.Series) -> bool:
    return column.dtype == pl.String and trimmed(column).drop_nulls().n_unique() == len(column)


def ranked_entities(editor: Editor, new: References, files: Tables) -> pl.DataFrame:
    """For each new reference, in the input's order, its likely entities. One without any has a row of nulls."""
    new, _ = arrivals.conformed(arrivals.in_dataset_columns(editor, new), editor.state.layout)
    # A record may have the id of a stored reference, and is then compared with that one too.
    queries = new if files else replace(new, keys=new.keys + "\0")
    references, entities, answers = _answers(editor, queries, files)
    threshold, keys = editor.state.settings.threshold, references.keys.to_list()
    listed = [pair for pair in sorted(answers) if answers[pair].is_listed]
    listed.sort(key=lambda pair: answers[pair].merit(threshold), reverse=True)
    found: dict[str, dict[Entity, list[Pair]]] = {}
    for pair in listed:
        found.setdefault(keys[pair[0]], {}).setdefault(entities[keys[pair[1]]], []).append(pair)
    rows: list[tuple[Any, ...]] = []
    for _, given, key in sorted(zip(new.rows.tolist(), new.keys, queries.keys, strict=True)):
        for rank, ((entity, name), pairs) in enumerate(list(found.get(key, {}).items())[:RANKED], 1):
            probability = max(answers[pair].probability for pair in pairs)
            likest = max((answers[pair] for pair in pairs), key=lambda answer: answer.similarity or 0)
            rows.append((given, rank, entity, probability, keys[pairs[0][1]], name, likest.similarity, likest.agreed))
        rows += [(given, *[None] * (len(COLUMNS) - 1))] * (key not in found)
    return pl.DataFrame(rows, COLUMNS, orient="row")


def _answers(editor: Editor, new: References, files: Tables) -> tuple[References, dict[str, Entity], Answers]:
    """The queries among their stored neighbours, the entity of each of those, and the answers."""
    answers: Answers = {}
    arrivals.check_systems_of(editor, files)
    # Other tools' clusters and whole blocks need the stored outputs. Any other system scores its pairs afresh.
    if files or editor.search.whole_blocks:
        region = arrivals.region_of(editor, new, files, no_rows())
        references, members = region.records.references, region.stored.members.select("entity", "name").rows()
        entities = dict(zip(region.stored.records.references.keys, members, strict=True))
        task = replace(task_for(references, editor.state.settings), arrivals=region.new)
        _add_similarity(editor, task, answers)
        outputs = region.records.outputs
    else:
        references, are_new, entities = arrivals.among_neighbours(editor, new)
        task = replace(task_for(references, editor.state.settings), arrivals=are_new)
        _add_similarity(editor, task, answers)
        asked = _asking(task, [pair for pair, answer in answers.items() if answer.is_listed])
        proposed = propose(asked, editor.search.systems, None, editor.model.learned, editor.statistics)
        outputs = aligned(proposed.outputs, editor.model)
    assert task.arrivals is not None
    _add_probability(editor, references, outputs, task.arrivals, answers)
    if lacking := [pair for pair, answer in answers.items() if answer.is_listed and answer.similarity is None]:
        _add_similarity(editor, replace(_asking(task, lacking), arrivals=None), answers)
    return references, entities, answers


def _asking(task: Task, pairs: list[Pair]) -> Task:
    left, right = np.array(pairs, np.int32).reshape(-1, 2).T
    return replace(task, left=left, right=right, noted=False)


def _add_similarity(editor: Editor, task: Task, answers: Answers) -> None:
    for system in editor.search.systems:
        if isinstance(system, Screening):
            own = replace(task, learned=editor.model.learned[system.name], statistics=editor.statistics[system.name])
            if (found := system.closest(own)) is None:
                continue
            pairs = zip(found.left.tolist(), found.right.tolist(), strict=True)
            scores, identical = found.scores.round(4).tolist(), found.identical.tolist()
            for at, pair in enumerate(pairs):
                answer = answers.setdefault(pair, Answer())
                answer.similarity, answer.agreed, answer.identical = scores[at], found.agreed[at], identical[at]
                answer.named = bool(found.named[at])
            return


def _add_probability(
    editor: Editor, references: References, outputs: SystemOutputs, new: Bools, answers: Answers
) -> None:
    settings, evidence = editor.state.settings, evidence_of(outputs, block_numbers(references))
    rules = total(hard_rules(references, settings))
    probability = methods.decide(evidence, editor.model.ensemble, total([]), settings.threshold).probability
    for a, b, value in zip(evidence.left.tolist(), evidence.right.tolist(), probability.tolist(), strict=True):
        if new[a] != new[b]:
            answers.setdefault((a, b) if new[a] else (b, a), Answer()).probability = round(value, 4)
    # A query's link may lead through another query.
    linked = components(len(new), rules.left, rules.right)
    stored = np.flatnonzero(~new)
    first = dict(zip(linked[stored[::-1]].tolist(), stored[::-1].tolist(), strict=True))
    for query in np.flatnonzero(new).tolist():
        if linked[query] in first:
            answer = answers.setdefault((query, first[linked[query]]), Answer())
            answer.probability, answer.by_rule = 1.0, True
