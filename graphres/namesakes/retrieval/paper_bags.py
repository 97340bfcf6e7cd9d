"""The retrieval models of papers: who wrote with the author, where, about what, and how the name is spelled."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, text_hashes
from graphres.inputs.document_columns import as_text
from graphres.inputs.names import Name, as_lists, parse_name, without_others
from graphres.namesakes.retrieval.bags import Bag, View
from graphres.namesakes.retrieval.batch import Batch, NameTerms, Reading
from graphres.namesakes.retrieval.given_names import given_name_classes
from graphres.namesakes.retrieval.lexicon import SCHOLARLY, STOP_WORD, classes_of
from graphres.namesakes.retrieval.words import LETTER, NUMBER, joined, keys_of, words_of

VIEWS = {
    "coauthors": View("coauthors", 1.0, local=0.3),
    "coauthor-initials": View("coauthor-initials", 1.0, local=0.3),
    "words": View("words", 1.0),
    "theme": View("everything", 1.0, local=0.3, background=1.5, ties=True),
    "word-pairs": View("word-pairs", 0.3, local=0.5),
    "venue": View("venue", 0.15, ties=True),
    "venue-words": View("venue-words", 0.3),
    "affiliation": View("affiliation", 0.6),
    "given-names": View("given-names", 0.5, background=0),
    "middle-names": View("middle-names", 0.2, background=0),
    "summary": View("summary", 0.5),
    "details": View("details", 0.05),
    "years": View("years", 0.0, local=0, background=0),
}

#: Words that agree in this many letters are one: "cluster", "clusters" and "clustering".
STEM = 6
#: Of a paper with more authors, those nearest in the list are compared.
MOST_COAUTHORS = 100
MOST_CHARACTERS = 5000
#: A paper holds its year and those that follow, so many in all, so that near years overlap.
YEARS = 8


def read_papers(batch: Batch) -> Reading:
    targets = [parse_name(name) for name in batch.names]
    own, others = _people(batch, targets)
    coauthors = [[parse_name(text) for text in texts] for texts in others]
    words = _words(batch.text("title", "keywords"))
    summary = _words(batch.text("summary"))
    venue, affiliation = _words(batch.text("venue")), _words(batch.text("affiliation"))
    follows = np.flatnonzero(words.rows[1:] == words.rows[:-1])
    years = _years(batch)
    # An e-mail address ties papers together as a co-author does, and the default weights know what that is worth.
    emails = _terms(re.findall(r"[\w.+-]{1,64}@[\w.-]+", text.lower()) for text in batch.text("email"))
    initials = _together(_terms([name.short for name in names] for names in coauthors), emails)
    bags = {
        "coauthors": _together(_terms([_spelled(name) for name in names] for names in coauthors), emails),
        "coauthor-initials": initials,
        "words": words,
        "summary": summary,
        "everything": _telling(_together(words, summary, venue, affiliation, initials)),
        "word-pairs": Bag(words.rows[follows], joined(words.keys[follows], words.keys[follows + 1])),
        "venue": _terms([text.lower()] if text else [] for text in batch.text("venue")),
        "venue-words": venue,
        "affiliation": affiliation,
        "given-names": _terms(_given(names) for names in own),
        "middle-names": _terms(_middle(names) for names in own),
        "name-parts": _terms([part for name in names for part in _parts(name)] for names in coauthors),
        "details": _terms(_details(batch)),
        "years": _terms([] if np.isnan(year) else [str(year + step) for step in range(YEARS)] for year in years),
    }
    counted = {"length": words, "coauthors": initials, "affiliation's length": affiliation}
    surnames, given = (_terms([part] for part in parts).keys for parts in zip(*map(_parts, targets), strict=True))
    titles, places = batch.text("title"), [batch.text("affiliation"), batch.text("venue")]
    notes = pl.DataFrame({"title": [title[:200] or None for title in titles]}, {"title": pl.String})
    traits = [[[text[:60]] if text else [] for text in texts] for texts in places]
    return Reading(
        bags,
        {name: np.log1p(np.bincount(bag.rows, minlength=len(batch))) for name, bag in counted.items()},
        NameTerms("name-parts", given, surnames),
        notes.with_columns(caption="title"),
        [traits[0], [[f"with {text}" for text in texts[:10]] for texts in others], traits[1]],
        given_name_classes([given[0] if len(given) == 1 else "" for given in map(_given, own)], batch.blocks),
    )


def _people(batch: Batch, targets: list[Name]) -> tuple[list[list[Name]], list[list[str]]]:
    """For each reference, the spellings of its own name, and the other authors as they are written."""
    lists = [as_lists(column).to_list() for column in batch.columns("authors")]
    own, others = [], []
    for row, mention in enumerate(batch.text("name")):
        entries = (text for column in lists for text in column[row] or () if text and parse_name(text).surname)
        texts = [without_others(text).strip() for text in entries]
        target = targets[batch.blocks[row]]
        if mention:
            places = [texts.index(mention)] if mention in texts else []
            own.append([parse_name(mention).in_order_of(target)])
        else:
            places = [at for at, text in enumerate(texts) if target.stands_for(parse_name(text))]
            # What the block's name already says is no evidence.
            spellings = (parse_name(texts[at]).in_order_of(target) for at in places)
            own.append([name for name in spellings if name.surname == target.surname and name != target])
        start = max(0, min(places, default=0) - MOST_COAUTHORS // 2)
        others.append(
            [text for at, text in enumerate(texts[start : start + MOST_COAUTHORS], start) if at not in places]
        )
    return own, others


def _spelled(name: Name) -> str:
    """The name without middle initials, which come and go, and in no order; `J. H. Lee` has nothing else."""
    spelled = "".join(part for part in name.given if len(part) > 1)
    return " ".join(sorted([name.surname, spelled])) if spelled else name.full


def _parts(name: Name) -> tuple[str, str]:
    return name.surname, "".join(name.given[:1]) + " "


def _given(names: list[Name]) -> list[str]:
    return sorted({spelled for name in names if (spelled := "".join(p for p in name.given if len(p) > 1))})


def _middle(names: list[Name]) -> list[str]:
    return sorted({name.given[1][0] for name in names if len(name.given) > 1})


def _details(batch: Batch) -> list[list[str]]:
    """The values of the columns of no known kind."""
    columns = [(column.name + "=" + as_text(column)).to_list() for column in batch.columns("other")]
    return [[column[row] for column in columns if column[row]] for row in range(len(batch))]


def _years(batch: Batch) -> Floats:
    return pl.Series(batch.text("year")).str.extract(r"(\d{4})", 1).cast(pl.Float64, strict=False).to_numpy()


def _words(texts: list[str]) -> Bag:
    texts = [text[:MOST_CHARACTERS] for text in texts]
    words = words_of(" ".join(texts), STEM)
    rows = np.searchsorted(np.cumsum([len(text) + 1 for text in texts]), words.starts, side="right")
    content = ((classes_of(words.keys, STEM) & STOP_WORD) | (words.flags & (LETTER | NUMBER))) == 0
    return Bag(rows[content], words.keys[content])


def _telling(bag: Bag) -> Bag:
    """Without the words that papers of any subject have."""
    kept = ~np.isin(bag.keys, keys_of(SCHOLARLY.values(), STEM))
    return Bag(bag.rows[kept], bag.keys[kept])


def _terms(lists: Iterable[list[str]]) -> Bag:
    held = list(lists)
    rows = np.repeat(np.arange(len(held)), [len(terms) for terms in held])
    return Bag(rows, text_hashes(pl.Series([term for terms in held for term in terms], dtype=pl.String)))


def _together(*bags: Bag) -> Bag:
    rows = np.concatenate([bag.rows for bag in bags])
    order = np.argsort(rows, kind="stable")
    return Bag(rows[order], np.concatenate([bag.keys for bag in bags])[order])
