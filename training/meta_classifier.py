"""Fit the shipped meta-classifiers and the weights of `confidence` on the dumps that dumps.py writes.

    python training/meta_classifier.py DUMPS [DUMPS ...] [--weights DIR]

--weights also writes, into DIR/FAMILY, the weights that never saw that family of sets. Their scores are printed.
A job that has no dumps keeps its weights, and so does the confidence of combining.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import calibration
import numpy as np
from dumps import Dump, read_all
from tables.cases import MADE_UP

from graphres.core.arrays import Floats, Ints, Plain
from graphres.core.odds import logit
from graphres.ensemble import primary
from graphres.ensemble.edges import SIDES, Edges, Profile, primary_of
from graphres.ensemble.graph import ScoredGraph
from graphres.ensemble.meta_classifier import MARGIN, SHIPPED, MetaClassifier, by_owner
from graphres.learning.classifiers import fit_correction

#: The candidates of a side that a dump gives at most.
MOST = 2500
#: A small table weighs less than one with this many matches.
FEWEST_MATCHES = 20
#: A family's candidates inside clusters weigh this much in all, however many they are.
FAMILY_WEIGHT = 300
#: The made-up tables weigh as much as this many families.
MADE_UP_FAMILIES = 3
#: The precision of the prior that holds a weight at zero. The primary system's own weights are all but free.
RIDGE, FREE = 5.0, 0.1
#: The cautions to choose from, on families that the weights did not see.
CAUTIONS = (0.0, 0.5, 1.0)
#: Whether large clusters belong together differs most from table to table, and one wrong merge of two can cost more
#: than all the other corrections gain. So a table's large clusters need far more, unless labels show otherwise.
SIZE_CAUTION = {"tables": (0.75, 0.5), "pages": (0.25, 0.0), "papers": (0.25, 0.0)}

Name = tuple[str, str]
Keep = Callable[[Name], bool]


@dataclass(frozen=True)
class Rows:
    names: list[Name]
    x: Floats
    same: Floats
    weight: Floats
    offset: Floats


class Case:
    """A dump, with what every fit shares."""

    def __init__(self, dump: Dump) -> None:
        self.dump, self.primary = dump, primary_of(dump.graph) or ""
        self.edges = Edges(dump.graph, self.primary, Profile.of(dump.graph, self.primary))

    @cached_property
    def rows(self) -> dict[str, Rows]:
        dump, edges, found = self.dump, self.edges, {}
        same = dump.truth[edges.left] == dump.truth[edges.right]
        known = (dump.sources[edges.left] != dump.sources[edges.right]) | (dump.metric != "across")
        stakes = edges.stakes
        if dump.metric == "bcubed":  # names count about equally
            stakes = stakes / np.sqrt(np.bincount(dump.graph.blocks)[dump.graph.blocks[edges.left]])
        stakes = stakes / max(stakes[edges.inside | same].sum(), FEWEST_MATCHES)
        for side in SIDES:
            at = edges.on(side)
            at = at[known[at] & ~edges.vetoed[at]]
            share = (stakes[at] * MOST / stakes[at].sum()).clip(max=1) if len(at) > MOST else np.ones(len(at))
            drawn = np.random.default_rng(0).random(len(at)) < share
            at, offset = at[drawn], logit(edges.score[at[drawn]].astype(np.float64), MARGIN)
            found[side] = Rows(*edges.matrix(side, at), same[at], stakes[at] / share[drawn], offset)
        return found

    def decide(self, job: Plain, cautions: tuple[float, ...]) -> list[tuple[ScoredGraph, Ints]]:
        odds = MetaClassifier(self.primary, job["weights"]).log_odds(self.edges)
        models = (
            MetaClassifier(self.primary, job["weights"], caution, SIZE_CAUTION[self.dump.job]) for caution in cautions
        )
        return [primary.decide(model, self.edges, odds, self.dump.rules, 0.5) for model in models]


def fit_job(cases: list[Case], keep: Keep = lambda name: True) -> Plain:
    """One job's weights, but for its caution. A feature that a dump lacks is 0 there."""
    families, weights = [case.dump.family for case in cases], {}
    for side in SIDES:
        rows = [case.rows[side] for case in cases]
        names = [name for name in dict.fromkeys(name for part in rows for name in part.names) if keep(name)]
        x = np.vstack([_columns(part, names) for part in rows])
        shares = [
            FAMILY_WEIGHT * MADE_UP_FAMILIES ** (family == MADE_UP) / families.count(family) for family in families
        ]
        weight = np.concatenate([part.weight * share for part, share in zip(rows, shares, strict=True)])
        same, offset = (np.concatenate([getattr(part, field) for part in rows]) for field in ("same", "offset"))
        ridge = np.array([FREE if owner == cases[0].primary else RIDGE for owner, _ in names])
        weights[side] = by_owner(names, fit_correction(x, same, weight, offset, ridge)["weights"])
    return {"primary": cases[0].primary, "weights": weights}


def _columns(rows: Rows, names: list[Name]) -> Floats:
    padded = np.column_stack([rows.x, np.zeros(len(rows.x), np.float32)])
    return padded[:, [rows.names.index(name) if name in rows.names else -1 for name in names]]


def left_out(cases: list[Case], keep: Keep = lambda name: True) -> dict[str | None, Plain]:
    """For each family the job without it, and for None the job on all. The other families choose each one's caution.

    The job is that of the first case. Its weights also learn from other jobs with the same primary system.
    """
    jobs: dict[str | None, Plain] = {}
    own = [case for case in cases if case.dump.job == cases[0].dump.job]
    families = sorted({case.dump.family for case in cases} - {MADE_UP})
    for family in families:
        jobs[family] = fit_job([case for case in cases if case.dump.family != family], keep)
    scores = {
        family: np.mean([_scores(case, jobs[family]) for case in cases if case.dump.family == family], axis=0)
        for family in families
    }
    jobs[None] = fit_job(cases, keep)
    for family, job in jobs.items():
        others = sum((score for name, score in scores.items() if name != family), np.array(CAUTIONS) * 1e-9)
        job |= {"others": _others(own), "caution": CAUTIONS[int(np.argmax(others))]}
        job["size caution"] = SIZE_CAUTION[own[0].dump.job]
    return jobs


def _others(cases: list[Case]) -> list[str]:
    names = {name for case in cases for name in (*case.dump.graph.systems, *case.dump.graph.scorers)}
    return sorted(names - {cases[0].primary})


def _scores(case: Case, job: Plain) -> list[float]:
    return [case.dump.score(entities) for _, entities in case.decide(job, CAUTIONS)]


def by_job(dumps: list[Dump]) -> dict[str, list[Case]]:
    """For each job its cases, and after them those of other jobs with the same primary system."""
    cases = [Case(dump) for dump in dumps if primary_of(dump.graph)]
    firsts = {case.dump.job: case for case in cases}
    return {
        job: sorted((case for case in cases if case.primary == first.primary), key=lambda case: case.dump.job != job)
        for job, first in sorted(firsts.items())
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dumps", nargs="+", type=Path)
    parser.add_argument("--weights", type=Path)
    args = parser.parse_args()
    cases = by_job(read_all(args.dumps, "no-labels", "bare"))
    jobs, judged = {job: left_out(own) for job, own in cases.items()}, []
    for job, own in cases.items():
        scores = []
        for case in (case for case in own if case.dump.job == job and case.dump.family != MADE_UP):
            dump, weights = case.dump, jobs[job][case.dump.family]
            ((graph, entities),) = case.decide(weights, (weights["caution"],))
            judged.append(calibration.judged(dump, graph, entities, case.primary))
            scores.append((dump.score(case.edges.clusters), dump.score(entities)))
            print(f"{dump.name:24} {dump.mode:10} {case.primary} {scores[-1][0]:.3f}, auto {scores[-1][1]:.3f}")
        print(f"{job}: means {np.mean(scores, axis=0).round(4)}, caution {jobs[job][None]['caution']}\n", flush=True)
    judged += calibration.combined(read_all(args.dumps, "combine"))
    for family in [None, *sorted({one.family for one in judged})] if args.weights else [None]:
        file = SHIPPED if family is None else args.weights / family / SHIPPED.name
        weights = json.loads((file if file.exists() else SHIPPED).read_bytes())
        weights["jobs"] |= {job: each.get(family, each[None]) for job, each in jobs.items()}
        weights["confidence"] |= calibration.fit([one for one in judged if one.family != family])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    for source, band, share, right in calibration.bands(calibration.left_out(judged)):
        print(f"{source}: {share:.0%} of the references are given {band}, and {right or 0:.3f} of those are right")


if __name__ == "__main__":
    main()
