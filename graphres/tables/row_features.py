"""The features of two aligned rows as wholes."""

from typing import Any

import numpy as np

from graphres.core.routines import routine
from graphres.tables.features import NATS
from graphres.tables.frequencies import damping
from graphres.tables.words import CODE


@routine
def _sum_row(words: Any, cells: Any, other_cells: Any) -> tuple[float, float, float, float, float, float, float]:
    """A word is only left over if the other row fills its attribute."""
    total = matched = shared = rarest = code = left = name = name_total = 1e-9
    for attribute in range(len(cells)):
        cell, other = cells[attribute], other_cells[attribute]
        factor = damping(cell)
        for at in range(cell.low, cell.high):
            word = words[at]
            match = max(word.match, 0.9 * word.elsewhere)
            if attribute == 0:
                name, name_total = name + word.weight * match, name_total + word.weight
            if word.fresh:
                weight = word.weight * factor
                total, matched = total + weight * weight, matched + weight * weight * match
                shared, rarest = shared + weight * match, max(rarest, word.weight * (match > 0.89))
                code = max(code, word.weight * match * (word.form == CODE))
                left += weight * (1 - match) * (other.high > other.low)
    return matched / total, total, shared, rarest, code, left, name / name_total * (cells[0].high > cells[0].low)


@routine
def compare_rows(a: Any, a_cells: Any, b: Any, b_cells: Any, row: Any) -> None:
    a_cover, a_total, a_shared, a_rarest, a_code, a_left, a_name = _sum_row(a, a_cells, b_cells)
    b_cover, b_total, b_shared, b_rarest, b_code, b_left, b_name = _sum_row(b, b_cells, a_cells)
    a_filled = b_filled = both = 0
    for attribute in range(len(a_cells)):
        x, y = a_cells[attribute].last > a_cells[attribute].first, b_cells[attribute].last > b_cells[attribute].first
        a_filled, b_filled, both = a_filled + x, b_filled + y, both + (x and y)
    row.cosine = np.sqrt(a_cover * b_cover) * (min(a_filled, b_filled) > 0)
    row.less_cover, row.more_cover = min(a_cover, b_cover), max(a_cover, b_cover)
    row.balance, row.shared = (
        np.sqrt(min(a_total, b_total) / max(a_total, b_total)),
        np.sqrt(min(a_shared, b_shared) / NATS) / 2,
    )
    row.rarest_shared, row.code_shared = min(a_rarest, b_rarest) / NATS, max(a_code, b_code) / NATS
    row.less_left, row.more_left = np.sqrt(min(a_left, b_left) / NATS) / 2, np.sqrt(max(a_left, b_left) / NATS) / 2
    row.compared, row.fewer_filled = both / len(a_cells), np.sqrt(min(a_filled, b_filled)) / 3
    row.unnamed = a_cells[0].last == a_cells[0].first or b_cells[0].last == b_cells[0].first
    row.name_elsewhere = max(a_name, b_name)
