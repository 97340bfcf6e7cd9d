"""The features of two unequal values that are compared whole: codes, numbers, years, dates and points.

Each function fills in a field and returns its level. `worth` is the surprisal of the commoner value.
"""

from typing import Any

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.routines import routine
from graphres.tables.alignment import count_below, edit_distance, same_letters
from graphres.tables.features import (
    CONTAINED,
    CONTRAST,
    DIFFERENT,
    EQUAL,
    MISTYPED,
    NATS,
    PARTLY,
    SHORTENED,
    SIMILAR,
)

METRES_IN_A_DEGREE = 111_320
#: Each step down from `SHORTENED` begins at one of these: a ratio between two numbers, or metres between two points.
RATIOS = np.array([1.01, 1.05, 1.15, 1.5, 3.0])
METRES = np.array([20.0, 60.0, 200.0, 1000.0, 10_000.0])
#: A code inside another must have this many characters, as a phone number without its area code has.
SHORTEST_PART = 4


@routine
def set_agreement(field: Any, likeness: float, shared: float) -> None:
    field.likeness = field.less_cover = field.more_cover = likeness
    field.shared, field.rarest_shared = np.sqrt(max(shared, 0.0) / NATS), max(shared, 0.0) / NATS


@routine
def compare_codes(a: Ints, x: Any, b: Ints, y: Any, worth: float, masks: Ints, field: Any) -> int:
    """`x` and `y` are the two words."""
    shorter, longer = min(x.end - x.start, y.end - y.start), max(x.end - x.start, y.end - y.start)
    prefix = 0
    while prefix < shorter and a[x.start + prefix] == b[y.start + prefix]:
        prefix += 1
    distance = edit_distance(a, x.start, x.end, b, y.start, y.end, masks)
    field.first_word, field.spelling, field.fewer_words = prefix / longer, 1 - distance / longer, np.log(shorter) / 3
    field.established = min(x.log_count, y.log_count) / 4
    ends_alike = same_letters(a, x.end - shorter, b, y.end - shorter, shorter)
    if shorter >= SHORTEST_PART and (prefix == shorter or ends_alike):
        set_agreement(field, 0.5 + 0.4 * shorter / longer, worth * shorter / longer)
        return CONTAINED
    if distance == 1 and longer > 2:
        set_agreement(field, 0.75, worth * 0.6)
        return MISTYPED
    if distance == 2 and longer > 5:
        set_agreement(field, 0.45, worth * 0.3)
        return SIMILAR
    field.code_contrast = 1
    return PARTLY if 2 * prefix >= longer else DIFFERENT


@routine
def compare_numbers(x: float, y: float, quantiles: Floats, field: Any) -> int:
    """They share the more, the fewer of the column's values lie between them."""
    between = count_below(quantiles, max(x, y) + 1e-9) - count_below(quantiles, min(x, y))
    shared = -np.log(min(2 * (between + 1) / len(quantiles), 1.0))
    ratio = max(abs(x), abs(y)) / min(abs(x), abs(y)) if x * y > 0 else RATIOS[-1] + 1
    set_agreement(field, 1 - np.exp(-shared / 3), shared)
    field.distance = min(np.sqrt(np.log(ratio)), 2.0)
    return SHORTENED - count_below(RATIOS, ratio)


@routine
def compare_years(x: float, y: float, worth: float, field: Any) -> int:
    gap = abs(x - y) if min(x, y) >= 100 else abs((x - y + 50) % 100 - 50)
    field.distance = np.log1p(gap) / 3
    if gap == 0:
        set_agreement(field, 1.0, worth)
        return EQUAL
    if gap == 1:
        set_agreement(field, 0.5, worth - 1)
        return SIMILAR
    field.near_code = _digits_apart(int(x), int(y)) == 1
    return PARTLY if gap <= 3 else DIFFERENT


@routine
def _digits_apart(x: int, y: int) -> int:
    """The digits that differ, where two neighbours that have changed places count as one."""
    apart = 0
    while x or y:
        if x % 10 != y % 10:
            apart += 1
            if x % 10 == y // 10 % 10 and y % 10 == x // 10 % 10:
                x, y = x // 10, y // 10
        x, y = x // 10, y // 10
    return apart


@routine
def compare_dates(x: float, y: float, worth: float, field: Any) -> int:
    """Each is YYYYMMDD with the time as a fraction, and zeros for what is not known."""
    first, second = int(x), int(y)
    if min(first, second) < 1_000_000:
        first, second = first % 1_000_000, second % 1_000_000
    (x_year, x_rest), (y_year, y_rest) = divmod(first, 10_000), divmod(second, 10_000)
    (x_month, x_day), (y_month, y_day) = divmod(x_rest, 100), divmod(y_rest, 100)
    days = abs(365 * (x_year - y_year) + 30.4 * (x_month - y_month) + x_day - y_day)
    field.distance, field.first_word = np.log1p(days) / 8, x_year == y_year
    if first == second:
        other_time = x % 1 > 0 and y % 1 > 0 and abs(x % 1 - y % 1) > 1 / 1440
        set_agreement(field, 1 - 0.3 * other_time, worth)
        field.variant_contrast = other_time
        return SIMILAR if other_time else EQUAL
    if x_year == y_year and x_month == y_day and x_day == y_month:
        set_agreement(field, 0.95, worth - 0.7)
        field.reordered = 1
        return SHORTENED
    # The first of January is what people enter who know only the year.
    vague = min(x_rest, y_rest) in (0, 101) or (x_month == y_month and not min(x_day, y_day))
    if x_year == y_year and vague:
        set_agreement(field, 0.7, min(worth, 3.5))
        return CONTAINED
    if _digits_apart(first, second) == 1:
        set_agreement(field, 0.7, worth - 4)
        return MISTYPED
    parts = (x_year != y_year) + (x_month != y_month) + (x_day != y_day)
    if parts == 1 and min(x_rest, y_rest):
        set_agreement(field, 0.45, worth - 5)
        return SIMILAR
    if days < 400:
        set_agreement(field, 0.2, min(worth, 2.0))
        return PARTLY
    return CONTRAST


@routine
def compare_points(a: Floats, b: Floats, worth: float, field: Any) -> int:
    """Each is a latitude and a longitude. `worth` is that of the square kilometre around them."""
    north, east = a[0] - b[0], (a[1] - b[1]) * np.cos(np.radians((a[0] + b[0]) / 2))
    metres = METRES_IN_A_DEGREE * np.hypot(north, east)
    shared = worth - 1.2 * np.log(max(metres, METRES[0]) / 500)
    set_agreement(field, 1 / (1 + metres / METRES[2]), shared)
    field.distance = np.log1p(metres / 10) / 6
    return SHORTENED - count_below(METRES, metres) if metres else EQUAL
