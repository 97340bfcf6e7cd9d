"""What the candidates' probabilities are worth against the truth (Stein and Meyer zu Eissen, section 2.2)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints
from graphres.evaluation.truth import Truth

#: Steps of the precision-recall curve, and bins of the calibration plot.
STEPS, BINS = 200, 10


@dataclass(frozen=True)
class Ties:
    """Of the edges at or above a threshold, each counted at both of its ends."""

    threshold: float
    correct: int
    wrong: int
    #: Summed over references: the wrong edges that lead to the one wrong entity to which it has most.
    tied: int

    @property
    def precision(self) -> float | None:
        return self.correct / (self.correct + self.wrong) if self.correct + self.wrong else None

    @property
    def factor(self) -> float | None:
        return self.correct / self.tied if self.tied else None

    @property
    def effective_precision(self) -> float | None:
        return self.correct / (self.correct + self.tied) if self.correct + self.tied else None


@dataclass(frozen=True)
class Judged:
    """Candidates that the truth decides."""

    left: Ints
    right: Ints
    probability: Floats
    same: Bools

    @classmethod
    def of(cls, left: Ints, right: Ints, probability: Floats, truth: Truth) -> "Judged":
        covered = np.bincount(truth.members, minlength=truth.size) > 0
        kept = covered[left] & covered[right] & (probability >= 0)
        return cls(left[kept], right[kept], probability[kept], truth.same(left[kept], right[kept]))

    def curve(self) -> pl.DataFrame:
        """`threshold`, `precision` and `recall`, among the candidates, at each threshold that changes them."""
        step = STEPS - (self.probability * STEPS + 1e-9).astype(int)
        taken, hits = np.bincount(step), np.bincount(step, self.same).cumsum()
        at = np.flatnonzero(taken)
        precision, recall = hits[at] / taken.cumsum()[at], hits[at] / max(self.same.sum(), 1)
        return pl.DataFrame({"threshold": 1 - at / STEPS, "precision": precision, "recall": recall})

    def calibration(self) -> pl.DataFrame:
        """For each bin of probabilities: their mean as `predicted`, the share of matches as `observed`, and `pairs`."""
        rows = pl.DataFrame({"predicted": self.probability, "observed": self.same})
        bins = rows.group_by(bin=(pl.col("predicted") * BINS).floor().clip(0, BINS - 1))
        return bins.agg(pl.col("predicted", "observed").mean(), pairs=pl.len()).sort("bin").drop("bin")

    def ties(self, truth: Truth, threshold: float) -> Ties:
        strong = self.probability >= threshold
        left, right = self.left[strong & ~self.same], self.right[strong & ~self.same]
        ends = pl.DataFrame({"end": np.r_[left, right], "member": np.r_[right, left]}).cast(pl.Int64)
        entities = pl.DataFrame({"member": truth.members, "entity": truth.entities}).cast(pl.Int64)
        rivals = ends.join(entities, on="member").group_by("end", "entity").len()
        tied = rivals.group_by("end").agg(pl.col("len").max())["len"].sum()
        return Ties(threshold, 2 * int((strong & self.same).sum()), len(ends), int(tied))
