"""Compare pairs of rows: a level for each field, and the measures of the whole pair."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.core.progress import Stage
from graphres.core.workers import spread
from graphres.tables.frequencies import STEPS, TRIGRAMS, Frequencies, damping, list_trigrams, slot_of, weigh
from graphres.tables.kinds import NUMERIC
from graphres.tables.layout import Layout
from graphres.tables.measures import (
    FAMILIES,
    GENERAL,
    MEASURES,
    TRIGRAM_COSINE,
    VERDICT,
    field_measures,
    word_measures,
    word_totals,
)
from graphres.tables.nicknames import nickname_table
from graphres.tables.records import MOST_LETTERS, Records, split, workspace
from graphres.tables.words import edit_likeness, match_equal, match_parts, match_similar, same_letters

#: One task compares about this many bytes of rows.
CHUNK = 3_000_000
#: What a field's comparison comes to. Levels between `DIFFERENT` and `CONTAINED` rise with the likeness.
MISSING, DIFFERENT, CONTAINED, EQUAL, LEVELS = 0, 1, 7, 8, 9
#: The bytes kept for each field of a pair: its level, its likeness in 250ths, and its shared surprisal in tenths.
LEVEL, LIKENESS, SURPRISAL = range(3)
#: A measure is kept in one byte, as this many times its value.
UNIT = 100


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
        step = CHUNK // (len(records.text) // len(records.offsets) + 20)
        parts = [slice(low, low + step) for low in range(0, len(left), step)]
        tasks = (_task(records, left[part], right[part]) for part in parts)
        for part, (fields, measures) in zip(parts, spread(self._compare, tasks), strict=True):
            result.fields[part], result.measures[part] = fields, measures
            if progress:
                progress.advance(len(fields))
        return result

    def _compare(self, task: tuple[Records, Ints, Records]) -> tuple[Ints, Ints]:
        kinds = [field.kind for field in self.layout.fields]
        families = np.array([next(at for at, family in enumerate(FAMILIES) if kind in family) for kind in kinds])
        numeric, dates = np.isin(kinds, NUMERIC), np.isin(kinds, "date")
        information = np.array([field.information for field in self.layout.fields])
        plan = families, information, dates, np.where(numeric, np.cumsum(numeric) - 1, -1)
        terms, trigrams, _, rarest = self.frequencies
        return _compare(*task, plan, terms, trigrams, rarest, *nickname_table())


def _task(records: Records, left: Ints, right: Ints) -> tuple[Records, Ints, Records]:
    """Only the rows that these pairs need, so that another machine can take them."""
    changes = np.r_[True, left[1:] != left[:-1]]
    return records.take(left[changes]), np.cumsum(changes) - 1, records.take(right)


@kernel
def _compare(
    lefts: Records, places: Ints, rights: Records, plan: tuple[Ints, Floats, Ints, Ints],
    terms: Ints, trigrams: Floats, rarest: float, nicknames: Ints, nickname_groups: Ints,
) -> tuple[Ints, Ints]:  # fmt: skip
    families, information, dates, numbers = plan
    width = len(families)
    fields, measures = np.zeros((len(places), width, 3), np.uint8), np.empty((len(places), MEASURES), np.uint8)
    (a_letters, a, a_cells), (b_letters, b, b_cells) = workspace(width), workspace(width)
    a_seen, b_seen = np.full(TRIGRAMS, -1, np.int32), np.full(TRIGRAMS, -1, np.int32)
    found, held = np.empty((MOST_LETTERS, 2), np.int32), np.zeros(TRIGRAMS, np.float32)
    masks, values, verdicts = np.zeros(256, np.int64), np.zeros(MEASURES), np.zeros(width, VERDICT)
    a_count, a_norm = 0, 0.0
    for pair in range(len(places)):
        row = places[pair]
        if pair == 0 or row != places[pair - 1]:
            a_count, a_norm = split(lefts.text, lefts.offsets[row], a_letters, a, a_cells), 1e-9
            weigh(a, a_count, terms, rarest)
            for at in range(list_trigrams(a_letters, a_cells, a_seen, row, found)):
                weight = held[found[at, 0]] = trigrams[found[at, 0]] * damping(a_cells[found[at, 1]])
                a_norm += weight * weight
        b_count, b_norm, product = split(rights.text, rights.offsets[pair], b_letters, b, b_cells), 1e-9, 0.0
        weigh(b, b_count, terms, rarest)
        for at in range(list_trigrams(b_letters, b_cells, b_seen, pair, found)):
            trigram = found[at, 0]
            weight = trigrams[trigram] * damping(b_cells[found[at, 1]])
            b_norm += weight * weight
            product += weight * held[trigram] * (a_seen[trigram] == row)
        values[TRIGRAM_COSINE] = product / np.sqrt(a_norm * b_norm)

        match_equal(a, a_count, b, b_count)
        match_parts(a_letters, a, a_count, b_letters, b, b_count, b_cells)
        match_parts(b_letters, b, b_count, a_letters, a, a_count, a_cells)
        rarer, code = match_similar(a_letters, a, a_count, b_letters, b, b_count, masks, nicknames, nickname_groups)
        values[GENERAL - 2], values[GENERAL - 1] = max(rarest - rarer, 0) / 4, code
        for field in range(width):
            x, y, verdict, column = a_cells[field], b_cells[field], verdicts[field], numbers[field]
            verdict.fresh = 0
            if x.last > x.first and y.last > y.first:
                gap = abs(lefts.numbers[row, column] - rights.numbers[pair, column]) if column >= 0 else np.nan
                worth = max(rarest - terms[slot_of(x.hash, len(terms))] / STEPS, 0.0)
                _compare_words(a, x, b, y, worth, rarest, verdict)
                if gap > 0 or not verdict.equal:
                    _compare_whole(a_letters, x, b_letters, y, dates[field], gap, worth, rarest, masks, verdict)
            if verdict.fresh:
                fields[pair, field, LEVEL], fields[pair, field, LIKENESS] = _level(verdict), 250 * verdict.likeness
                fields[pair, field, SURPRISAL] = min(10 * verdict.shared, 255)
        a_totals, b_totals = (
            word_totals(a, a_count, a_cells, b_cells, rarest),
            word_totals(b, b_count, b_cells, a_cells, rarest),
        )
        scale = field_measures(verdicts, families, information, rarest, values)
        word_measures(a_totals, b_totals, rarest, scale, values)
        for at in range(MEASURES):
            measures[pair, at] = min(max(UNIT * values[at] + 0.5, 0), 255)
    return fields, measures


@kernel
def _compare_words(a: Any, x: Any, b: Any, y: Any, worth: float, rarest: float, verdict: Any) -> None:
    """Fill in the verdict on two cells from their matched words. `worth` is the surprisal of the first's value."""
    a_cover, a_shared, a_fresh, a_left, a_digits = _cover(a, x)
    b_cover, b_shared, b_fresh, b_left, b_digits = _cover(b, y)
    verdict.fresh, verdict.equal, verdict.likeness = max(a_fresh, b_fresh), x.hash == y.hash, np.sqrt(a_cover * b_cover)
    verdict.contained = max(a_cover, b_cover) > 0.97 and not verdict.equal
    verdict.clash, verdict.digit_clash = min(a_left, b_left), min(a_digits, b_digits)
    if verdict.equal:
        verdict.shared = worth if verdict.fresh == 1 else min(worth, max(a_shared, b_shared))
    else:
        verdict.shared = min(a_shared, b_shared, rarest)


@kernel
def _cover(words: Any, cell: Any) -> tuple[float, float, float, float, float]:
    """A cell's share that is matched, its fresh weight that is, its share that is fresh, and what is left over."""
    total = matched = shared = fresh = left = digits = 0.0
    for at in range(cell.first, cell.last):
        word = words[at]
        total += word.weight
        matched += word.weight * word.match
        shared += word.weight * word.match * word.fresh
        fresh += word.weight * word.fresh
        left += word.weight * (1 - word.match) * word.fresh
        digits = max(digits, 1.0 * (word.digits & (word.match < 0.75)))
    return matched / total, shared, fresh / total, left * damping(cell), digits * damping(cell)


@kernel
def _compare_whole(
    a: Ints, x: Any, b: Ints, y: Any, is_date: bool, gap: float, worth: float, rarest: float, masks: Ints, verdict: Any
) -> None:
    """Amend the verdict on unequal cells: as numbers with a share `gap` of the column between, dates or letters."""
    length = x.end - x.start
    if not np.isnan(gap):
        verdict.shared = min(max(-np.log(2 * gap + 1e-4), 0.0), rarest)
        mistyped = 0.7 * edit_likeness(a, x.start, x.end, b, y.start, y.end, masks)
        verdict.likeness = max(1 - np.exp(-verdict.shared / 3), mistyped)
        verdict.equal = verdict.contained = verdict.clash = verdict.digit_clash = 0
    elif is_date and length == y.end - y.start >= 6 and same_letters(a, x.start, b, y.start, length - 4):
        if same_letters(a, x.end - 4, b, y.end - 2, 2) and same_letters(a, x.end - 2, b, y.end - 4, 2):
            verdict.likeness, verdict.shared = 0.9, max(worth - 1, 0)
            verdict.clash = verdict.digit_clash = 0
    elif verdict.likeness < 0.9 and x.last - x.first + y.last - y.first > 2:
        spelled = edit_likeness(a, x.start, x.end, b, y.start, y.end, masks)
        verdict.likeness = max(verdict.likeness, (verdict.likeness + spelled) / 2)


@kernel
def _level(verdict: Any) -> int:
    likeness = verdict.likeness
    steps = (likeness > 0.1) + (likeness > 0.35) + (likeness > 0.55) + (likeness > 0.7) + (likeness > 0.85)
    return EQUAL if verdict.equal else CONTAINED if verdict.contained else DIFFERENT + steps
