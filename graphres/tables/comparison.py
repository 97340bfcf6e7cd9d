"""Compare pairs of rows, attribute by attribute and as wholes."""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.core.routines import routine
from graphres.tables import value_fields
from graphres.tables.features import EQUAL, FIELD, MISSING, NAME_WORDS, NATS, ROW, Comparisons
from graphres.tables.frequencies import STEPS, TRIGRAMS, Frequencies, list_trigrams, slot_of, weigh
from graphres.tables.kinds import Comparison
from graphres.tables.kinds.nicknames import lexicon
from graphres.tables.layout import Layout
from graphres.tables.records import Records, number_places
from graphres.tables.row_alignment import FILTER, align_rows, mark_elsewhere
from graphres.tables.row_features import compare_rows
from graphres.tables.vocabulary import look_up, vocabulary
from graphres.tables.word_fields import SIDE, compare_sides, sum_side
from graphres.tables.words import MOST_LETTERS, Row, empty_row, split

PERSON, ADDRESS, PROSE, WHOLE, NUMBER, YEAR, DATE, POINT = map(int, list(Comparison)[1:])


class Comparer(NamedTuple):
    """All that a comparison reads besides the rows. It can be sent to another machine."""

    #: For each attribute: its `Comparison`, and where its numbers begin.
    comparisons: Ints
    numbers: Ints
    #: A bit for each attribute whose words may have slipped into another. A name in a list is someone else's.
    movable: int
    #: For each attribute, its first field, and after the last the number of fields.
    fields: Ints
    #: float32 (attributes, attributes): how far the second follows from the first.
    dependence: Floats
    #: float32 (slots, 3): the statistics on words.
    habits: Floats
    frequencies: Frequencies
    lexicon: Ints
    vocabulary: Ints

    @classmethod
    def of(cls, layout: Layout, frequencies: Frequencies) -> "Comparer":
        count = len(layout.attributes)
        return cls(
            np.array([attribute.comparison for attribute in layout.attributes], np.int64),
            number_places(layout),
            sum(
                (attribute.comparison <= WHOLE or attribute.comparison == YEAR) << at
                for at, attribute in enumerate(layout.attributes)
                if attribute.kind != "list"
            ),
            np.searchsorted([field.attribute for field in layout.fields], np.arange(count + 1)),
            np.zeros((count, count), np.float32),
            np.zeros((1, 3), np.float32),
            frequencies,
            lexicon(),
            vocabulary(),
        )

    def compare(self, records: Records, left: Ints, right: Ints, word_slots: int = 0) -> Comparisons:
        """Fastest when pairs come sorted by their left ends. With `word_slots`, the names' words are reported."""
        shape = (len(left), self.fields[-1])
        result = Comparisons(
            np.zeros(shape, np.uint8),
            np.zeros(shape, FIELD),
            np.zeros(len(left), ROW),
            np.zeros((len(left) if word_slots else 0, 2, NAME_WORDS), np.int32),
        )
        left, right = np.require(left, np.int32, ["C", "W"]), np.require(right, np.int32, ["C", "W"])
        _compare(records.text, records.offsets, records.numbers, left, right, self, word_slots, result)
        return result


class Room(NamedTuple):
    """The arrays that comparing writes its working to."""

    masks: Ints
    sides: Any
    filters: Ints
    seen_trigrams: Ints
    trigrams: Ints


@kernel
def _compare(
    text: Ints,
    offsets: Ints,
    numbers: Floats,
    left: Ints,
    right: Ints,
    plan: Comparer,
    word_slots: int,
    out: Comparisons,
) -> None:
    width = len(plan.comparisons)
    masks, sides, filters = np.zeros(256, np.int64), np.zeros(2, SIDE), np.full((2, FILTER), -1, np.int32)
    room = Room(masks, sides, filters, np.full(TRIGRAMS, -1, np.int32), np.empty(2 * MOST_LETTERS + 2, np.int32))
    _compare_pairs(text, offsets, numbers, left, right, plan, word_slots, out, empty_row(width), empty_row(width), room)


@routine
def _compare_pairs(
    text: Ints, offsets: Ints, numbers: Floats, left: Ints, right: Ints, plan: Comparer, word_slots: int,
    out: Comparisons, a_row: Row, b_row: Row, room: Room,
) -> None:  # fmt: skip
    comparisons, first_fields, habits, names = plan.comparisons, plan.fields, plan.habits, plan.lexicon
    terms, surprisals, trigram_weights, quantiles = plan.frequencies
    levels, fields, rows, name_words = out
    width, movable = len(comparisons), plan.movable
    (a_letters, a, a_cells), (b_letters, b, b_cells) = a_row, b_row
    masks, sides, filters, seen, found = room
    a_count = stamp = 0
    for pair in range(len(left)):
        if pair == 0 or left[pair] != left[pair - 1]:
            a_count = split(text, offsets[left[pair]], a_letters, a, a_cells)
            weigh(a, a_count, terms, surprisals)
            look_up(a, a_cells[0].last, plan.vocabulary)
        b_count = split(text, offsets[right[pair]], b_letters, b, b_cells)
        weigh(b, b_count, terms, surprisals)
        look_up(b, b_cells[0].last, plan.vocabulary)
        align_rows(a_letters, a, a_count, a_cells, b_letters, b, b_count, b_cells, comparisons, movable, masks, names)
        mark_elsewhere(a, a_count, b, b_count, filters[0], pair)
        mark_elsewhere(b, b_count, a, a_count, filters[1], pair)
        for attribute in range(width):
            x, y, comparison, first = (
                a_cells[attribute],
                b_cells[attribute],
                comparisons[attribute],
                first_fields[attribute],
            )
            if x.high == x.low or y.high == y.low:
                continue
            x_steps, y_steps = terms[slot_of(x.hash, len(terms))], terms[slot_of(y.hash, len(terms))]
            field, worth, level = fields[pair, first], surprisals[max(x_steps, y_steps)], MISSING
            place = plan.numbers[attribute]
            if comparison >= NUMBER and not np.isnan(numbers[left[pair], place] + numbers[right[pair], place]):
                u, v = numbers[left[pair], place], numbers[right[pair], place]
                if comparison == POINT:
                    ends = numbers[left[pair], place : place + 2], numbers[right[pair], place : place + 2]
                    level = value_fields.compare_points(*ends, min(a[x.low].weight, b[y.low].weight), field)
                elif comparison == DATE:
                    level = value_fields.compare_dates(u, v, worth, field)
                elif comparison == YEAR:
                    level = value_fields.compare_years(u, v, worth, field)
                elif u != v:
                    level = value_fields.compare_numbers(u, v, quantiles[place], field)
                else:
                    value_fields.set_agreement(field, 1.0, worth)
                    level = EQUAL
            elif comparison == WHOLE and a[x.low].hash != b[y.low].hash:
                worth = min(a[x.low].weight, b[y.low].weight)
                level = value_fields.compare_codes(a_letters, a[x.low], b_letters, b[y.low], worth, masks, field)
                field.near_code = a[x.low].elsewhere or b[y.low].elsewhere
            if level != MISSING:
                levels[pair, first], field.repeats = level, min(x_steps, y_steps) / (4 * STEPS)
                continue
            spelling = 1.0
            if x.hash != y.hash and comparison != PROSE:
                a_span, b_span = (a[x.low].start, a[x.high - 1].end), (b[y.low].start, b[y.high - 1].end)
                spelling = _trigram_cosine(a_letters, a_span, b_letters, b_span, trigram_weights, seen, stamp, found)
                stamp += 2
            for part in range(first_fields[attribute + 1] - first):
                sum_side(a_letters, a, x, b, part, habits, sides[0])
                sum_side(b_letters, b, y, a, part, habits, sides[1])
                given = comparison == PERSON and part == 0
                field = fields[pair, first + part]
                levels[pair, first + part] = compare_sides(sides[0], sides[1], given, field)
                field.spelling, field.repeats = spelling, min(x_steps, y_steps) / (4 * STEPS)
                if x.hash == y.hash and attribute > 0 and comparison != PERSON:  # a town of two words is one fact
                    field.shared = min(field.shared, np.sqrt(worth / NATS))
        _weigh_fields(levels[pair], fields[pair], first_fields, plan.dependence)
        compare_rows(a, a_cells, b, b_cells, rows[pair])
        if word_slots:
            _report_words(a, a_cells[0], word_slots, name_words[pair, 0])
            _report_words(b, b_cells[0], word_slots, name_words[pair, 1])


@routine
def _trigram_cosine(
    a: Ints,
    a_span: tuple[int, int],
    b: Ints,
    b_span: tuple[int, int],
    weights: Floats,
    seen: Ints,
    stamp: int,
    found: Ints,
) -> float:
    """The second run's trigrams are stamped last, so those of the first that have its stamp are in both."""
    a_norm = b_norm = product = 1e-9
    a_count = list_trigrams(a, a_span[0], a_span[1], seen, stamp, found)
    rest = found[a_count:]
    for at in range(list_trigrams(b, b_span[0], b_span[1], seen, stamp + 1, rest)):
        b_norm += weights[rest[at]] ** 2
    for at in range(a_count):
        square = weights[found[at]] ** 2
        a_norm, product = a_norm + square, product + square * (seen[found[at]] == stamp + 1)
    return product / np.sqrt(a_norm * b_norm)


@routine
def _weigh_fields(levels: Ints, fields: Any, first_fields: Ints, dependence: Floats) -> None:
    """An attribute counts for less as far as it follows from another one that agrees, or that differs as it does."""
    for attribute in range(len(dependence)):
        level, weight = levels[first_fields[attribute]], 1.0
        for other in range(len(dependence) if level != MISSING else 0):
            other_level = levels[first_fields[other]]
            if dependence[other, attribute] and other_level != MISSING and (other_level == EQUAL) == (level == EQUAL):
                weight = min(weight, 1 - dependence[other, attribute] * (1.0 if level == EQUAL else 0.5))
        for field in range(first_fields[attribute], first_fields[attribute + 1]):
            fields[field].weight = weight * (levels[field] != MISSING)


@routine
def _report_words(words: Any, cell: Any, slots: int, report: Ints) -> None:
    for at in range(min(cell.high - cell.low, len(report))):
        word = words[cell.low + at]
        report[at] = (slot_of(word.hash, slots) + 1) * (1 if word.match or word.elsewhere else -1)
