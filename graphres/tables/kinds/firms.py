"""Organisations' names, with their legal forms marked."""

import re
from functools import cache

import polars as pl
from cleanco.termdata import terms_by_type

from graphres.tables.kinds import marks, text

_PHRASES = {
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "limited partnership": "lp",
    "public limited company": "plc",
    "aktiengesellschaft": "ag",
}
#: What follows one of these is another name of the firm.
_ALSO_KNOWN = dict.fromkeys(("d b a", "dba", "a k a", "aka", "f k a", "fka", "trading as"), marks.ITEM_END)
#: Words that end the name of an organisation, and seldom that of a person or a thing.
_TRADES = (
    "group holdings? associates partners foundation association society trust bank institute university college "
    "council services industries systems consulting press agency hospital school church center centre club"
)


@cache
def _legal_forms() -> dict[str, str]:
    terms = {re.sub(r"[./]", "", term).strip() for terms in terms_by_type.values() for term in terms}
    forms = {term: term for term in sorted(terms) if term.isascii() and term.isalpha() and term not in text.WORD_FORMS}
    return {written: marks.LEGAL_FORM + form for written, form in (_PHRASES | forms).items()}


def words(values: pl.Series) -> pl.Series:
    return text.marked_words(values, _legal_forms() | text.WORD_FORMS | _ALSO_KNOWN)


def share(values: pl.Series) -> float:
    """Of the values that end in a legal form, or hold the word for a kind of organisation."""
    forms = [word for word, form in (_legal_forms() | text.WORD_FORMS).items() if form.startswith(marks.LEGAL_FORM)]
    plain = values.str.replace_all(".", "", literal=True)
    ends = plain.str.extract(r" ([a-z]+)$").is_in(forms).fill_null(False)
    return text.mean(ends | plain.str.contains(rf"\b({_TRADES.replace(' ', '|')})\b"))
