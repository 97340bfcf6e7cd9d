"""The retrieval models of pages (Stein and Meyer zu Eissen, section 2.1, and what their section 3 leaves for later)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints, mixed, text_hashes
from graphres.namesakes.retrieval import regions
from graphres.namesakes.retrieval.bags import Bag, View
from graphres.namesakes.retrieval.batch import Batch, NameTerms, Reading
from graphres.namesakes.retrieval.boilerplate import LINK_SHINGLE, repeated_runs, repeated_words
from graphres.namesakes.retrieval.lexicon import CUE, GENRE, GENRES, ROLE, STOP_WORD
from graphres.namesakes.retrieval.pages import Listing, Page, read_page
from graphres.namesakes.retrieval.words import AT, CAPITAL, COMMA, LETTER, NEW_PART, NEW_RUN, NUMBER, STOP, joined

VIEWS = {
    "page": View("page", 1.0),
    "theme": View("page", 0.5, local=0, background=2),
    "region": View("region", 1.0),
    "surroundings": View("surroundings", 1.0, local=0.5, background=1.5),
    "phrases": View("phrases", 0.3),
    "entities": View("entities", 0.7, local=0.5),
    "bigrams": View("bigrams", 1.0, local=0.5),
    "heading": View("heading", 0.3),
    "links": View("links", 0.2),
    "site": View("site", 0.05),
    "addresses": View("addresses", 0.2),
    "middle-names": View("middle-names", 0.05, background=0),
    "genre": View("genre", 0.0, local=0, background=0),
}

#: The words on either side of a mention that make a phrase, a region and its surroundings.
PHRASE, REGION, SURROUNDINGS = 6, 25, 200
#: A word this far from a mention counts half in the surroundings. A pair of words, however far, keeps this weight.
HALF_WEIGHT, FAR_WEIGHT = 50, 0.3
#: A page is clearly of a genre when this share of its words are the genre's. A short page counts as this much longer.
GENRE_DENSITY, SHORT_PAGE = 0.05, 50
LEAST_GENRE = 0.01


class _Stream(NamedTuple):
    """The words of all pages, end to end. See `Page`."""

    rows: Ints
    keys: Ints
    flags: Ints
    classes: Ints
    parts: Ints
    distance: Ints
    beside: Bools
    heading: Bools


def read_pages(batch: Batch) -> Reading:
    assert batch.documents is not None
    targets = [regions.Target.of(name) for name in batch.names]
    listed = (*batch.documents.select("file", "html", "text"), *map(batch.text, ("url", "title", "summary")))
    listings = map(Listing._make, zip(*listed, strict=True))
    pages = [
        read_page(listing, targets[block], batch.encoding)
        for listing, block in zip(listings, batch.blocks, strict=True)
    ]
    stream = _Stream(
        _rows([len(page.keys) for page in pages]),
        *(np.concatenate([getattr(page, part) for page in pages]) for part in _Stream._fields[1:]),
    )
    genres = _genres(stream, len(pages))
    boilerplate = _boilerplate(stream, batch.blocks)
    measures = _measures(stream, pages, boilerplate, genres)
    own = np.flatnonzero(~boilerplate)
    bags = _word_bags(_Stream(*(array[own] for array in stream))) | _link_bags(pages, batch.blocks)
    bags["middle-names"] = Bag(_rows([len(p.middle) for p in pages]), np.concatenate([p.middle for p in pages]))
    rows, genre = np.nonzero(genres > LEAST_GENRE)
    bags["genre"] = Bag(rows, mixed(genre.astype(np.uint64)), genres[rows, genre])
    notes = {note: [getattr(page, note) or None for page in pages] for note in ("title", "url", "excerpt")}
    return Reading(
        bags,
        measures,
        NameTerms("page", *(np.array([target.words[part] for target in targets]) for part in (0, -1))),
        pl.DataFrame(notes, dict.fromkeys(notes, pl.String)).with_columns(caption=pl.coalesce("title", "url")),
        traits=[[page.roles for page in pages], [page.names for page in pages]],
        classes=np.full(len(pages), -1),
        unreadable=[row for row, page in enumerate(pages) if not page.readable],
    )


def _rows(lengths: list[int]) -> Ints:
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _word_bags(stream: _Stream) -> dict[str, Bag]:
    content = np.flatnonzero(((stream.classes & STOP_WORD) | stream.parts | (stream.flags & LETTER)) == 0)
    rows, keys, flags, classes, _, distance, _, heading = (array[content] for array in stream)
    closeness = np.where(heading, np.float32(1), 1 / (1 + distance / np.float32(HALF_WEIGHT)))
    weight = FAR_WEIGHT + (1 - FAR_WEIGHT) * closeness
    # Each word with the one before it, across stop words: "University of Leeds" is one pair.
    pairs = joined(np.roll(keys, 1), keys)
    before = np.roll(flags, 1)
    follows = np.diff(rows, prepend=-1) == 0
    linked = follows & (flags & (COMMA | STOP | NEW_RUN) == 0)
    region = (distance <= REGION) | heading
    named = (flags & CAPITAL > 0) & linked & (before & CAPITAL > 0)
    stated = (distance <= REGION) & ((classes & ROLE > 0) | _after(classes & CUE > 0, rows) | named)
    numbered = (flags & NUMBER > 0) & (before & (NUMBER | CAPITAL) > 0) | (before & NUMBER > 0) & (flags == CAPITAL)
    address = follows & ((flags & AT > 0) | numbered & (flags & NEW_RUN == 0) & (distance <= 2 * REGION))

    def bag(chosen: Bools, terms: Ints, amounts: Floats | None = None) -> Bag:
        at = np.flatnonzero(chosen)
        return Bag(rows[at], terms[at], None if amounts is None else amounts[at])

    return {
        "page": Bag(rows, keys),
        "region": bag(region, keys),
        "surroundings": bag((distance <= SURROUNDINGS) | heading, keys, closeness),
        "phrases": bag((distance <= PHRASE) | stated, keys),
        "entities": bag(named, pairs, weight),
        "bigrams": bag(linked, pairs, weight),
        "heading": bag(heading, keys),
        "addresses": bag(address, pairs, weight),
    }


def _after(marked: Bools, rows: Ints, reach: int = 3) -> Bools:
    """The words that closely follow a marked one on their page."""
    after = np.zeros(len(rows), bool)
    for step in range(1, reach + 1):
        after[step:] |= marked[:-step] & (rows[step:] == rows[:-step])
    return after


def _link_bags(pages: list[Page], blocks: Ints) -> dict[str, Bag]:
    """A page's own address is among its links, so that a link to it is a link that the two share."""

    def addresses(lists: list[list[str]]) -> pl.DataFrame:
        urls = pl.Series([url for urls in lists for url in urls], dtype=pl.String).str.to_lowercase()
        bare = urls.str.replace(r"^(https?://)?(www\d?\.)?", "").str.replace(r"/?(index\.\w+)?(#.*)?$", "")
        table = pl.DataFrame({"row": _rows([len(urls) for urls in lists]), "url": bare})
        return table.with_columns(
            host=pl.col("url").str.extract(r"^([^/?]*)"), folder=pl.col("url").str.extract(r"^([^/?]*/[^/?]*)/")
        )

    def bag(*parts: pl.DataFrame) -> Bag:
        terms = (
            pl.concat(part.select("row", term=pl.nth(1)) for part in parts).drop_nulls().unique().sort("row", "term")
        )
        return Bag(terms["row"].to_numpy(), text_hashes(terms["term"]))

    own = addresses([[page.url] if page.url and page.readable else [] for page in pages])
    links = addresses([page.links for page in pages])
    menus = repeated_runs(np.array(links["row"]), text_hashes(links["url"]), blocks, LINK_SHINGLE)
    links = links.filter(~menus).join(own, on=["row", "host"], how="anti")
    domain = own.select("row", pl.col("host").str.extract(r"([^.]+\.(?:\w{2,3}\.\w\w|\w+))$"))
    return {
        "links": bag(links["row", "url"], links["row", "host"], own["row", "url"]),
        "site": bag(own["row", "host"], own["row", "folder"], domain),
    }


def _genres(stream: _Stream, size: int) -> Floats:
    """(pages, genres): how thick each genre's words lie, from 0 to 1."""
    cues = np.flatnonzero(stream.classes >= GENRE)
    rows, classes = stream.rows[cues], stream.classes[cues]
    counts = [np.bincount(rows[classes & (GENRE << place) > 0], minlength=size) for place in range(len(GENRES))]
    return np.tanh(np.column_stack(counts) / GENRE_DENSITY / (SHORT_PAGE + _lengths(stream, size))[:, None])


def _lengths(stream: _Stream, size: int) -> Ints:
    return np.diff(np.searchsorted(stream.rows, np.arange(size + 1, dtype=np.int32)))


def _boilerplate(stream: _Stream, blocks: Ints) -> Bools:
    """The words that another page of the block has too, word for word, away from the name."""
    repeated = repeated_words(stream.rows, stream.keys, stream.flags & NEW_PART > 0, blocks) & ~stream.beside
    # A body with neither the name nor a word of its own is a copy, and that is all there is to know of it.
    # One that is a single run of words has no template that could be told from its content.
    own = np.bincount(stream.rows[~repeated & ~stream.heading], minlength=len(blocks))
    runs = np.bincount(stream.rows[(stream.flags & NEW_RUN > 0) & ~stream.heading], minlength=len(blocks))
    return repeated & ((own > 0) & (runs > 1))[stream.rows]


def _measures(stream: _Stream, pages: list[Page], boilerplate: Bools, genres: Floats) -> dict[str, Floats]:
    def counted(chosen: Bools) -> Ints:
        return np.bincount(stream.rows[chosen], minlength=len(pages))

    named, lengths = stream.parts == regions.NAME, _lengths(stream, len(pages)).clip(1)
    return {
        "length": np.log1p([page.length for page in pages]),
        "mentions in body": np.log1p(counted(named & ~stream.heading)),
        "mentions in heading": np.log1p(counted(named & stream.heading)),
        "relatives": np.log1p(counted(stream.parts == regions.RELATIVE)),
        "boilerplate": counted(boilerplate) / lengths,
        "capitals": counted(stream.flags & CAPITAL > 0) / lengths,
        **dict(zip(GENRES, genres.T, strict=True)),
    }
