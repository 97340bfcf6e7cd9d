"""Compare pairs of rows: a likeness for each field, and measures of the whole pair that mean the same in any table."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphres.arrays import Floats, Ints, kernel
from graphres.progress import Stage
from graphres.similarity.tables.frequencies import (
    STEPS,
    TRIGRAMS,
    Frequencies,
    damping,
    list_trigrams,
    slot_of,
    weigh,
)
from graphres.similarity.tables.kinds import KINDS, NUMERIC
from graphres.similarity.tables.layout import Layout
from graphres.similarity.tables.nicknames import nickname_table
from graphres.similarity.tables.records import MOST_LETTERS, Records, split, workspace
from graphres.similarity.tables.words import edit_likeness, match_equal, match_parts, match_similar, same_letters
from graphres.workers import spread

CHUNK = 50_000
#: What a field's comparison comes to. Levels between `DIFFERENT` and `CONTAINED` rise with the likeness.
MISSING, DIFFERENT, CONTAINED, EQUAL, LEVELS = 0, 1, 7, 8, 9
#: The bytes kept for each field of a pair: its level, its likeness in 250ths, and its shared surprisal in tenths.
LEVEL, LIKENESS, SURPRISAL = range(3)
#: Kinds whose disagreements mean much the same.
FAMILIES = {
    "name": 0,
    "date": 1,
    "year": 1,
    "code": 2,
    "phone": 3,
    "email": 3,
    "address": 3,
    "number": 4,
    "coordinate": 5,
}
FAMILIES |= {"category": 6, "firm": 7, "text": 7, "list": 8}
TRIGRAM_COSINE, WORD_COSINE, EVIDENCE = range(3)
WORD_MEASURES, FIELD_MEASURES = 3, 21
MEASURES = FIELD_MEASURES + 9 + 2 * 9
#: A measure is kept in one byte, as this many times its value.
UNIT = 100
DATE = KINDS.index("date")


class Comparisons(NamedTuple):
    #: uint8 (pairs, fields, 3).
    fields: Ints
    #: uint8 (pairs, MEASURES).
    measures: Ints

    def take(self, pairs: Ints | slice) -> "Comparisons":
        return Comparisons(self.fields[pairs], self.measures[pairs])


@dataclass(frozen=True)
class Comparer:
    layout: Layout
    frequencies: Frequencies

    def compare(self, records: Records, left: Ints, right: Ints, progress: Stage | None = None) -> Comparisons:
        """Fastest when pairs come sorted by their left ends."""
        shape = (len(left), len(self.layout.fields), 3)
        result = Comparisons(np.empty(shape, np.uint8), np.empty((len(left), MEASURES), np.uint8))
        step = int(np.clip(CHUNK * 100 * len(records.offsets) / (len(records.text) + 1), 2000, CHUNK))
        parts = [slice(low, low + step) for low in range(0, len(left), step)]
        tasks = (_task(records, left[part], right[part]) for part in parts)
        for part, (fields, measures) in zip(parts, spread(self._compare, tasks), strict=True):
            result.fields[part], result.measures[part] = fields, measures
            if progress:
                progress.advance(len(fields))
        return result

    def _compare(self, task: tuple[Records, Ints, Records]) -> tuple[Ints, Ints]:
        fields = self.layout.fields
        numeric = np.array([field.kind in NUMERIC for field in fields])
        roles = [[KINDS.index(field.kind), FAMILIES[field.kind]] for field in fields]
        plan = np.column_stack([roles, np.where(numeric, np.cumsum(numeric) - 1, -1)])
        information = np.array([field.information for field in fields])
        lefts, places, rights = task
        return _compare(*lefts, places, *rights, plan, information, *self.frequencies, nickname_table())


def _task(records: Records, left: Ints, right: Ints) -> tuple[Records, Ints, Records]:
    """Only the rows that these pairs need, so that another machine can take them."""
    changes = np.r_[True, left[1:] != left[:-1]]
    return records.take(left[changes]), np.cumsum(changes) - 1, records.take(right)


@kernel
def _compare(
    a_text: Ints, a_offsets: Ints, a_numbers: Floats, places: Ints, b_text: Ints, b_offsets: Ints, b_numbers: Floats,
    plan: Ints, information: Floats, terms: Ints, trigrams: Floats, quantiles: Floats, rarest: float, nicknames: Ints,
) -> tuple[Ints, Ints]:  # fmt: skip
    fields, measures = np.zeros((len(places), len(plan), 3), np.uint8), np.empty((len(places), MEASURES), np.uint8)
    (a_letters, a, a_cells), (b_letters, b, b_cells) = workspace(len(plan)), workspace(len(plan))
    a_seen, b_seen = np.full(TRIGRAMS, -1, np.int32), np.full(TRIGRAMS, -1, np.int32)
    found, held = np.empty((MOST_LETTERS, 2), np.int32), np.zeros(TRIGRAMS, np.float32)
    masks, values, sums = np.zeros(256, np.int64), np.zeros(MEASURES), np.zeros((2, 9))
    cells, a_count, a_norm = np.zeros((len(plan), 4)), 0, 0.0
    for pair in range(len(places)):
        row = places[pair]
        if pair == 0 or row != places[pair - 1]:
            a_count, a_norm = split(a_text, a_offsets[row], a_letters, a, a_cells), 1e-9
            weigh(a, a_count, terms, rarest)
            for at in range(list_trigrams(a_letters, a_cells, a_seen, row, found)):
                weight = held[found[at, 0]] = trigrams[found[at, 0]] * damping(a_cells[found[at, 1]])
                a_norm += weight * weight
        b_count, b_norm, product = split(b_text, b_offsets[pair], b_letters, b, b_cells), 1e-9, 0.0
        weigh(b, b_count, terms, rarest)
        for at in range(list_trigrams(b_letters, b_cells, b_seen, pair, found)):
            trigram = found[at, 0]
            weight = trigrams[trigram] * damping(b_cells[found[at, 1]])
            b_norm += weight * weight
            product += weight * held[trigram] * (a_seen[trigram] == row)
        values[:] = 0
        values[TRIGRAM_COSINE] = product / np.sqrt(a_norm * b_norm)

        match_equal(a, a_count, b, b_count)
        match_parts(a_letters, a, a_count, b_letters, b, b_count, b_cells)
        match_parts(b_letters, b, b_count, a_letters, a, a_count, a_cells)
        established, near_code = match_similar(a_letters, a, a_count, b_letters, b, b_count, masks, nicknames)
        for field in range(len(plan)):
            x, y, column = a_cells[field], b_cells[field], plan[field, 2]
            level, likeness, shared, fresh = MISSING, 0.0, 0.0, 0.0
            if x.last > x.first and y.last > y.first:
                gap = abs(a_numbers[row, column] - b_numbers[pair, column]) if column >= 0 else np.nan
                worth = max(rarest - terms[slot_of(x.hash, len(terms))] / STEPS, 0.0)
                level, likeness, shared, fresh = _compare_cells(
                    a_letters, a, x, b_letters, b, y, plan[field, 0] == DATE, gap, worth, rarest, masks
                )
            cells[field, 0], cells[field, 1], cells[field, 2], cells[field, 3] = level, likeness, shared, fresh
            fields[pair, field, LEVEL], fields[pair, field, LIKENESS] = level, 250 * likeness
            fields[pair, field, SURPRISAL] = min(10 * shared, 255)
        _sum_words(a, a_count, a_cells, b_cells, rarest, sums[0])
        _sum_words(b, b_count, b_cells, a_cells, rarest, sums[1])
        _word_measures(sums, rarest, values)
        values[FIELD_MEASURES - 2], values[FIELD_MEASURES - 1] = max(rarest - established, 0) / 4, near_code
        _field_measures(cells, plan, information, rarest, values)
        for at in range(MEASURES):
            measures[pair, at] = min(max(UNIT * values[at] + 0.5, 0), 255)
    return fields, measures


@kernel
def _compare_cells(
    a_letters: Ints, a: Any, x: Any, b_letters: Ints, b: Any, y: Any,
    is_date: bool, gap: float, worth: float, rarest: float, masks: Ints,
) -> tuple[int, float, float, float]:  # fmt: skip
    """A field's level, likeness and shared surprisal, and how much of it no earlier field has said."""
    a_cover, a_shared, a_fresh = _cover(a, x)
    b_cover, b_shared, b_fresh = _cover(b, y)
    fresh, length = max(a_fresh, b_fresh), x.end - x.start
    if not fresh:
        return MISSING, 0.0, 0.0, 0.0
    if x.hash == y.hash and not gap > 0:
        return EQUAL, 1.0, min(worth, max(a_shared, b_shared)) if fresh < 1 else worth, fresh
    likeness, shared = np.sqrt(a_cover * b_cover), min(a_shared, b_shared, rarest)
    contained = max(a_cover, b_cover) > 0.97 and gap != gap
    if gap == gap:
        shared = min(max(-np.log(2 * gap + 1e-4), 0.0), rarest)
        likeness = 1 - np.exp(-shared / 3)
    elif (
        is_date and length == y.end - y.start >= 6 and same_letters(a_letters, x.start, b_letters, y.start, length - 4)
    ):
        day_month = same_letters(a_letters, x.end - 4, b_letters, y.end - 2, 2)
        if day_month and same_letters(a_letters, x.end - 2, b_letters, y.end - 4, 2):
            likeness, shared = 0.9, worth - 1
    elif likeness < 0.9 and x.last - x.first + y.last - y.first > 2:
        spelled = edit_likeness(a_letters, x.start, x.end, b_letters, y.start, y.end, masks)
        likeness = max(likeness, (likeness + spelled) / 2)
    steps = (likeness > 0.1) + (likeness > 0.35) + (likeness > 0.55) + (likeness > 0.7) + (likeness > 0.85)
    return CONTAINED if contained else DIFFERENT + steps, likeness, max(shared, 0.0), fresh


@kernel
def _cover(words: Any, cell: Any) -> tuple[float, float, float]:
    """The share of a cell's weight that is matched, the matched weight that is fresh, and the share that is fresh."""
    total = matched = shared = fresh = 0.0
    for at in range(cell.first, cell.last):
        word = words[at]
        total += word.weight
        matched += word.weight * word.match
        shared += word.weight * word.match * word.fresh
        fresh += word.weight * word.fresh
    return matched / total, shared, fresh / total


@kernel
def _sum_words(words: Any, count: int, cells: Any, other_cells: Any, rarest: float, sums: Floats) -> None:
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
    sums[0], sums[1], sums[2], sums[3] = matched / (total + 1e-9), shared, rarest_shared, codes
    sums[4], sums[5], sums[6], sums[7], sums[8] = left_over, codes_left, rarest_left, known_left, total


@kernel
def _word_measures(sums: Floats, rarest: float, values: Floats) -> None:
    """The smaller and the larger side of each total, so that the order of a pair means nothing."""
    values[WORD_COSINE] = np.sqrt(sums[0, 0] * sums[1, 0])
    at = WORD_MEASURES
    for total in range(9):
        low, high = min(sums[0, total], sums[1, total]), max(sums[0, total], sums[1, total])
        if total == 0:
            values[at], values[at + 1] = low, high
        elif total == 8:
            values[at] = np.sqrt(low / (high + 1e-9))
        else:
            values[at], values[at + 1] = 0.7 * np.sqrt(low / rarest), 0.7 * np.sqrt(high / rarest)
        at += 1 if total in (2, 8) else 2


@kernel
def _field_measures(cells: Floats, plan: Ints, information: Floats, rarest: float, values: Floats) -> None:
    """How much the fields agree and conflict: in all, at their best and worst, and in each family of kinds."""
    evidence = best = second = compared = conflict = worst = equal = 0.0
    top = top_likeness = count = 0.0
    families = FIELD_MEASURES + 9
    for field in range(len(plan)):
        if cells[field, 0] != MISSING:
            likeness, shared, worth = cells[field, 1], cells[field, 2], information[field] * cells[field, 3]
            against = worth * (1 - likeness) * (0.5 if cells[field, 0] == CONTAINED else 1.0)
            evidence, compared, conflict = evidence + shared, compared + worth, conflict + against
            best, second, worst = max(best, shared), max(second, min(best, shared)), max(worst, against)
            equal += worth * (cells[field, 0] == EQUAL)
            count += cells[field, 3]
            if worth > top:
                top, top_likeness = worth, likeness
            values[families + 2 * plan[field, 1]] += 0.4 * shared / rarest
            values[families + 2 * plan[field, 1] + 1] += against / 16
    at = FIELD_MEASURES
    values[EVIDENCE] = 0.5 + (evidence - rarest) / 25
    values[at], values[at + 1], values[at + 2] = best / rarest, second / rarest, np.sqrt(compared) / 6
    values[at + 3], values[at + 4], values[at + 5] = np.sqrt(conflict) / 4, worst / 8, conflict / (compared + 1e-9)
    values[at + 6], values[at + 7], values[at + 8] = equal / (compared + 1e-9), top_likeness, np.sqrt(count) / 3
