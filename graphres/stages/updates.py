"""Stored references against new ones with the same keys. Each function takes two sets of fields, row for row."""

from collections.abc import Collection

import numpy as np
import polars as pl

from graphres.core.arrays import Bools
from graphres.core.missing import NULLS, PLACEHOLDER
from graphres.store.state import State

#: The kinds of column that name an entity, and those among them that hold only a part of a name.
NAME_KINDS = ("person", "given", "surname", "firm", "name", "text", "title")
PARTS_OF_NAMES = ("given", "surname")
#: The likeness of two names, from 0 to 100, below which they have no word in common, and below which they are more
#: than a misspelling apart.
UNRELATED, UNLIKE = 55, 85
#: So many other columns must agree to vouch for a new name, or differ to give a doubtful one away.
WITNESSES = 2


def differ(old: pl.DataFrame, new: pl.DataFrame, size: int, but: Collection[str | None] = ()) -> Bools:
    """The rows in which any value differs. A column that only one side has is empty on the other."""
    found = np.zeros(size, bool)
    nothing = pl.repeat(None, size, dtype=pl.String, eager=True)
    for name in {*old.columns, *new.columns} - set(but):
        before, after = (_text(side.get_column(name, default=nothing)) for side in (old, new))
        found |= before.ne_missing(after).to_numpy()
    return found


def other_entities(old: pl.DataFrame, new: pl.DataFrame, size: int, state: State) -> Bools:
    """The rows that are plainly about another entity: they have another name, and too little else in common.

    Only values that both sides have count, so an update that leaves the name out is never one.
    """
    from rapidfuzz import fuzz, process

    evidence = [name for name in state.layout.evidence if state.kinds.get(name) not in ("ignore", "category")]
    naming, roles = name_columns(state), state.roles | state.settings.roles
    given = {name: (_folded(old[name]), _folded(new[name])) for name in evidence if name in new and name in old}
    agreeing, differing, vouched = np.zeros(size, int), np.zeros(size, int), np.zeros(size, bool)
    for name in given.keys() - naming:
        before, after = (side.str.replace_all(" ", "") for side in given[name])
        agrees = (before == after).fill_null(False).to_numpy()
        agreeing += agrees
        differing += (before != after).fill_null(False).to_numpy()
        vouched |= agrees & (roles.get(name) == "identifies")
    if not naming:
        return (agreeing == 0) & (differing >= WITNESSES) & (2 * differing > len(evidence))
    named = [name for name in naming if name in given]
    if not named:
        return np.zeros(size, bool)
    names = [
        _names([given[name][side] for name in named], [given[name][1 - side] for name in named]) for side in (0, 1)
    ]
    likeness = process.cpdist(names[0].to_list(), names[1].to_list(), scorer=fuzz.token_set_ratio)
    whole_name = len(named) > 1 or (named[0] == naming[0] and state.kinds[named[0]] not in PARTS_OF_NAMES)
    vouched |= (agreeing >= WITNESSES) & (agreeing >= differing)
    renamed = whole_name & (likeness < UNRELATED) & ~vouched
    return (names[0] != "").to_numpy() & (renamed | (likeness < UNLIKE) & (agreeing == 0) & (differing >= WITNESSES))


def name_columns(state: State) -> list[str]:
    """The columns that name the entity, the likeliest first."""
    names = [name for name in state.layout.evidence if state.kinds.get(name) in NAME_KINDS]
    names = [name for name in names if state.roles.get(name, "identifies") == "identifies"]
    return sorted(names, key=lambda name: NAME_KINDS.index(state.kinds[name]))


def _text(column: pl.Series) -> pl.Series:
    return (column.list.join("; ") if column.dtype == pl.List else column).replace("", None)


def _folded(column: pl.Series) -> pl.Series:
    from anyascii import anyascii

    text = _text(column).replace(NULLS, None).str.to_lowercase()
    text = text.set(text.str.contains(PLACEHOLDER).fill_null(False), None)
    plain = text.map_elements(anyascii, return_dtype=pl.String)
    return plain.str.to_lowercase().str.replace_all(r"\W+", " ").str.strip_chars()


def _names(ours: list[pl.Series], theirs: list[pl.Series]) -> pl.Series:
    parts = [pl.when(other.is_not_null()).then(part) for part, other in zip(ours, theirs, strict=True)]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
