"""RIS, BibTeX, Web of Science and PubMed exports, under the same columns, so that they can be resolved together."""

import logging
import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import limits
from graphres.inputs.values import LIST

#: A record's values by tag.
Tagged = dict[str, list[str]]

#: For each column, the tags that fill it in RIS, Web of Science, PubMed and BibTeX. The first one found counts.
TAGS = {
    "id": ("ID AN", "UT", "PMID", "key"),
    "title": ("TI T1 CT BT", "TI", "TI BTI", "title"),
    "authors": ("AU A1", "AF AU", "FAU AU", "author"),
    "year": ("PY Y1 DA", "PY EA", "DP", "year date"),
    "journal": ("JF T2 JO JA J2 J1 BT", "SO", "JT TA BTI", "journal journaltitle booktitle school institution"),
    "volume": ("VL", "VL", "VI", "volume"),
    "issue": ("IS", "IS", "IP", "number issue"),
    "pages": ("SP", "BP AR", "PG", "pages"),
    "doi": ("DO DI", "DI", "AID LID", "doi"),
    "pmid": ("", "PM", "PMID", "pmid"),
    "abstract": ("AB N2", "AB", "AB", "abstract"),
    "keywords": ("KW", "DE", "OT MH", "keywords author_keywords"),
    "affiliations": ("AD", "C1", "AD", "affiliation affiliations"),
    "publisher": ("PB", "PU", "PB", "publisher"),
    "url": ("UR", "", "", "url"),
}
RIS, WEB_OF_SCIENCE, PUBMED, BIBTEX = range(4)
LAST_PAGE = {RIS: "EP", WEB_OF_SCIENCE: "EP"}
ORGANISATIONS = {WEB_OF_SCIENCE: ("CA", "GP"), PUBMED: ("CN",)}
LISTS = ("authors", "keywords")

_STARTS = {
    RIS: rb"(?m)^TY {1,2}- ?\w",
    WEB_OF_SCIENCE: rb"\A\s*(FN .*\s+VR 1|PT [A-Z]\s+[A-Z]{2} |PT\tAU\t)",
    PUBMED: rb"\A\s*PMID- ?\d",
    BIBTEX: rb"(?m)^\s*@[A-Za-z]+\s*[{(]",
}
_SUFFIXES = {".ris": RIS, ".ciw": WEB_OF_SCIENCE, ".nbib": PUBMED, ".bib": BIBTEX, ".bibtex": BIBTEX}
#: Exports may open with a few lines about their provider.
_START_BYTES = 2000
_PIECE = r'[\w:-]+|"[^"]*"|\{[^{}]*\}'
_AFTER_TAG = "  - "
_END = f"ER{_AFTER_TAG}"


def read(data: bytes, suffix: str, origin: str) -> pl.DataFrame | None:
    """The papers, or None if the text is no bibliography. A column that no paper fills is left out."""
    start = data[:_START_BYTES].replace(b"\r", b"\n").replace("\xa0".encode(), b" ")
    starts = {kind: found.start() for kind, pattern in _STARTS.items() if (found := re.search(pattern, start))}
    if suffix in (".csv", ".tsv"):  # a cell may quote a citation
        starts = {kind: at for kind, at in starts.items() if not start[:at].strip()}
    kind = min(starts, key=starts.__getitem__, default=_SUFFIXES.get(suffix))
    if kind is None:
        return None
    text = re.sub(r"\r+\n?", "\n", data.decode()).replace("\ufeff", "").replace("\xa0", " ")
    records = list(_PARSERS[kind](text, origin))
    limits.check_shape(len(records), len(TAGS), origin, len(data))
    schema = {column: LIST if column in LISTS else pl.String() for column in TAGS}
    papers = [_paper(record, kind) for record in records]
    table = pl.DataFrame({column: [paper[column] for paper in papers] for column in TAGS}, schema)
    # Reference managers repeat and omit their own numbers. The records are then known by their contents.
    if table["id"].has_nulls() or table["id"].is_duplicated().any():
        table = table.drop("id")
    if not (filled := [column for column in table if column.count()]):
        raise InputError(f"{origin} holds no references in RIS, BibTeX, or the text of Web of Science or PubMed.")
    return pl.DataFrame(filled)


def _paper(record: Tagged, kind: int) -> dict[str, Any]:
    values = {
        column: next((found for tag in tags[kind].split() if (found := _tidy(record.get(tag, ())))), [])
        for column, tags in TAGS.items()
    }
    paper: dict[str, Any] = {column: " ".join(found) or None for column, found in values.items()}
    pages = [*values["pages"][:1], *_tidy(record.get(LAST_PAGE.get(kind, ""), ()))[:1]]
    keywords = " ".join(values["keywords"]) if kind == WEB_OF_SCIENCE else ";".join(values["keywords"])
    return paper | {
        "authors": _authors(record, kind, values["authors"]) or None,
        "year": _first(r"(?<!\d)(?:1[5-9]|20)\d\d", values["year"]),
        "pages": _page_range("-".join(pages)) if values["pages"] else None,
        "doi": _first(r"10\.\d{4,}/\S+", values["doi"]),
        "keywords": _tidy(keywords.split("," if kind == BIBTEX and ";" not in keywords else ";")) or None,
        "affiliations": "; ".join(dict.fromkeys(values["affiliations"])) or None,
        "url": _first(r"\S+", values["url"]),
    }


def _authors(record: Tagged, kind: int, people: list[str]) -> list[str]:
    """An organisation is in braces, as in BibTeX. EndNote marks one with a last comma."""
    organisations = [name for tag in ORGANISATIONS.get(kind, ()) for name in _tidy(record.get(tag, ()))]
    names = [f"{{{name.rstrip(',')}}}" if name.endswith(",") and name.count(",") == 1 else name for name in people]
    return [*names, *(f"{{{name}}}" for name in organisations)]


def _tidy(values: Iterable[str]) -> list[str]:
    return [tidy for value in values if (tidy := " ".join(value.split()))]


def _first(pattern: str, values: list[str]) -> str | None:
    return found[0] if (found := re.search(pattern, " ".join(values))) else None


def _page_range(pages: str) -> str:
    """`1123-1129` for PubMed's `1123-9` and BibTeX's `1123--1129`."""
    if found := re.fullmatch(r"(\d+) ?[-–—]+ ?(\d+)", pages):
        first, last = found.groups()
        return f"{first}-{first[: max(0, len(first) - len(last))]}{last}"
    return re.sub("[-–—]+", "-", pages)


def _tagged(text: str, first_tag: str, line: str, lists: Container[str] = ()) -> list[Tagged]:
    """Records of tagged lines, by rispy. `line` matches a tag and its value.

    Any other line goes on with the value above it, but under a tag in `lists` it is another value.
    """
    import rispy

    wanted = [*TAGS.values(), *ORGANISATIONS.values(), LAST_PAGE.values()]
    tags = {first_tag, *(tag for some in wanted for tag in " ".join(some).split())}

    class Parser(rispy.RisParser):
        START_TAG = first_tag

        def parse_line(self, line: str) -> tuple[str | None, str]:
            tag, _, value = line.partition(_AFTER_TAG)
            return tag, value

    lines = _whole_lines(text, first_tag, re.compile(line), lists)
    parser = Parser(
        mapping={tag: tag for tag in tags},
        list_tags=list(tags - {first_tag}),
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    return [record | {first_tag: [record[first_tag]]} for record in parser.parse_lines(lines)]


def _whole_lines(text: str, first_tag: str, pattern: re.Pattern[str], lists: Container[str]) -> Iterator[str]:
    """In RIS's own form. rispy would make a wrapped line another author, and drop a record that has no end tag."""
    tag, is_open = "", False
    pieces: list[str] = []
    for line in text.split("\n"):
        found = pattern.match(line)
        if not found and tag not in lists:
            pieces.append(line)
            continue
        yield " ".join(pieces)
        tag, value = found.groups() if found else (tag, line)
        if tag == first_tag and is_open:
            yield _END
        pieces, is_open = [f"{tag}{_AFTER_TAG}{value}"], tag == first_tag or (is_open and tag != "ER")
    yield from (" ".join(pieces), _END)


def _ris(text: str, origin: str) -> Iterable[Tagged]:
    return _tagged(text, "TY", r"([A-Z][A-Z0-9]) {1,2}[-–](?: |$)(.*)", ["KW"])


def _pubmed(text: str, origin: str) -> Iterable[Tagged]:
    for record in _tagged(text, "PMID", r"(?=.{4}[-–])([A-Z]{2,4}) *[-–] ?(.*)"):
        yield record | {"MH": [term.replace("*", "") for term in record.get("MH", ())]}


def _web_of_science(text: str, origin: str) -> Iterable[Tagged]:
    if not text.lstrip().startswith("PT\t"):
        return _tagged(text, "PT", r"([A-Z][A-Z0-9])(?: |$)(.*)", ["AU", "AF", "CA", "GP", "C1"])
    # The tab-delimited export has the tags for its header, and never quotes a cell.
    tags, *rows = (line.strip(" ").split("\t") for line in text.split("\n") if line.strip())
    return (
        {
            tag: cell.split(";") if tag in ("AU", "AF", "CA", "GP") else [cell]
            for tag, cell in zip(tags, row, strict=False)
        }
        for row in rows
        if row != tags
    )


def _bibtex(text: str, origin: str) -> Iterable[Tagged]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    for key, fields in _bibtex_entries(text, origin):
        record = {tag: [_from_latex(value)] for tag, value in fields.items() if tag not in ("doi", "url", "file")}
        record |= {tag: [re.sub(r"[\\{}]", "", fields[tag])] for tag in ("doi", "url") if tag in fields}
        names = split_multiple_persons_names(" ".join(fields.get("author", "").split()))
        yield record | {"key": [key], "author": [_bibtex_name(name) for name in names if name != "others"]}


def _bibtex_entries(text: str, origin: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each entry's key and fields. Exports repeat keys, which BibTeX itself forbids."""
    import bibtexparser
    from bibtexparser.middlewares import default_parse_stack
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    parsed = bibtexparser.parse_string(text, parse_stack=[])
    entries = []
    for block in parsed.blocks:
        entry = block
        while isinstance(entry, ParsingFailedBlock):
            entry = entry.ignore_error_block  # type: ignore[assignment]
        if entry is None:
            raise InputError(f"{origin}, line {(block.start_line or 0) + 1:,}: this entry is not valid BibTeX.")
        if isinstance(entry, Entry):
            entries.append(entry)
    strings = {string.key.lower(): string.value for string in parsed.strings}
    for field in (field for entry in entries for field in entry.fields):
        field.value = _concatenated(field.value, strings)
    numbered = [Entry(entry.entry_type, str(number), entry.fields) for number, entry in enumerate(entries)]
    library = bibtexparser.Library([*parsed.strings, *numbered])
    for step in default_parse_stack(allow_inplace_modification=True):
        library = step.transform(library)
    for given, entry in zip(entries, library.entries, strict=True):
        yield given.key, {field.key.lower(): str(field.value) for field in entry.fields}


def _concatenated(value: str, strings: dict[str, str]) -> str:
    """`{Night Studies}` for `night # " Studies"`, which bibtexparser leaves as it is."""
    if "#" not in value or not re.fullmatch(rf"(?:{_PIECE})(?:\s*#\s*(?:{_PIECE}))+", value):
        return value
    pieces = (strings.get(piece.lower(), piece) for piece in re.findall(_PIECE, value))
    return "{" + "".join(piece[1:-1] if piece.startswith(('"', "{")) else piece for piece in pieces) + "}"


def _bibtex_name(name: str) -> str:
    is_organisation = re.fullmatch(r"\{(?:[^{}]|\{[^{}]*\})*\}", name) is not None
    return f"{{{_from_latex(name)}}}" if is_organisation else _from_latex(name)


def _from_latex(value: str) -> str:
    """In an export, a bare `%` or `&` is text, and not a comment or a column of a table."""
    if "\\" not in value:
        return value.replace("{", "").replace("}", "").replace("~", " ")
    return _latex_reader()(re.sub(r"(?<!\\)([%&])", r"\\\1", value))


@cache
def _latex_reader() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    return LatexNodes2Text().latex_to_text


_PARSERS: dict[int, Callable[[str, str], Iterable[Tagged]]] = {
    RIS: _ris,
    WEB_OF_SCIENCE: _web_of_science,
    PUBMED: _pubmed,
    BIBTEX: _bibtex,
}
