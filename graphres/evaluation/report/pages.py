"""Fill the templates. They escape every value, and the page forbids scripts and requests besides."""

from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np
import polars as pl

from graphres.core.arrays import Ints, numbered
from graphres.core.model import Model
from graphres.ensemble import methods
from graphres.evaluation.candidates import Judged
from graphres.evaluation.comparison import KINDS, METHOD, SIGNIFICANCE, Comparison
from graphres.evaluation.metrics import MEASURES, Scores, figures, tally
from graphres.evaluation.report import charts, overview
from graphres.evaluation.report.exhibits import Exhibit
from graphres.evaluation.scoring import Evaluation
from graphres.evaluation.truth import Truth
from graphres.store.dataset import State
from graphres.store.reading import Stored

#: Rows in the table of blocks, names in all the plots by name, and names in one of them, which fits a printed page.
BLOCKS, NAMES, NAMES_IN_A_PLOT = 12, 200, 50


@dataclass(frozen=True)
class Subject:
    """A stored dataset, as far as its report needs it."""

    name: str
    state: State
    model: Model
    runs: list[dict[str, Any]]
    #: All of it, but for the fields.
    whole: Stored
    exhibits: dict[str, list[Exhibit]]
    #: Of the references that the exhibits show.
    texts: overview.Texts


def dataset_page(subject: Subject, truth: Truth | None, evaluation: Evaluation | None) -> str:
    whole, ensemble = subject.whole, subject.model.ensemble
    members, outputs, probability = whole.members, whole.records.outputs, whole.probability
    times, sizes = overview.stage_times(subject.runs), overview.sizes(members)
    entities = numbered(members["entity"])
    truthful = None if truth is None or evaluation is None else _against(subject, truth, evaluation)
    return _render(
        "dataset.html",
        subject=subject,
        keys=whole.records.references.keys,
        with_duplicates=sizes["entities"][1:].sum(),
        alone=sizes["entities"][:1].sum(),
        doubted=(members["confidence"] < 0.9).sum(),
        candidates=len(probability),
        method=methods.describe(ensemble),
        trust=methods.trust(ensemble),
        systems=[
            (name, pl.Series(clusters).n_unique(), truthful and _scores(clusters, truthful["fair"]))
            for name, clusters in zip(outputs.systems, outputs.clusters.T, strict=True)
        ],
        agreement=overview.agreement([*outputs.clusters.T, entities]).tolist(),
        sizes=charts.sizes(sizes),
        confidences=charts.histogram(overview.histogram(members["confidence"].to_numpy()), "Confidence", "References"),
        probabilities=charts.histogram(overview.histogram(probability), small=True),
        scores={name: charts.histogram(bins, small=True) for name, bins in overview.score_histograms(outputs).items()},
        stages=charts.stages(times) if len(times) else None,
        truth=truthful,
    )


def _scores(found: Ints, truth: Truth) -> Scores:
    return Scores.of(figures(tally(found, truth).sum(axis=0)))


def _against(subject: Subject, truth: Truth, evaluation: Evaluation) -> dict[str, Any]:
    whole, threshold = subject.whole, subject.state.settings.threshold
    outputs, labels = whole.records.outputs, whole.records.labels
    found = numbered(whole.members["entity"])
    unlabelled = labels.entities < 0
    unlabelled[np.r_[labels.left, labels.right]] = False
    unseen = truth.among(unlabelled)
    told = len(truth.covered) - len(unseen.covered)
    fair = unseen if len(unseen.covered) else truth
    judged = Judged.of(outputs.left, outputs.right, whole.probability, fair)
    return {
        "evaluation": evaluation,
        "blocks": sorted(evaluation.blocks.items(), key=lambda block: block[1].bcubed.f)[:BLOCKS],
        "told": told,
        "fair": fair,
        "unseen": _scores(found, unseen) if told and len(unseen.covered) else None,
        "pairs": _pair_plots(judged, fair, threshold) if len(judged.same) else None,
    }


def _pair_plots(judged: Judged, truth: Truth, threshold: float) -> dict[str, Any]:
    classes = (overview.histogram(judged.probability[judged.same == same]) for same in (True, False))
    return {
        "matches": judged.same.sum(),
        "others": (~judged.same).sum(),
        "ties": judged.ties(truth, threshold),
        "curve": charts.precision_recall(judged.curve(), threshold),
        "calibration": charts.calibration(judged.calibration()),
        "distributions": charts.distributions(*classes),
    }


def comparison_page(comparison: Comparison, title: str) -> str:
    tried = sorted((entry for entry in comparison.tried if entry.kind == METHOD), key=comparison.f)
    automatic = [entry for entry in tried if entry.method == "auto"]
    best = [entry for entry in tried if entry.method != "auto"][-1:]
    shown = [comparison["BestBase"], comparison["BestIndiv"], *best, *automatic]
    order = np.argsort(comparison.by_unit(comparison.best_system), kind="stable")[:NAMES]
    names = [overview.clipped(comparison.units[unit], 60) for unit in order]
    values = {entry.name: comparison.by_unit(entry)[order] for entry in shown}
    low = float(np.floor(min(found.min() for found in values.values()) * 19.99) / 20)
    plots = [
        charts.by_name(
            names[some],
            {name: found[some].tolist() for name, found in values.items()},
            f"{MEASURES[comparison.measure]} F",
            low,
        )
        for some in (slice(start, start + NAMES_IN_A_PLOT) for start in range(0, len(order), NAMES_IN_A_PLOT))
    ]
    return _render(
        "comparison.html",
        title=title,
        comparison=comparison,
        winner=tried[-1] if tried else None,
        automatic=automatic,
        plots=plots,
        plotted=len(order),
        kinds=KINDS,
        significance=SIGNIFICANCE,
    )


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "figure": _figure, "clipped": overview.clipped}
    environment.globals |= {"measures": MEASURES, "side_by_side": overview.side_by_side, "columns": overview.COLUMNS}
    return environment.get_template(template).render(values)


def _figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
