"""Align two whole rows: within each attribute, between the items of lists of alternatives, and across attributes."""

from typing import Any

from graphres.core.arrays import Ints
from graphres.core.routines import routine
from graphres.tables.alignment import (
    match_equal,
    match_nicknames,
    match_parts,
    match_similar,
    part_known_words,
    unmatch,
)
from graphres.tables.frequencies import slot_of
from graphres.tables.kinds import Comparison
from graphres.tables.words import HAN

PERSON, PROSE, WHOLE = map(int, (Comparison.PERSON, Comparison.PROSE, Comparison.CODE))
#: Slots of the filter that tells most words that a row does not hold.
FILTER = 4096


@routine
def align_rows(
    a_letters: Ints, a: Any, a_count: int, a_cells: Any, b_letters: Ints, b: Any, b_count: int, b_cells: Any,
    comparisons: Ints, movable: int, masks: Ints, names: Ints,
) -> None:  # fmt: skip
    """Match words within each attribute, and then those that are left across attributes, for shifted values."""
    unmatch(a, 0, a_count)
    unmatch(b, 0, b_count)
    a_open = b_open = 0
    for attribute in range(len(comparisons)):
        x, y, comparison = a_cells[attribute], b_cells[attribute], comparisons[attribute]
        x.low, x.high = x.first, x.last
        if x.last > x.first and y.last > y.first:
            if a[x.last - 1].item or b[y.last - 1].item:
                _choose_items(a_letters, a, x, b_letters, b, y, comparison, masks, names)
            _align(a_letters, a, x, b_letters, b, y, comparison, masks, names)
        if movable >> attribute & 1:
            a_open |= _is_open(a, x) << attribute
            b_open |= _is_open(b, y) << attribute
    for first in range(len(comparisons)):
        for second in range(len(comparisons) if a_open >> first & 1 else 0):
            if first == second or not b_open >> second & 1:
                continue
            x, y = a_cells[first], b_cells[second]
            if comparisons[first] != PROSE:
                match_parts(a_letters, a, x.low, x.high, b_letters, b, y.low, y.high, False)
            if comparisons[second] != PROSE:
                match_parts(b_letters, b, y.low, y.high, a_letters, a, x.low, x.high, False)
            if max(comparisons[first], comparisons[second]) < PROSE:
                match_similar(a_letters, a, x.low, x.high, b_letters, b, y.low, y.high, False, masks)


@routine
def _is_open(words: Any, cell: Any) -> int:
    for at in range(cell.low, cell.high):
        if not words[at].match:
            return 1
    return 0


@routine
def _align(
    a_letters: Ints, a: Any, x: Any, b_letters: Ints, b: Any, y: Any, comparison: int, masks: Ints, names: Ints
) -> None:
    match_equal(a, x.low, x.high, b, y.low, y.high)
    if x.hash == y.hash or comparison == PROSE or comparison > WHOLE:
        return
    match_parts(a_letters, a, x.low, x.high, b_letters, b, y.low, y.high, True)
    match_parts(b_letters, b, y.low, y.high, a_letters, a, x.low, x.high, True)
    match_similar(a_letters, a, x.low, x.high, b_letters, b, y.low, y.high, True, masks)
    match_nicknames(a, x.low, x.high, b, y.low, y.high, comparison == PERSON, names)
    if comparison != PERSON:
        part_known_words(a_letters, a, x.low, x.high, b_letters, b)


@routine
def _choose_items(
    a_letters: Ints, a: Any, x: Any, b_letters: Ints, b: Any, y: Any, comparison: int, masks: Ints, names: Ints
) -> None:
    """Narrow two cells of alternatives, such as aliases, to the two items that are most alike."""
    best, chosen = -1.0, (x.first, x.last, y.first, y.last)
    x.high = x.first
    while _next_item(a, x):
        y.high = y.first
        while _next_item(b, y):
            _align(a_letters, a, x, b_letters, b, y, comparison, masks, names)
            likeness = _cover(a, x) * _cover(b, y) + a[x.low].near / 100
            if likeness > best:
                best, chosen = likeness, (x.low, x.high, y.low, y.high)
            unmatch(a, x.low, x.high)
            unmatch(b, y.low, y.high)
    x.low, x.high, y.low, y.high = chosen


@routine
def _next_item(words: Any, cell: Any) -> bool:
    cell.low = cell.high
    while cell.high < cell.last and words[cell.high].item == words[cell.low].item:
        cell.high += 1
    return cell.high > cell.low


@routine
def _cover(words: Any, cell: Any) -> float:
    matched = total = 1e-9
    for at in range(cell.low, cell.high):
        matched, total = matched + words[at].weight * words[at].match, total + words[at].weight
    return matched / total


@routine
def mark_elsewhere(words: Any, count: int, others: Any, other_count: int, held: Ints, stamp: int) -> None:
    for at in range(other_count):
        held[slot_of(others[at].hash, FILTER)] = stamp
    for at in range(count):
        word = words[at]
        if not word.match and held[slot_of(word.hash, FILTER)] == stamp:
            for place in range(other_count):
                other = others[place]
                telling = word.end - word.start > 2 or word.form == HAN
                word.elsewhere |= telling and other.hash == word.hash and other.attribute != word.attribute
