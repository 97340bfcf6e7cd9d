"""Sum up a compared pair in measures that mean the same in any table, each from 0 to about 2.5.

Each measure is the same for (a, b) as for (b, a). Weights are relative to `rarest`, that of a word held once.
"""

from typing import Any

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.tables.frequencies import damping

#: Kinds whose agreements and disagreements mean much the same.
FAMILIES = (
    ("name",), ("date", "year"), ("code",), ("phone", "email"), ("address",), ("number",), ("coordinate",),
    ("category",), ("firm",), ("text",), ("list",),
)  # fmt: skip
#: Where the measures that other code reads are, and how many come before those of the families.
TRIGRAM_COSINE, WORD_COSINE, SHARED, CONFLICT_SHARE, DIGIT_CLASH, GENERAL = 0, 1, 5, 20, 30, 38
MEASURES = GENERAL + 2 * len(FAMILIES)
#: A pair with more fields than this counts as one with so many. Else its few faults would add up to a conflict.
WIDEST = 12

#: One field of a pair. `clash` is the weight that both sides leave unmatched, and `digit_clash` whether both leave
#: a number: a word that stands against another says more than one that is only left out.
VERDICT = np.dtype(
    [(name, np.float64) for name in ("likeness", "shared", "fresh", "clash", "digit_clash", "contained", "equal")]
)


def weight_of(measure: Floats, rarest: float) -> Floats:
    """The total weight of words that a measure such as `SHARED` stands for."""
    return (measure / 0.7) ** 2 * rarest


@kernel
def word_totals(words: Any, count: int, cells: Any, other_cells: Any, rarest: float) -> tuple[float, ...]:
    """One side's totals. A word is only left over if the other row has a value in its field."""
    total = matched = shared = left_over = rarest_shared = rarest_left = codes = codes_left = known_left = 0.0
    for at in range(count):
        word = words[at]
        if word.fresh:
            damped, missed = word.weight * damping(cells[word.field]), 1 - word.match
            total += damped * damped
            matched += damped * damped * word.match
            shared += damped * word.match
            rarest_shared = max(rarest_shared, word.weight * (word.match > 0.95))
            codes += word.digits * damped * word.match
            if other_cells[word.field].last > other_cells[word.field].first:
                left_over += damped * missed
                codes_left += word.digits * damped * missed
                rarest_left = max(rarest_left, damped * (word.match == 0))
                known_left += damped * (word.match < 0.95) * (word.weight < rarest - 0.9)
    return matched / (total + 1e-9), total, shared, rarest_shared, codes, left_over, codes_left, rarest_left, known_left


@kernel
def word_measures(a: tuple[float, ...], b: tuple[float, ...], rarest: float, scale: float, measures: Floats) -> None:
    """Measures 1 to 18: the soft cosine, each side's share that is matched, their balance, and the other totals."""
    measures[WORD_COSINE] = np.sqrt(a[0] * b[0])
    measures[2], measures[3] = min(a[0], b[0]), max(a[0], b[0])
    measures[4] = np.sqrt(min(a[1], b[1]) / (max(a[1], b[1]) + 1e-9))
    for total in range(2, 9):
        unit = rarest if total in (3, 7) else rarest / scale  # those two are of one word, and no sums
        measures[2 * total + 1] = 0.7 * np.sqrt(min(a[total], b[total]) / unit)
        measures[2 * total + 2] = 0.7 * np.sqrt(max(a[total], b[total]) / unit)


@kernel
def field_measures(verdicts: Any, families: Ints, information: Floats, rarest: float, measures: Floats) -> float:
    """Measures from 19 to 35, on how much the fields agree and conflict, and the same in each family.

    Returns the scale of its sums, which is below 1 where more than `WIDEST` fields were compared.
    """
    evidence = best = second = compared = conflict = worst = next_worst = equal = count = 0.0
    clash = digit_clash = top = top_likeness = top_clash = top_digits = 0.0
    measures[GENERAL:] = 0
    for field in range(len(verdicts)):
        verdict = verdicts[field]
        if verdict.fresh:
            worth = information[field] * verdict.fresh
            against = worth * (1 - verdict.likeness) * (1 - verdict.contained / 2)
            evidence, compared, conflict = evidence + verdict.shared, compared + worth, conflict + against
            best, second = max(best, verdict.shared), max(second, min(best, verdict.shared))
            worst, next_worst = max(worst, against), max(next_worst, min(worst, against))
            equal, count = equal + worth * verdict.equal, count + verdict.fresh
            clash, digit_clash = clash + verdict.clash, digit_clash + verdict.digit_clash
            if worth > top:
                top, top_likeness, top_clash, top_digits = worth, verdict.likeness, verdict.clash, verdict.digit_clash
            measures[GENERAL + 2 * families[field]] += 0.4 * verdict.shared / rarest
            measures[GENERAL + 2 * families[field] + 1] += against / 16
    scale = WIDEST / max(count, WIDEST)
    for family in range(GENERAL, MEASURES, 2):
        measures[family], measures[family + 1] = scale * measures[family], np.sqrt(scale * measures[family + 1])
    general = (
        0.5 + (scale * evidence - rarest) / 25, conflict / (compared + 1e-9), best / rarest, second / rarest,
        np.sqrt(scale * compared) / 6, np.sqrt(scale * conflict) / 4, worst / 8, next_worst / 8,
        equal / (compared + 1e-9), np.sqrt(scale * count) / 3, np.sqrt(scale * clash / rarest),
        np.sqrt(scale * digit_clash), top_likeness, np.sqrt(top_clash / rarest), top_digits,
        compared / information.sum(), 1.0 * (conflict < 1e-6),
    )  # fmt: skip
    for at, measure in enumerate(general):
        measures[19 + at] = measure
    return scale
