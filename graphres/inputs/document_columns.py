"""What each column of a table of pages or papers holds, told from its values and, failing that, its name."""

import re

import polars as pl

from graphres.core.errors import InputError

#: The columns that `--mentions` adds.
MENTION, MENTION_ORCID, MENTION_ORGANISATION = "mention", "mention_orcid", "mention_organisation"
#: This many values of a column, evenly spaced, are looked at.
SAMPLE = 1000

URL = r"^(?i:https?://|www\.)\S+$"

PAGE_KINDS = ("url", "title", "summary")
PAPER_KINDS = ("authors", "name", "title", "summary", "keywords", "venue", "affiliation", "email", "year", "other")

_NAMED = {
    "email": "e.?mail",
    "affiliation": r"affil|^aff|\borg|organi[sz]|instit|depart|\bdept|universit|address|employer",
    "venue": r"venue|journal|conf|booktitle|proceedings|source|publisher|container|published|outlet|\bjconf",
    "keywords": r"keyword|\btags?\b|subject|mesh|topic|categor|concept|\bterms",
    "summary": "abstract|summary|snippet|description",
    "title": "tit[lerou]|head",
}
_INSTITUTION = r"(?i)univ|instit|\bdep(t|art)|college|school|hospital|\blab|\binc\b|cent(er|re)"


def is_personal(column: str) -> bool:
    """Whether a column of this name may have an entry for each author."""
    return kind_by_name(column) in ("email", "affiliation") or "author" in column.lower()


def as_text(values: pl.Series) -> pl.Series:
    return values if values.dtype == pl.String else values.list.join("; ")


def page_kinds(fields: pl.DataFrame, given: dict[str, str]) -> dict[str, str]:
    kinds = {}
    for column in fields.columns:
        if share_matching(_sample(fields[column]), URL) > 0.5:
            kinds[column] = "url"
        else:
            kinds[column] = "title" if kind_by_name(column) == "title" else "summary"
    return _overridden(kinds, given, PAGE_KINDS)


def paper_kinds(fields: pl.DataFrame, authors: str | None, given: dict[str, str]) -> dict[str, str]:
    kinds = {column: _paper_kind(fields[column]) for column in fields.columns}
    return _overridden(kinds | ({authors: "authors"} if authors else {}), given, PAPER_KINDS)


def _paper_kind(column: pl.Series) -> str:
    values = _sample(column)
    if share_matching(values, r"^(1[5-9]|20)\d\d(\.0|[-/]\d\d?([-/]\d\d?)?)?$") > 0.7:
        return "year"
    if share_matching(values, r"\w@\w") > 0.5:
        return "email"
    if named := kind_by_name(column.name):
        return named
    if share_matching(values, r"\p{L}{2}") < 0.5 or share_matching(values, r"^\S*\d\S*$") > 0.7:
        return "other"
    if share_matching(values, _INSTITUTION) > 0.4:
        return "affiliation"
    if column.dtype != pl.String:
        return "keywords"
    if share_matching(values, r"(\S+\s+){40}") > 0.5:
        return "summary"
    # Many papers share a venue, and only one paper's mentions share a title.
    counts = as_text(column).drop_nulls().unique_counts().to_numpy()
    if counts[counts > 10].sum() < 0.1 * counts.sum() and share_matching(values, r"(\S+\s+){3}") > 0.7:
        return "title"
    return "venue" if len(counts) > 10 else "other"


def kind_by_name(column: str) -> str | None:
    spaced = column.lower().replace("_", " ")
    return next((kind for kind, pattern in _NAMED.items() if re.search(pattern, spaced)), None)


def _sample(column: pl.Series) -> pl.Series:
    values = column.drop_nulls()
    return as_text(values.gather_every(max(1, len(values) // SAMPLE)))


def share_matching(values: pl.Series, pattern: str) -> float:
    return float(values.str.contains(pattern).sum()) / max(1, len(values))


def _overridden(kinds: dict[str, str], given: dict[str, str], known: tuple[str, ...]) -> dict[str, str]:
    for column, kind in given.items():
        if column in kinds and kind not in known:
            raise InputError(f"The column {column!r} cannot be a {kind!r} here. Choose from {', '.join(known)}.")
    return {column: given.get(column, kind) for column, kind in kinds.items()}
