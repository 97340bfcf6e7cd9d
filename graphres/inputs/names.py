"""People's names, and lists of them, as bibliographies write them."""

import re
from functools import lru_cache
from typing import NamedTuple

import polars as pl
from anyascii import anyascii

ORCID = r"\d{4}-\d{4}-\d{4}-\d{3}[\dXx]"
_ASIDE = re.compile(rf"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\S*orcid\S*|{ORCID}|['`{{}}\\\"]", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:[JS]r|Dr|Prof|Mrs?|II|III|PhD|et al)\b\.?")
_INITIALS = re.compile(r"(?:[A-Z]\.?[ -]?){1,3}")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|\b(?:null|None)\b)""")
_PARTICLES = frozenset(["van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "la", "le", "ter"])


class Name(NamedTuple):
    """Lower-case ASCII. The surname is its last word, on which `van der Berg, J.` and `Jan van der Berg` agree."""

    given: tuple[str, ...]
    surname: str

    @property
    def short(self) -> str:
        """Surname and first initial: what all spellings of a name share."""
        return f"{self.surname} {self.given[0][0]}" if self.given else self.surname

    @property
    def full(self) -> str:
        return f"{self.surname} {''.join(self.given)}"

    def stands_for(self, other: "Name") -> bool:
        """Whether a block of this name could hold the other. A block's name may have its surname first."""
        if self.surname == other.surname:
            return not (self.given and other.given) or self.short == other.short
        return self.given[:1] == (other.surname,) and Name((self.surname,), other.surname).short == other.short


@lru_cache(1 << 16)
def parse_name(text: str) -> Name:
    """Read `Jae H. Lee`, `Lee, Jae H.` or `Lee JH`."""
    plain = _TITLE.sub(" ", _ASIDE.sub("", anyascii(text))).strip(" ,")
    family, comma, rest = plain.partition(",")
    words, given = _words(family), _words(rest)
    if not comma:
        cut = len(words)
        while cut > 1 and _is_initials(words[cut - 1], plain):
            cut -= 1
        if cut < len(words) and not _is_initials(words[cut - 1], plain):
            words, given = words[:cut], words[cut:]
        else:
            words, given = words[-1:], words[:-1]
    parts = [part.lower() for word in given for part in (word if _is_initials(word, plain) else [word])]
    return Name(tuple(parts[:1] + [p for p in parts[1:] if p not in _PARTICLES]), words[-1].lower() if words else "")


def _words(text: str) -> list[str]:
    return re.findall("[A-Za-z]+", text)


def _is_initials(word: str, name: str) -> bool:
    return len(word) == 1 or (len(word) <= 3 and word.isupper() and not name.isupper())


def split_list(cell: str, commas: bool = True) -> list[str]:
    """The entries of a list that was written in one cell. Empty entries keep their place."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]") and (quoted := _QUOTED.findall(cell)):
        return [_unescaped(double or single) for double, single in quoted]
    if ";" in cell or "|" in cell or not commas:
        return [entry.strip() for entry in re.split("[;|]", cell)]
    return [name for part in re.split(r",? (?:and|&) ", cell) for name in _split_commas(part)]


def _unescaped(text: str) -> str:
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace") if "\\u" in text else text


def _split_commas(text: str) -> list[str]:
    """A comma parts two people in `Jae Lee, Ann Roy`, and a surname from what follows it in `Lee, J., Roy, A.`."""
    names: list[str] = []
    for piece in (piece.strip() for piece in text.split(",")):
        last = names[-1] if names else ""
        bare = [word for word in _ASIDE.sub("", last).split() if word.lower() not in _PARTICLES]
        given = _ASIDE.sub("", piece).strip()
        awaits_given = bare and piece and "," not in last and not re.search(ORCID, last)
        if last and _TITLE.fullmatch(piece) or awaits_given and (len(bare) == 1 or _is_given(given, text)):
            names[-1] = f"{last}, {piece}"
        else:
            names.append(piece)
    return names


def _is_given(piece: str, text: str) -> bool:
    return bool(_INITIALS.fullmatch(piece)) or (" " not in piece and text.count(",") == 1)


def as_lists(column: pl.Series, commas: bool = True) -> pl.Series:
    """The column as lists of text, whether it holds lists or cells with lists written in them."""
    if column.dtype != pl.String:
        return column
    return pl.Series(column.name, [split_list(cell, commas) if cell else None for cell in column], pl.List(pl.String))
