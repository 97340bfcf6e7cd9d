"""Golden records: the best value of each field in each entity, and the reference that it came from."""

import polars as pl

from graphres.core.missing import NA, PLACEHOLDER
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs.headers import unused
from graphres.inputs.results import beside
from graphres.tables.kinds import dates


def golden_records(references: References, members: pl.DataFrame, settings: Settings, described: bool) -> pl.DataFrame:
    """A row for each entity, in the order of their first references.

    A value wins by its source's preference, then by being newest, where the settings ask for those; then by how many
    of the entity's references have it; then by being the longer. Blanks and placeholders never win.
    """
    rows = members.select("entity", "confidence", "name", id=references.keys, row=references.rows)
    rows = rows.with_columns(preference=_preference(references, settings), recency=_recency(references, settings))
    entities = rows.group_by("entity").agg(pl.len().alias("size"), pl.first("name"), pl.min("row")).sort("row")
    order = entities.select("entity")
    columns = _by_attribute(references.fields, settings.attributes)
    fields, taken = [], {column.name for column in columns}
    for column in columns:
        text = _text(column).str.strip_chars().str.to_lowercase()
        offers = rows.with_columns(value=column, text=text).filter(~text.str.contains(PLACEHOLDER))
        votes, length = pl.len().over("entity", "text"), pl.col("text").str.len_chars()
        ranked = offers.sort(
            pl.col("text") == NA.lower(),
            "preference",
            "recency",
            votes,
            length,
            "confidence",
            "id",
            descending=[False, False, *[True] * 4, False],
            nulls_last=True,
        )
        best = order.join(ranked.unique("entity", keep="first"), on="entity", how="left", maintain_order="left")
        origin = f"{column.name}_from"
        while origin in taken:
            origin += "_"
        taken.add(origin)
        fields += [best["value"].alias(column.name), best["id"].alias(origin)]
    own = entities.select("entity", "size", *([pl.col("name").alias("description")] if described else []))
    return beside(own, pl.DataFrame(fields))


def _by_attribute(fields: pl.DataFrame, attributes: dict[str, list[list[str]]]) -> list[pl.Series]:
    """The columns, with one in place of all those that spell an attribute in different ways, where the first stood."""
    columns = {column.name: column for column in fields}
    for name, ways in attributes.items():
        ways = [way for way in ways if way and all(column in columns for column in way)]
        if len(ways) < 2:
            continue
        members = {column for way in ways for column in way}
        values = [_joined([columns[column] for column in way]) for way in ways]
        if len({value.dtype for value in values}) > 1:
            values = [_text(value) for value in values]
        merged = pl.select(pl.coalesce(values).alias(unused(name, columns.keys() - members))).to_series()
        first = next(column for column in columns if column in members)
        kept = [merged if key == first else column for key, column in columns.items() if key not in members - {first}]
        columns = {column.name: column for column in kept}
    return list(columns.values())


def _joined(parts: list[pl.Series]) -> pl.Series:
    """The parts that say something, with spaces between them, or null."""
    said = [pl.when(~_text(part).str.to_lowercase().str.contains(PLACEHOLDER)).then(part) for part in parts]
    if len(parts) == 1:
        return pl.select(said[0]).to_series()
    texts = [_text(pl.select(part).to_series()).str.strip_chars() for part in said]
    return pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True)).to_series().replace("", None)


def _text(column: pl.Series) -> pl.Series:
    return column.list.join("; ") if column.dtype == pl.List else column


def _preference(references: References, settings: Settings) -> pl.Series | pl.Expr:
    if references.sources is None or not settings.prefer_sources:
        return pl.lit(0)
    return references.sources.replace_strict(
        {name: place for place, name in enumerate(settings.prefer_sources)}, default=None
    )


def _recency(references: References, settings: Settings) -> pl.Series | pl.Expr:
    """A rank that rises with time, for a column of numbers or of dates. The time of day breaks ties."""
    if settings.newest is None:
        return pl.lit(0)
    text = references.fields[settings.newest].cast(pl.String).str.strip_chars().str.to_lowercase()
    text = text.set(text.str.contains(PLACEHOLDER).fill_null(False), None)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers
    return dates.instants(text).rank("dense")
