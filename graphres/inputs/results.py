"""Results as the tables that users get, and as they come back."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from graphres.core.references import References
from graphres.inputs.headers import find, folded

#: The entity ids in a result of graphres.
OUR_ENTITY = r"^e[0-9a-f]{16}"


def beside(own: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """Our columns, then the user's. One of theirs that has a name of ours, in any letter case, gets a suffix."""
    ours, taken = {name.lower() for name in own.columns}, {*own.columns, *fields.columns}
    columns = own.get_columns()
    for column in fields:
        name = column.name
        if name.lower() in ours:
            while name in taken or name == column.name:
                name += "_input"
            taken.add(name)
        columns.append(column.alias(name))
    return pl.DataFrame(columns)


def result_table(references: References, members: pl.DataFrame, described: bool) -> pl.DataFrame:
    """The input's rows in order, after `id`, `entity` and `confidence`, and for namesakes a `description`."""
    fields, ids = references.fields, references.keys
    for column in fields:
        if column.name.strip().lower() == "id" and column.dtype == pl.String and column.str.strip_chars().equals(ids):
            fields, ids = fields.drop(column.name), column  # the key, but with the spaces that it came with
    own = pl.DataFrame({"id": ids, "entity": members["entity"], "confidence": members["confidence"]})
    table = beside(own.with_columns(description=members["name"]) if described else own, fields)
    return table[np.argsort(references.rows, kind="stable")]


def own_columns(table: pl.DataFrame) -> Iterator[str]:
    """The columns that an earlier run wrote. Those of the runs before it have `_input` after their names."""
    for column in table:
        ending = re.fullmatch(r"entity((?:_input)*)", folded(column.name))
        if ending and column.dtype == pl.String and column.count() and column.str.contains(OUR_ENTITY).all():
            yield column.name
            yield from filter(None, [find(table.columns, f"confidence{ending[1]}")])


def is_result(table: pl.DataFrame) -> bool:
    return "id" in table.columns and table["id"].dtype == pl.String and "entity" in own_columns(table)


def user_columns(result: pl.DataFrame, described: bool) -> pl.DataFrame:
    """The inverse of `result_table`: only the user's columns, under the names that they came with."""
    ours = ["id", "entity", "confidence", *["description"] * described]
    fields = result.drop(ours, strict=False)
    bare = {name: name.removesuffix("_input") for name in fields.columns}
    return fields.rename({name: own for name, own in bare.items() if own.lower() in ours and own not in fields})
