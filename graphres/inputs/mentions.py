"""A bibliography as it comes, one row a paper, as one reference for each author."""

from dataclasses import replace

import numpy as np
import polars as pl

from graphres.core.errors import InputError
from graphres.core.progress import say
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs.document_columns import MENTION, MENTION_ORCID, is_personal
from graphres.inputs.names import ORCID, as_lists, parse_name


def expand(references: References, settings: Settings) -> References:
    """One reference for each name in the `settings.mentions` column, with the key `PAPER#PLACE`, counted from 1.

    The block is the surname and first initial. A column with an entry for each author, such as their ORCIDs or
    affiliations, keeps the mention's own entry.
    """
    fields, column = references.fields, str(settings.mentions)
    if column not in fields.columns:
        raise InputError(f"--mentions names the column {column!r}, but the columns are {', '.join(fields.columns)}.")
    if taken := [name for name in (MENTION, MENTION_ORCID) if name in fields.columns]:
        raise InputError(f"--mentions adds a column {taken[0]!r}, and the input already has one. Rename yours.")
    mentions = _mentions(as_lists(fields[column]))
    if mentions.is_empty():
        raise InputError(f"The column {column!r} holds no names. Give --mentions the column that lists the authors.")
    if nameless := len(references) - mentions["paper"].n_unique():
        say(f"Left out {nameless:,} rows that have no name in {column!r}.")
    keys = references.keys.gather(mentions["paper"]) + "#" + (mentions["place"] + 1).cast(pl.String)
    mentions = mentions.with_columns(key=keys).sort("key")
    papers, counts = mentions["paper"].to_numpy(), as_lists(fields[column]).list.len()

    readable = {*references.evidence, *settings.must_match, *settings.must_differ} - {column}
    own = [_own_entries(fields[name], counts, mentions) for name in fields.columns if name in readable]
    entries = [series for series in own if series is not None]
    expanded = fields[papers].with_columns(*entries, mentions["text"].alias(MENTION))
    orcids = pl.select(pl.coalesce(_orcids(series) for series in [mentions["text"], *entries])).to_series()
    if orcids.count():
        expanded = expanded.with_columns(orcids.alias(MENTION_ORCID))
    blocks = _blocks(mentions["block"], orcids)
    if references.blocks is not None:
        blocks = references.blocks.gather(papers) + ": " + blocks
    order = np.lexsort((mentions["place"].to_numpy(), references.rows[papers]))
    return replace(
        references,
        keys=mentions["key"].alias(references.keys.name),
        fields=expanded,
        evidence=(*references.evidence, MENTION),
        rows=np.argsort(order).astype(references.rows.dtype),
        blocks=blocks,
        sources=None if references.sources is None else references.sources.gather(papers),
        siblings=references.keys.gather(papers),
        documents=None,
    )


def deciding_columns(references: References) -> tuple[str, ...]:
    """The columns in which equal values are one entity and unequal values never are."""
    return (MENTION_ORCID,) if {MENTION, MENTION_ORCID} <= set(references.fields.columns) else ()


def _mentions(lists: pl.Series) -> pl.DataFrame:
    """Columns `paper`, `place` in its list, `text` and `block`."""
    papers = pl.DataFrame({"text": lists}).with_row_index("paper").filter(pl.col("text").list.len() > 0)
    named = papers.with_columns(place=pl.int_ranges(pl.col("text").list.len())).explode("text", "place").drop_nulls()
    blocks = [None if text.strip() == "others" else parse_name(text).short or None for text in named["text"]]
    return named.with_columns(block=pl.Series(blocks, dtype=pl.String)).drop_nulls()


def _own_entries(values: pl.Series, counts: pl.Series, mentions: pl.DataFrame) -> pl.Series | None:
    """Each mention's entry, if the column is about the authors; null where it is not clear whose an entry is."""
    has_orcids = _orcids(values.list.join(" ") if values.dtype != pl.String else values).count() > 0
    if not (has_orcids or is_personal(values.name)):
        return None
    lists = as_lists(values, commas=has_orcids)
    aligned = lists.list.len() == counts
    if not has_orcids and 2 * aligned.filter(counts > 1).sum() <= aligned.filter(counts > 1).count():
        return None
    entries = lists.gather(mentions["paper"]).list.get(mentions["place"], null_on_oob=True).replace("", None)
    return pl.select(pl.when(aligned.gather(mentions["paper"])).then(entries).alias(values.name)).to_series()


def _orcids(texts: pl.Series) -> pl.Series:
    return texts.str.extract(rf"\b({ORCID})\b").str.to_uppercase().replace("0000-0000-0000-0000", None)


def _blocks(names: pl.Series, orcids: pl.Series) -> pl.Series:
    """Mentions with one ORCID share its commonest block, so that it decides across a change of name."""
    block, orcid = pl.col("block"), pl.col("orcid")
    shared = pl.when(orcid.is_null()).then(block).otherwise(block.mode().min().over(orcid))
    return pl.DataFrame({"block": names, "orcid": orcids}).select(shared).to_series()
