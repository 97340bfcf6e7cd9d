"""Results as the tables that users get."""

import numpy as np
import polars as pl

from graphres.core.references import References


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
