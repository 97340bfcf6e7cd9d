"""What the report reads of a stored dataset: all but the fields, and the fields of the records that it shows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphres.core.arrays import numbered
from graphres.core.references import References
from graphres.evaluation.report import overview, pages
from graphres.evaluation.report.exhibits import Exhibits
from graphres.evaluation.scoring import Clustering, score
from graphres.evaluation.truth import Truth
from graphres.store import reading
from graphres.store.dataset import Dataset


def page_about(stored: Dataset, truth_on: Callable[[References], Truth] | None) -> str:
    state = stored.state
    whole = reading.load(replace(stored, state=replace(state, layout=replace(state.layout, fields={}, notes={}))))
    references, entities = whole.records.references, whole.members["entity"]
    decisions = reading.as_labels(reading.decisions(stored.graph), references.keys)
    of = Exhibits(whole, whole.records.labels.with_pairs(decisions))
    exhibits = {
        "examples": of.examples(),
        "doubtful_merges": of.doubtful_merges(),
        "likely_misses": of.likely_misses(),
        "largest": of.largest(),
    }
    truth, evaluation = truth_on(references) if truth_on else None, None
    if truth is not None:
        evaluation = score(Clustering(references.keys, numbered(entities), entities, references.blocks), truth)
        exhibits["false_merges"] = [of.mistake(one, "Entity", "true entity") for one in evaluation.merges]
        exhibits["splits"] = [of.mistake(one, "True entity", "entity") for one in evaluation.splits]
    positions = [column.position for some in exhibits.values() for one in some for column in one.columns]
    shown = np.unique(np.array(positions, int))
    texts = overview.texts(reading.load(stored, whole.nodes[shown]).records, shown, state)
    subject = pages.Subject(str(stored.graph.dataset), state, stored.model()[0], stored.runs(), whole, exhibits, texts)
    return pages.dataset_page(subject, truth, evaluation)
