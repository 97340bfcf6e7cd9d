"""How another file names references: by key, by id and source, or by a bare id that only one source has."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.core.missing import NULLS
from graphres.core.references import References
from graphres.inputs.checks import source_name
from graphres.inputs.headers import find, listed
from graphres.inputs.keys import given_ids, qualify
from graphres.inputs.values import trimmed

#: Splink's, Zingg's (new and old), dedupe's and our own.
SOURCE_COLUMNS = ("source_dataset", "z_zsource", "z_source", "source_file", "source")
#: dedupe and Splink count their inputs from 0.
NUMBERED_SOURCE = r"(?:__splink__input_table_)?([0-9]{1,4})"
PAIR_COLUMNS = ("left", "right"), ("left_id", "right_id"), ("id_left", "id_right"), ("id1", "id2"), ("id_1", "id_2")
YES, NO = ("true", "yes", "y", "1", "1.0", "same", "match"), ("false", "no", "n", "0", "0.0", "different", "distinct")
UNSURE = ("unsure", "skip", "?")


def id_names(id_column: str | None) -> Sequence[str]:
    return [*([id_column] if id_column else []), "id", "unique_id"]


def is_result(table: pl.DataFrame) -> bool:
    """Whether the table starts as graphres' own output does. The other columns are then the input's."""
    return table.columns[:2] == ["id", "entity"]


def ids_in(table: pl.DataFrame, group_column: str, id_column: str | None, origin: str) -> dict[str, pl.Series]:
    """The columns `id` and perhaps `source` of a table that puts references in groups."""
    others = [name for name in table.columns if name != group_column]
    column = find(others, *id_names(None if is_result(table) else id_column)) or (
        others[0] if len(others) == 1 else None
    )
    if column is None:
        raise InputError(f"{origin} has no id column. It has {listed(table.columns)}. Name it with --id.")
    source = find(others, *SOURCE_COLUMNS)
    return {"id": given_ids(table[column], origin)} | ({"source": trimmed(table[source])} if source else {})


def group_names(column: pl.Series, ids: pl.Series) -> pl.Series:
    """Each row's entity or cluster, or null. `NA` and its like name one only if they are an id too."""
    names, absent = trimmed(column), set(NULLS) - set(ids.filter(ids.is_in(NULLS)))
    return names.set(names.is_in(absent).fill_null(False), None)


def pairs_in(table: pl.DataFrame, id_column: str | None, origin: str) -> dict[str, pl.Series] | None:
    """The columns `left`, `right` and perhaps `left_source` and `right_source`, if this is a table of pairs."""
    for names in [*PAIR_COLUMNS, *((f"{name}_l", f"{name}_r") for name in id_names(id_column))]:
        left, right = (find(table.columns, name) for name in names)
        if left and right:
            pairs = {"left": given_ids(table[left], origin), "right": given_ids(table[right], origin)}
            for end in ("left", "right"):
                if source := find(table.columns, f"{end}_source", f"source_dataset_{end[0]}", f"source_{end[0]}"):
                    pairs[f"{end}_source"] = trimmed(table[source])
            return pairs
    return None


def verdicts(column: pl.Series, origin: str) -> pl.Series:
    """True, false, or null where the cell is empty or unsure."""
    words = trimmed(column).str.to_lowercase()
    if len(odd := (~words.is_in([*YES, *NO, *UNSURE])).arg_true()):
        raise InputError(
            f"{origin}, record {odd[0] + 1:,}: {column[odd[0]]!r} in column {column.name!r} is neither yes nor no. "
            "Write true or false, yes or no, or 1 or 0."
        )
    return words.replace_strict(dict.fromkeys(YES, True) | dict.fromkeys(NO, False), default=None)


def positions(table: pl.DataFrame, column: str, references: References, origin: str) -> Ints:
    """The position of the reference that each row names in `column`: `id`, `left` or `right`."""
    ids, source_column = table[column], "source" if column == "id" else f"{column}_source"
    found = _places(ids, references.keys)
    if references.qualified and references.sources is not None:
        bare = ids
        if source_column in table.columns:
            sources = _our_sources(table[source_column], references.sources, references.rows)
            found = _places(qualify(sources, ids), references.keys).fill_null(found)
            # An id that its own source lacks is a mistake, even if another source has it.
            bare = ids.set(sources.is_in(references.sources.unique().implode()).fill_null(False), None)
        if found.has_nulls():
            found = _by_bare_id(bare, found, references.keys, references.sources, origin)
    if found.has_nulls():
        row = found.is_null().arg_true()[0]
        known = f" Theirs look like {references.keys[0]!r}." if len(references) else ""
        raise InputError(
            f"{origin} names ids that the references lack ({found.null_count():,} of {len(ids):,}), such as "
            f"{ids[row]!r}.{known}"
        )
    return found.to_numpy().astype(np.int32)


def _places(names: pl.Series, keys: pl.Series) -> pl.Series:
    """Where each name is among the keys, or null."""
    known = keys.to_frame("name").with_row_index("place").drop_nulls()
    return names.to_frame("name").join(known, on="name", how="left", maintain_order="left")["place"]


def _our_sources(theirs: pl.Series, ours: pl.Series, rows: Ints) -> pl.Series:
    """Their sources as we spell them: by name or else, where a tool only numbers them, by the order of the inputs."""
    firsts = pl.DataFrame({"name": ours, "row": rows}).drop_nulls().group_by("name").min()
    known, names = firsts.sort("row")["name"].to_list(), theirs.drop_nulls().unique().to_list()
    numbers = [int(found[1]) for name in names if (found := re.fullmatch(NUMBERED_SOURCE, name))]
    spelled = {name: find(known, name, source_name(name)) for name in names}
    if len(numbers) == len(names) and max(numbers, default=0) < len(known) and not all(spelled.values()):
        spelled = {name: known[number] for name, number in zip(names, numbers, strict=True)}
    return theirs.replace({name: ours or name for name, ours in spelled.items()})


def _by_bare_id(ids: pl.Series, found: pl.Series, keys: pl.Series, sources: pl.Series, origin: str) -> pl.Series:
    bare = keys.str.slice(pl.lit(sources.fill_null("").str.len_chars() + 1))
    shared = bare.is_duplicated()
    unclear = ids.filter(found.is_null() & ids.is_in(bare.filter(shared).implode()))
    if len(unclear):
        raise InputError(
            f"{origin}: the id {unclear[0]!r} could be any of {listed(keys.filter(bare == unclear[0]))}. "
            "Write it in that form, or add a column `source` that spells the sources so."
        )
    return found.fill_null(_places(ids, bare.set(shared, None)))
