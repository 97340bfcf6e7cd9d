"""A bibliography as it comes, one row a paper, as one reference for each author."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.errors import InputError
from graphres.core.missing import NULLS
from graphres.core.progress import say
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs.common_names import common_names
from graphres.inputs.document_columns import MENTION, MENTION_ORCID, MENTION_ORGANISATION, is_personal
from graphres.inputs.names import ORCID, as_lists, organisation_name, parse_name, without_others

#: Two orders of a name are compared by this many co-authors of each paper.
MOST_COAUTHORS = 30
#: What bibliographies write for a paper without authors.
NOBODY = ("anonymous", "[anonymous]", "anon", "anon.", "unknown", "[no author name available]", "no authors listed")


def expand(references: References, settings: Settings) -> References:
    """One reference for each name in the `settings.mentions` column, with the key `PAPER#PLACE`, counted from 1.

    The block is the surname and first initial. A column with an entry for each author, such as their ORCIDs or
    affiliations, keeps the mention's own entry. A corporate author is no namesake: its whole name decides.
    """
    fields, column = references.fields, str(settings.mentions)
    if column not in fields.columns:
        raise InputError(f"--mentions names the column {column!r}, but the columns are {', '.join(fields.columns)}.")
    if taken := [name for name in (MENTION, MENTION_ORCID, MENTION_ORGANISATION) if name in fields.columns]:
        raise InputError(f"--mentions adds a column {taken[0]!r}, and the input already has one. Rename yours.")
    lists = as_lists(fields[column])
    mentions = _mentions(lists)
    if mentions.is_empty():
        raise InputError(f"The column {column!r} holds no names. Give --mentions the column that lists the authors.")
    if nameless := len(references) - mentions["paper"].n_unique():
        example = references.keys[int(np.setdiff1d(np.arange(len(references)), mentions["paper"])[0])]
        say(f"Left out, with no name in {column!r}: {nameless:,} of {len(references):,} papers, such as {example}.")
    keys = references.keys.gather(mentions["paper"]) + "#" + (mentions["place"] + 1).cast(pl.String)
    mentions = mentions.with_columns(key=keys).sort("key")
    papers, counts = mentions["paper"].to_numpy(), _author_counts(lists)

    readable = {*references.evidence, *settings.must_match, *settings.must_differ} - {column}
    own = [_own_entries(fields[name], counts, mentions) for name in fields.columns if name in readable]
    entries = [series for series in own if series is not None]
    expanded = fields[papers].with_columns(*entries, mentions["text"].alias(MENTION))
    orcids = pl.select(pl.coalesce(_orcids(series) for series in [mentions["text"], *entries])).to_series()
    if orcids.count():
        expanded = expanded.with_columns(orcids.alias(MENTION_ORCID))
    if organisations := mentions["organisation"].drop_nulls().n_unique():
        say(f"Corporate authors: {organisations:,}. Each is one entity, known by its whole name.")
        expanded = expanded.with_columns(mentions["organisation"].alias(MENTION_ORGANISATION))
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
    columns = references.fields.columns
    return tuple(name for name in (MENTION_ORCID, MENTION_ORGANISATION) if name in columns and MENTION in columns)


def _mentions(lists: pl.Series) -> pl.DataFrame:
    """Columns `paper`, `place` in its list, `text`, `block` and, for a corporate author, `organisation`."""
    papers = pl.DataFrame({"text": lists}).with_row_index("paper").filter(pl.col("text").list.len() > 0)
    named = papers.with_columns(place=pl.int_ranges(pl.col("text").list.len())).explode("text", "place").drop_nulls()
    spellings = named["text"].unique().to_list()
    read = pl.DataFrame(map(_read, spellings), dict.fromkeys(_Spelling._fields, pl.String), orient="row")
    named = named.join(read, left_on="text", right_on="written", maintain_order="left").drop_nulls("block")
    block = pl.when(_is_turned(named)).then("turned_block").otherwise("block")
    return named.select("paper", "place", "organisation", text="name", block=block)


class _Spelling(NamedTuple):
    written: str
    name: str
    block: str | None
    organisation: str | None = None
    #: For a name that is spelled out: its words, and its words and block if its first word was the surname.
    words: str | None = None
    turned_words: str | None = None
    turned_block: str | None = None


def _read(written: str) -> _Spelling:
    text = without_others(written).strip()
    if organisation := organisation_name(text):
        return _Spelling(written, text, organisation, organisation)
    name = parse_name(text)
    if text.lower() in NOBODY or text in NULLS or not name.surname:
        return _Spelling(written, text, None)
    if not name.given or min(map(len, (*name.given, name.surname))) == 1:
        return _Spelling(written, text, name.short)
    turned = None if "," in text else name.turned.full
    return _Spelling(written, text, name.short, None, name.full, turned, name.turned.short)


def _is_turned(named: pl.DataFrame) -> pl.Series:
    """The mentions, such as `Nowak Anna`, that share a co-author with their name in the other, likelier order.

    An order is likelier if a comma settles it, or else by how common its surname is, or else by its number of mentions.
    """
    orders = (
        named.drop_nulls("words")
        .group_by("words")
        .agg(pl.col("turned_words").max(), settled=pl.col("turned_words").has_nulls(), count=pl.len())
    )
    twofold = orders.filter(~pl.col("settled")).join(orders, left_on="turned_words", right_on="words", suffix="_other")
    unlikely = [
        (row["words"], row["turned_words"])
        for row in twofold.iter_rows(named=True)
        if (False, _surname_odds(row["words"]), row["count"], row["words"])
        < (row["settled_other"], _surname_odds(row["turned_words"]), row["count_other"], row["turned_words"])
    ]
    pairs = pl.DataFrame(unlikely, {"words": pl.String, "turned_words": pl.String}, orient="row")
    authors = named.filter(pl.col("place") < MOST_COAUTHORS).select("paper", coauthor="block")
    wanted = named.filter(pl.col("words").is_in([words for pair in unlikely for words in pair]))
    company = wanted.join(authors, on="paper").filter(pl.col("coauthor") != pl.col("block")).select("words", "coauthor")
    company = company.unique()
    shared = pairs.join(company, on="words").join(
        company.rename({"words": "turned_words"}), on=["turned_words", "coauthor"]
    )
    return named["words"].is_in(shared["words"].implode()).fill_null(False)


def _surname_odds(full: str) -> float:
    """How much commoner the parts of `Name.full` are as surname and given name than the other way round."""
    known, (surname, given) = common_names(), full.split(" ")
    as_read = (1 + known.surnames.get(surname, 0)) * (1 + known.given.get(given, 0))
    return as_read / ((1 + known.surnames.get(given, 0)) * (1 + known.given.get(surname, 0)))


def _author_counts(lists: pl.Series) -> pl.Series:
    """The length of each list, less an entry that only says "et al."."""
    last = lists.list.last()
    cut_short = [text for text in last.drop_nulls().unique() if text and not without_others(text)]
    return lists.list.len() - last.is_in(cut_short).fill_null(False)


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
