"""Which job an input is, told from its contents: a table of records, or pages or papers by an ambiguous name."""

import re
from collections.abc import Sequence

import polars as pl

from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs.document_columns import URL, as_text, kind_by_name, share_matching
from graphres.inputs.headers import find
from graphres.inputs.names import as_lists, has_name_shape, looks_personal, parse_name

#: Each job, and what a run says of it.
JOBS = {
    "tables": "records, matched by their columns",
    "pages": "pages about people who share a name",
    "papers": "papers by authors who share a name",
}
#: This many references, evenly spaced in the order of their keys, are looked at.
SAMPLE = 200
#: A text of this many words is a page rather than a note, even if it does not name its person.
PAGE_WORDS = 30

_TAG = r"(?i)</?(html|head|body|title|p|div|span|a|br|h\d|table|li)\b[^<>]*>"
_WHOLE_PAGE = r"(?i)<(!doctype html|html|head|body)\b"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_SAYS_AUTHORS = re.compile("auth|auteur|autor|contributor|collaborator|inventor", re.IGNORECASE)


def job_of(references: References, settings: Settings) -> str:
    """The job that the settings name, if the references can do it, or else the one that their contents suggest."""
    if settings.job is not None and settings.job not in JOBS:
        raise InputError(f"job: there is no job {settings.job!r}. There are {', '.join(JOBS)}.")
    if references.documents is not None:
        if settings.job not in (None, "pages"):
            raise InputError(f"A folder of pages cannot be resolved with --job {settings.job}. Leave --job out.")
        return "pages"
    if settings.job == "pages":
        raise InputError("--job pages needs a folder of pages, or a column with each page's text or HTML.")
    if settings.job == "papers" and references.blocks is None:
        raise InputError("--job papers needs the ambiguous name's column in --block, or the authors' in --mentions.")
    return settings.job or ("tables" if author_column(references, settings) is None else "papers")


def author_column(references: References, settings: Settings) -> str | None:
    """The column that lists each paper's authors, with its block's name among them or without."""
    if settings.mentions:
        return settings.mentions
    if references.blocks is None:
        return None
    step = max(1, len(references) // SAMPLE)
    return _author_column(
        references.blocks.gather_every(step), references.fields.gather_every(step), references.evidence, settings
    )


def _author_column(blocks: pl.Series, sample: pl.DataFrame, columns: Sequence[str], settings: Settings) -> str | None:
    if given := [column for column in columns if settings.columns.get(column) == "authors"]:
        return given[0]
    names = [parse_name(block or "") for block in blocks]
    lists_of_people = []
    for column in sorted(columns, key=lambda column: not _SAYS_AUTHORS.search(column)):
        lists = as_lists(sample[column] if sample[column].dtype != pl.String else sample[column].str.head(2000))
        rows = [(name, list(filter(None, row))) for name, row in zip(names, lists.to_list(), strict=True) if row]
        if 4 * len(rows) <= len(names):
            continue
        holding = [row for name, row in rows if name.surname and any(name.stands_for(parse_name(e)) for e in row)]
        shared = sum(sum(map(has_name_shape, row)) > 1 for row in holding)
        if 2 * len(holding) > len(rows) and 4 * shared > len(holding):
            return column
        entries = [entry for _, row in rows for entry in row]
        if _SAYS_AUTHORS.search(column):
            is_people = 2 * sum(map(has_name_shape, entries)) > len(entries)
        else:
            is_people = 4 * len(entries) > 5 * len(rows) and 2 * sum(map(looks_personal, entries)) > len(entries)
        lists_of_people += [(column, len(entries) > len(rows))] * is_people
    if not lists_of_people:
        return None
    # The lists leave the block's name out. Films by director look the same, so something else must say "papers".
    column, several = lists_of_people[0]
    scholarly = _SAYS_AUTHORS.search(column) or "venue" in map(kind_by_name, columns)
    return column if settings.job == "papers" or (several and scholarly and _are_people(blocks, settings)) else None


def _are_people(blocks: pl.Series, settings: Settings) -> bool:
    """Whether the blocks are people's names, and not those of venues, towns or firms."""
    names = blocks.drop_nulls().unique().to_list()
    header = re.sub(r"[\W_]", "", settings.block or "").lower()
    says_person = header in ("name", "fullname", "person", "query") or _SAYS_AUTHORS.search(header)
    return 2 * sum(map(has_name_shape if says_person else looks_personal, names)) > len(names)


def body_columns(table: pl.DataFrame, rows: Ints, free: Sequence[str], settings: Settings) -> dict[str, str]:
    """If the table's rows are pages, the columns that hold their `html` and their `text`. Otherwise nothing.

    `rows` is the order of the keys, and `free` are the columns to which the settings give no other part.
    """
    texts = [column for column in free if table[column].dtype == pl.String]
    headed = {kind: column for kind in ("html", "text") if (column := find(texts, kind))}
    if settings.job not in (None, "pages") or settings.mentions or not (texts and table.height):
        return {}
    if not (settings.job or settings.block or "html" in headed):
        return {}
    sample = table[rows[:: max(1, len(rows) // SAMPLE)]]
    longest = max(texts, key=lambda column: (sample[column].str.len_bytes().sum(), column))
    bodies = headed
    if longest not in headed.values() and not any(_words(sample[column]) > 2 for column in headed.values()):
        bodies = {"html" if share_matching(sample[longest].drop_nulls(), _TAG) > 0.5 else "text": longest}
    others = [column for column in free if column not in bodies.values()]
    if settings.job or _are_pages(sample, list(bodies.values()), others, bodies == headed, settings):
        return bodies
    return {}


def _are_pages(sample: pl.DataFrame, bodies: list[str], others: list[str], headed: bool, settings: Settings) -> bool:
    """`headed` is whether the bodies' columns are called `html` or `text`, which counts for something."""
    sample = sample.with_columns(pl.coalesce(bodies).alias(bodies[0])).drop_nulls(bodies[0])
    body = sample[bodies[0]]
    are_records = sum(_identifies(sample[column]) for column in others) > 1
    if share_matching(body, _WHOLE_PAGE) > 0.5 and not are_records:
        return True
    if settings.block is None:
        return share_matching(body, _TAG) > 0.5 and not any(_identifies(sample[column]) for column in others)
    blocks = as_text(sample[settings.block])
    if _author_column(blocks, sample, [*others, *bodies], settings):
        return False
    surnames = [(block or "").partition(",")[0].split()[-1:] for block in blocks.str.to_lowercase()]
    naming = sum(bool(last) and last[0] in text for last, text in zip(surnames, body.str.to_lowercase(), strict=True))
    named, long = 2 * naming > len(body), _words(body) >= PAGE_WORDS
    if headed and not are_records:
        return long or (named and _words(body) > 2) or (_words(body) > 2 and _are_people(blocks, settings))
    return long and (named or not are_records) and _are_people(blocks, settings)


def _words(texts: pl.Series) -> int:
    """The median number of words, where each character of an unspaced script is one."""
    counts = texts.drop_nulls().str.head(5000).str.count_matches(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
    return int(counts.sort()[len(counts) // 2]) if len(counts) else 0


def _identifies(column: pl.Series) -> bool:
    """Whether a column is like a record's name, address or phone: short and varied, and no part of a search result."""
    values = as_text(column).drop_nulls()
    if kind_by_name(column.name) in ("title", "summary") or 3 * values.n_unique() <= len(values) or _words(values) > 6:
        return False
    return len(values) > 0 and share_matching(values, rf"{URL}|^\d{{1,4}}$|^\d{{4}}-\d\d-\d\d") < 0.5
