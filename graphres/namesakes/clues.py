"""What each retrieval model says about one pair."""

import numpy as np

from graphres.core.protocol import Clue
from graphres.namesakes.choice import NUMBERED
from graphres.namesakes.learned import PAIRS
from graphres.namesakes.levels import Level, matrix
from graphres.namesakes.retrieval.batch import Batch, Reading
from graphres.namesakes.retrieval.cosines import overlap
from graphres.namesakes.solving import BatchTask

#: The kinds of column that are shown beside a view of papers.
_COLUMNS = {
    "coauthors": "authors",
    "words": "title",
    "venue": "venue",
    "affiliation": "affiliation",
    "given-names": "name",
    "summary": "summary",
    "details": "other",
    "years": "year",
}


def clues(task: BatchTask, left: int, right: int) -> list[Clue]:
    """A view's weight is what the pair classifier's log odds lose if the two share nothing in that view.

    The pair's neighbourhood stays as it is, so the weights do not add up to the whole.
    """
    reading = task.reader.read(task.batch)
    described = task.reader.describe(task.batch, reading)
    level, views = Level(described), described.vectors.views
    rows = len(views) + 1
    ends = np.full(rows, min(left, right)), np.full(rows, max(left, right))
    shared = overlap(described.vectors, *ends)
    cosines = shared.cosine[0].copy()
    for part in shared:
        part *= 1 - np.eye(rows, len(views), dtype=np.float32)
    folds = np.full(rows, task.scorer.folds[[left, right]].max())
    odds = task.scorer.log_odds(PAIRS, matrix(level.features(*ends, shared)), folds)
    numbers = {view: f" ({number})" for number, view in NUMBERED.items()}
    found = [
        Clue(
            view + numbers.get(view, ""),
            _shown(task.batch, reading, view, int(left)),
            _shown(task.batch, reading, view, int(right)),
            verdict="missing" if np.isnan(cosine) else f"cosine {cosine:.2f}" if cosine else "nothing shared",
            weight=float(odds[-1] - odds[place]) if cosine > 0 else None,
        )
        for place, (view, cosine) in enumerate(zip(views, cosines, strict=True))
    ]
    return [clue for clue in found if clue.left or clue.right or clue.verdict != "missing"]


def _shown(batch: Batch, reading: Reading, view: str, row: int) -> str:
    if batch.documents is None:
        return batch.text(_COLUMNS[view])[row] if view in _COLUMNS else ""
    if note := {"heading": "title", "region": "excerpt", "site": "url"}.get(view):
        return reading.notes[note][row] or ""
    sort = {"phrases": 0, "entities": 1}.get(view)
    return "" if sort is None else ", ".join(dict.fromkeys(reading.traits[sort][row]))
