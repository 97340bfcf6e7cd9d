"""The rows that are closest to a query, and how well its fields agree with theirs, whatever else the dataset holds."""

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_ends, spans
from graphres.core.protocol import Closest, Task
from graphres.tables.comparison import Comparer
from graphres.tables.features import CONTAINED, EQUAL, MISSING
from graphres.tables.kinds import Comparison
from graphres.tables.kinds.text import as_text
from graphres.tables.names import UNEQUAL, name_keys, name_likeness
from graphres.tables.pair_classifier import pools_of
from graphres.tables.table import NEAREST_FADES, Table

#: A row has at most this many keys for the sounds of its names: in a small table, and in a large one.
NAME_KEYS = (120, 3)
#: A query is compared with this many holders of each of its keys, and this many of its closest rows are returned.
HOLDERS, CLOSEST = 50, 12
#: Every word weighs this much, so that no figure depends on the dataset's frequencies.
WORD_WEIGHT = 10.0
#: The weight of an attribute that names the entity, of another that identifies it, and of any other.
ROLE_WEIGHTS = np.array([3.0, 1.5, 0.5])
#: Two names agree from this likeness up.
AGREEING = 0.8
CHUNK = 4096


def search_keys(table: Table) -> tuple[Ints, Ints]:
    """Rows, and a key that each holds: those of `resolve`, and those that find a name with nothing beside it."""
    parts = [table.search_keys()]
    if _has_names(table):
        parts.append(
            name_keys(table.records, table.blocks, round(np.interp(table.dataset.size, NEAREST_FADES, NAME_KEYS)))
        )
    keys = np.hstack(parts)
    held = keys != 0
    return np.repeat(np.arange(len(keys), dtype=np.int32), held.sum(axis=1)), keys[held].astype(np.uint64)


def closest(table: Table, task: Task) -> Closest:
    """Of the task's pairs, and of each arrival with its closest other rows."""
    asked = _codes(task.left, task.right)
    codes = distinct(np.r_[asked, asked[:0] if task.arrivals is None else _sharing_keys(table, task.arrivals)])
    (left, right), counted = pair_ends(codes), table.dataset.frequencies
    flat = counted._replace(
        surprisals=np.full_like(counted.surprisals, WORD_WEIGHT), trigrams=np.ones_like(counted.trigrams)
    )
    comparer = Comparer.of(table.layout, flat)
    parts = [
        _agreement(table, task, comparer, left[low : low + CHUNK], right[low : low + CHUNK])
        for low in range(0, max(len(left), 1), CHUNK)
    ]
    scores, agreeing, identical = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-scores, ~identical, left))
    kept = order[(np.arange(len(left)) - np.searchsorted(left, left) < CLOSEST) | np.isin(codes[order], asked)]
    names = [attribute.name for attribute in table.layout.attributes]
    agreed = [[name for name, agrees in zip(names, row, strict=True) if agrees] for row in agreeing[kept].tolist()]
    return Closest(left[kept], right[kept], scores[kept], agreed, identical[kept], agreeing[kept, 0])


def _has_names(table: Table) -> bool:
    return table.layout.attributes[0].comparison in (Comparison.WORDS, Comparison.PERSON)


def _codes(queries: Ints, rows: Ints) -> Ints:
    """Unlike `pair_codes`, these keep the query on the left."""
    return queries.astype(np.int64) << 32 | rows


def _sharing_keys(table: Table, arrivals: Bools) -> Ints:
    rows, keys = search_keys(table)
    asking = arrivals[rows]
    order = np.argsort(keys[~asking], kind="stable")
    holders, held = rows[~asking][order], keys[~asking][order]
    starts, ends = (np.searchsorted(held, keys[asking], side) for side in ("left", "right"))
    counts = np.minimum(ends - starts, HOLDERS)
    return _codes(np.repeat(rows[asking], counts), holders[spans(starts, counts)])


def _same_parts(table: Table, task: Task, left: Ints, right: Ints) -> Bools:
    """Where a query gives two columns of a name exactly, it is not blamed for a third, such as the middle name."""
    same, fields = np.zeros(len(left), bool), task.references.fields
    for parts in (parts for parts in table.layout.attributes[0].spellings if len(parts) > 2):
        columns = [as_text(fields[part.column]).str.to_lowercase() for part in parts if part.column in fields]
        given = sum(column.is_not_null().to_numpy()[left].astype(int) for column in columns)
        equal = sum((column[left] == column[right]).fill_null(False).to_numpy().astype(int) for column in columns)
        same |= np.logical_and(equal == given, np.greater(given, 1))
    return same


def _agreement(table: Table, task: Task, comparer: Comparer, left: Ints, right: Ints) -> tuple[Floats, Bools, Bools]:
    """Each pair's similarity, the attributes that agree, and whether the row has all that the query gives, exactly."""
    starts, (queries, query) = comparer.fields[:-1], np.unique(left, return_inverse=True)
    levels, fields = comparer.compare(table.records, left, right)[:2]
    filled = (comparer.compare(table.records, queries, queries).levels != MISSING)[query]

    def count(of_fields: Floats) -> Floats:
        return np.add.reduceat(of_fields.astype(float), starts, axis=1)

    # A slip costs the share of the word's letters that it changes, which is half of what its match lacks.
    graded = np.minimum(fields["likeness"] * (1 + fields["slip"] / 2), UNEQUAL)
    given, both = count(filled) > 0, count(levels != MISSING) > 0
    likeness = count(np.where(levels == EQUAL, 1, graded * (levels != MISSING))) / np.maximum(count(filled), 1)
    agreeing = both & (count((levels != MISSING) & (levels < CONTAINED)) == 0)
    if _has_names(table):
        likeness[:, 0] = np.maximum(name_likeness(table.records, left, right), _same_parts(table, task, left, right))
        agreeing[:, 0] = likeness[:, 0] >= AGREEING
    # What a row lacks counts against it only if that is its name.
    both[:, 0] = given[:, 0]
    weights = ROLE_WEIGHTS[pools_of(table.layout)[starts]] * both
    scores = (likeness * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-9)
    return scores, agreeing, np.logical_and(both.any(axis=1), (likeness >= given).all(axis=1))
