"""The default method beside its base systems, itself without parts, and other tools, from training/dumps.py's files."""

import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from graphres.core import shipped
from graphres.core.arrays import Ints
from graphres.ensemble import methods
from graphres.ensemble.edges import CONTEXT

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "training"))

import calibration
from dumps import Dump, read_all
from meta_classifier import Case, Keep, by_job, left_out
from tables.cases import MADE_UP

#: What the meta-classifier is fitted again without.
WITHOUT: dict[str, Keep] = {
    "context": lambda name: name[0] != CONTEXT and name[1] in ("decision", "score", "unscored"),
    "VCSs and fanouts": lambda name: not any(word in name[1] for word in ("VCS", "fanout", "number of clusters")),
}


def measure(folders: list[Path], weights: Path) -> dict[str, Any]:
    """For each set, its scores by their names; and the lines of the confidence's calibration."""
    sets: dict[str, dict[str, Any]] = defaultdict(dict)
    unlabelled, found, judged = read_all(folders, "no-labels", "bare"), {}, []
    for dump in (dump for dump in unlabelled if dump.mode == "no-labels" and dump.family != MADE_UP):
        found[dump.name] = _resolved(dump, weights, judged)
        sets[dump.name] = {"job": dump.job, "systems": _systems(dump), "auto": dump.score(found[dump.name])}
        sets[dump.name]["without"] = {}
    for cases in by_job(unlabelled).values():
        systems = cases[0].dump.graph.systems[1:]
        for part, keep in (WITHOUT | {system: _but(system) for system in systems}).items():
            for name, score in _left_out_scores(cases, keep).items():
                sets[name]["without"][part] = score
    for dump in (dump for dump in unlabelled if dump.mode == "bare"):
        sets[dump.name]["bare"] = dump.score(_resolved(dump, weights, []))
    for dump in read_all(folders, "few", "labels"):
        sets[dump.name][dump.mode] = [dump.score(found[dump.name]), dump.score(_resolved(dump, weights, []))]
    for dump in read_all(folders, "combine"):
        if dump.metric != "bcubed":
            sets[dump.name] |= {"tools": _systems(dump), "combined": dump.score(_resolved(dump, weights, []))}
    return {"sets": sets, "confidence": calibration.bands(judged)}


def _systems(dump: Dump) -> dict[str, float]:
    return {name: dump.score(found) for name, found in zip(dump.graph.systems, dump.graph.clusters.T, strict=True)}


def _resolved(dump: Dump, weights: Path, judged: list[tuple[str, Any, Any]]) -> Ints:
    """The entities of a run with the weights that never saw the set. Its confidences are added to `judged`."""
    os.environ[shipped.VARIABLE] = str(weights / dump.family)
    model = methods.train(dump.graph, dump.labels, rules=dump.rules, sources=dump.sources)
    outcome = methods.decide(dump.graph, model, dump.constraints)
    rows, right = calibration.verdicts(dump, outcome.entities)
    judged.append((dump.job, outcome.confidence[rows], right))
    return outcome.entities


def _but(system: str) -> Keep:
    return lambda name: name[0] != system


def _left_out_scores(cases: list[Case], keep: Keep) -> dict[str, float]:
    jobs, scores = left_out(cases, keep), {}
    for case in cases:
        if (dump := case.dump).job == cases[0].dump.job and dump.mode == "no-labels" and dump.family != MADE_UP:
            job = jobs[dump.family]
            scores[dump.name] = dump.score(case.decide(job, (job["caution"],))[0][1])
    return scores
