"""What the report reads of a stored dataset."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphres.core.references import References
from graphres.evaluation.report import overview, pages
from graphres.evaluation.truth import Truth
from graphres.store import reading
from graphres.store.dataset import Dataset


def page_about(stored: Dataset, truth_on: Callable[[References], Truth] | None) -> str:
    state = stored.state
    whole = reading.load(replace(stored, state=replace(state, layout=replace(state.layout, fields={}, notes={}))))
    largest, doubtful = overview.exhibits(whole.members, whole.records.outputs, whole.probability)
    shown = np.unique(np.array([at for exhibit in largest + doubtful for at in exhibit.shown], int))
    texts = overview.texts(reading.load(stored, whole.nodes[shown]).records, shown)
    name, model = str(stored.graph.dataset), stored.model()[0]
    subject = pages.Subject(name, state, model, stored.runs(), whole, largest, doubtful, texts)
    return pages.dataset_page(subject, truth_on(whole.records.references) if truth_on else None)
