"""People's names, and lists of them, as bibliographies write them."""

import re
from functools import lru_cache
from typing import NamedTuple

import polars as pl
from anyascii import anyascii

from graphres.inputs.common_names import common_names

ORCID = r"\d{4}-\d{4}-\d{4}-\d{3}[\dXx]"
_ASIDE = re.compile(rf"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\S*orcid\S*|{ORCID}|['`{{}}\\\"]", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:[JS]r|Dr|Prof|Mrs?|II|III|PhD)\b\.?")
#: What ends a list that was cut short.
_AND_OTHERS = re.compile(
    r"[\s,;]*[(\[]?(?:\bet[. ]+al(?:ii|ia)?\.?|(?:\band |& |^)(?:\d+ )?(?:others|more|colleagues)\.?"
    r"|(?-i:\bu\. ?a\.)|…|\.{3})[)\]]?\s*$",
    re.IGNORECASE,
)
_ORGANISATION = re.compile(
    r"\b(?:organi[sz]ation|consorti|collaborat|committee|commission|council|association|societ[yéeà]|foundation"
    r"|universi[td]|institut|department|ministr[yi]|administration|agency|academy|federation|laborator|initiative"
    r"|investigators|contributors|corporation|program)\w*"
    r"|\b(?:group|team|network|project|study|trial|panel|task force|working party|alliance|college|hospital|bureau"
    r"|office|cent(?:er|re)s? for|united nations|world bank|inc|ltd|llc|gmbh)\b",
    re.IGNORECASE,
)
_SYLLABLE = (
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:[iu]?(?:ang|an|ao|ai|a)|i?ong|eng|en|u?ei|ou|uo|ing|in|i[eu]|u[eni]|[eiou])"
)
#: Two syllables of pinyin are a given name: nearly every Chinese surname has one.
_CHINESE_GIVEN_NAME = re.compile(_SYLLABLE * 2)
_BRACED = re.compile(r"\{[^{}, ]+(?: [^{}, ]+)+\}")
_INITIALS = re.compile(r"(?:[A-Z]\.?[ -]?){1,3}")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|\b(?:null|None)\b)""")
_PARTICLES = frozenset(["van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "la", "le", "ter"])


#: A first word is the surname only if it is this many times as common a surname as the last word.
SURNAME_ODDS = 20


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

    @property
    def turned(self) -> "Name":
        """The name as it is if its first word was the surname."""
        return Name((*self.given[1:], self.surname), self.given[0]) if self.given and self.surname else self

    def in_order_of(self, other: "Name") -> "Name":
        """The name, turned if only then it has the other's surname."""
        return self.turned if self.surname != other.surname and self.given[:1] == (other.surname,) else self

    def stands_for(self, other: "Name") -> bool:
        """Whether a block of this name could hold the other. Either may have its surname first."""
        if self.surname == other.surname:
            return not (self.given and other.given) or self.short == other.short
        if self.turned.short == other.short:
            return True
        return other.turned == self or (
            other.turned.short == self.short and len(self.given[0]) == 1 < len(other.surname)
        )


@lru_cache(1 << 16)
def parse_name(text: str) -> Name:
    """Read `Jae H. Lee`, `Lee, Jae H.`, `Lee JH`, `DUPONT Marie` or `Wang Ruolin`."""
    plain = _TITLE.sub(" ", _ASIDE.sub("", anyascii(without_others(text)))).strip(" ,")
    family, comma, rest = plain.partition(",")
    words, given = _words(family), _words(rest)
    if not comma and _has_surname_first(words, hyphenated="-" in family.rpartition(" ")[2]):
        words, given = words[:1], words[1:]
    elif not comma:
        cut = len(words)
        while cut > 1 and _is_initials(words[cut - 1], plain):
            cut -= 1
        if cut < len(words) and not _is_initials(words[cut - 1], plain):
            words, given = words[:cut], words[cut:]
        else:
            words, given = words[-1:], words[:-1]
    parts = [part.lower() for word in given for part in (word if _is_initials(word, plain) else [word])]
    return Name(tuple(parts[:1] + [p for p in parts[1:] if p not in _PARTICLES]), words[-1].lower() if words else "")


@lru_cache(1 << 16)
def without_others(text: str) -> str:
    """The name, or list of names, without a closing "et al." or "and others"."""
    return _AND_OTHERS.sub("", text) if len(text) < 200 else text[:-100] + _AND_OTHERS.sub("", text[-100:])


def organisation_name(text: str) -> str | None:
    """A corporate author's name in lower-case words, or None for a person. BibTeX puts such a name in braces."""
    bare = _ASIDE.sub("", anyascii(text))
    if not _BRACED.fullmatch(text.strip()) and (not _ORGANISATION.search(bare) or _has_initials(bare)):
        return None
    return " ".join(re.findall("[a-z0-9]+", bare.lower().replace("&", " and "))).removeprefix("the ")


def looks_personal(text: str) -> bool:
    """Whether a text is plainly a person's name: it has initials, a common given name or a Chinese surname."""
    name, known = parse_name(text), common_names()
    if not has_name_shape(text):
        return False
    return len(name.given[0]) == 1 or name.given[0] in known.given or name.surname in known.chinese_surnames


def has_name_shape(text: str) -> bool:
    """Whether a text could be a person's name: a surname, one to three other words, and no digits."""
    return 0 < len(parse_name(text).given) <= 3 and not re.search(r"[\d@/]", _ASIDE.sub("", text))


def _has_initials(text: str) -> bool:
    """`A. Panel` and `Study, E.` are people."""
    words = _words(text)
    return len(words) <= 3 and sum(len(word) > 1 for word in words) == 1 < len(words)


def _has_surname_first(words: list[str], hyphenated: bool) -> bool:
    """Whether the first word is surely the surname, by its capitals or because the name is Chinese."""
    if len(words) < 2 or len(words[-1]) == 1 or any(word.isupper() for word in words[1:]):
        return False
    first, rest, known = words[0].lower(), "".join(words[1:]).lower(), common_names()
    if words[0].isupper() and (len(first) > 3 or (len(first) == 3 and first in known.surnames)):
        return True
    if first not in known.chinese_surnames or rest in known.surnames or not _CHINESE_GIVEN_NAME.fullmatch(rest):
        return False
    # In `Xiao Ming Li` the last syllable is a surname too, unless a hyphen ties it to the one before.
    rival = 0 if hyphenated else SURNAME_ODDS * known.surnames.get(words[-1].lower(), 0)
    return len(first) > 1 and known.surnames.get(first, 0) > max(rival, known.given.get(first, 0))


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
    return [name for part in _split_ands(cell) for name in ([part] if _BRACED.fullmatch(part) else _split_commas(part))]


def _split_ands(cell: str) -> list[str]:
    """An `and` parts two authors, but not inside braces or in `Food and Drug Administration`."""
    first, *pieces = re.split(r"(,? (?:and|&) )", cell)
    parts = [first]
    for word, piece in zip(pieces[::2], pieces[1::2], strict=True):
        before, after = re.split(", ?", parts[-1])[-1], piece.partition(",")[0]
        opens = " " not in parts[-1] and "," not in parts[-1] and organisation_name(after)
        closes = " " not in piece and "," not in piece and piece != "others" and organisation_name(before)
        if opens or closes or parts[-1].count("{") > parts[-1].count("}"):
            parts[-1] += word + piece
        else:
            parts.append(piece)
    return parts


def _unescaped(text: str) -> str:
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace") if "\\u" in text else text


def _split_commas(text: str) -> list[str]:
    """A comma parts two people in `Jae Lee, Ann Roy`, and a surname from what follows it in `Lee, J., Roy, A.`."""
    names: list[str] = []
    text = without_others(text)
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
