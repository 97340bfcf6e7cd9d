"""Names, titles and prose, in any script: how they are folded, and split into marked words."""

import html
import re
from collections.abc import Callable, Mapping

import polars as pl
from anyascii import anyascii

from graphres.core.arrays import FEW_ROWS
from graphres.core.missing import PLACEHOLDER
from graphres.tables.kinds import marks, quantities

#: Characters of a value that are compared. The rest of a long text adds time and little evidence.
LONGEST = 600
NOT_A_LETTER = r"[^\p{Han}a-z0-9]+"
_HAN = re.compile("([\u4e00-\u9fff])")
_KOREAN_SURNAMES = "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민"
#: One of the usual surnames and two syllables, which are written without a space between them.
_KOREAN_NAME = re.compile(f"^([{_KOREAN_SURNAMES}]) ?([가-힣]{{2}})$")

_NUMERALS = (
    "one first", "two second ii", "three third iii", "four fourth iv", "five fifth", "six sixth vi",
    "seven seventh vii", "eight eighth viii", "nine ninth ix", "ten tenth", "eleven eleventh xi", "twelve twelfth xii",
    "thirteen thirteenth xiii", "fourteen fourteenth xiv", "fifteen fifteenth xv", "sixteen sixteenth xvi",
    "seventeen seventeenth xvii", "eighteen eighteenth xviii", "nineteen nineteenth xix", "twenty twentieth xx",
)  # fmt: skip
#: In each of these groups, the first word stands for the others.
_COLOURS = (
    "black blk schwarz noir negro nero zwart preto", "white wht weiss blanc blanco bianco branco",
    "red rot rouge rojo rosso rood", "blue blau bleu azul blauw", "green grun vert verde groen",
    "yellow gelb jaune amarillo giallo geel", "grey gray grau gris grigio grijs", "silver silber argent plata argento",
    "brown braun marron", "pink", "purple", "orange", "gold", "navy", "beige",
)  # fmt: skip
_SIZES = ("xxs", "xs", "xl", "xxl 2xl", "xxxl 3xl", "small", "medium", "large", "mini", "plus", "max", "lite")
_QUALIFIERS = (
    "north", "south", "east", "west", "northern", "southern", "eastern", "western", "northeast", "northwest",
    "southeast", "southwest", "upper", "lower", "left", "right", "mens men", "womens women ladies", "boys", "girls",
    "male", "female", "junior jr", "senior sr", "nord", "sud", "ost", "ouest",
)  # fmt: skip
_FILLERS = "the of and for a an at in on to with de la le les del du des et der die das und von fur y di da het van"
#: Legal forms that are no ordinary word in the usual languages, and so are marked in any text.
_LEGAL_FORMS = ("inc incorporated", "ltd limited", "corp corporation", "co company", "llc", "llp", "plc", "gmbh")
#: An aside that says where a thing is, as in "Corner Coffee (inside Larch Market)", is no part of its name.
_WHEREABOUTS = r"(\w )\((?:inside|within|at|near|next to|opposite|c/o) [^)]*\)?"
_SHORT_FORMS = ("st saint", "mt mount", "ft fort", "bros brothers", "vol volume", "no nr number")


def spelled_as_first(groups: tuple[str, ...], mark: str = "") -> dict[str, str]:
    return {word: mark + group.split()[0] for group in groups for word in group.split()}


WORD_FORMS = (
    {word: str(number) for number, group in enumerate(_NUMERALS, 1) for word in group.split()}
    | spelled_as_first(_SHORT_FORMS)
    | spelled_as_first(_COLOURS, marks.COLOUR)
    | spelled_as_first(_SIZES, marks.SIZE)
    | spelled_as_first(_QUALIFIERS, marks.QUALIFIER)
    | spelled_as_first(_LEGAL_FORMS, marks.LEGAL_FORM)
    | {word: marks.FILLER + word for word in _FILLERS.split() if len(word) > 1}
)


def as_text(column: pl.Series) -> pl.Series:
    return column.list.join("; ") if column.dtype == pl.List else column.cast(pl.String)


def folded(values: pl.Series) -> pl.Series:
    """Lower-case ASCII, with placeholders null. Han characters stay, each as a word: too many of them sound alike."""
    values = values.str.slice(0, LONGEST)
    values = rewritten(values, values.str.contains(r"&#?\w+;"), html.unescape)
    foreign = values.str.len_bytes() != values.str.len_chars()
    values = rewritten(values.str.normalize("NFKC") if foreign.any() else values, foreign, _in_ascii)
    values = values.str.to_lowercase().str.strip_chars()
    return values.set(values.str.contains(PLACEHOLDER).fill_null(False), None)


def rewritten(values: pl.Series, where: pl.Series, rewrite: Callable[[str], str]) -> pl.Series:
    """For the few values that need Python."""
    places = where.arg_true()
    return values.clone().scatter(places, [rewrite(text) for text in values.gather(places)]) if len(places) else values


def _in_ascii(text: str) -> str:
    parts = _HAN.split(_KOREAN_NAME.sub(r"\1, \2", text))
    spelled = " ".join(part if at % 2 else anyascii(part) for at, part in enumerate(parts))
    return spelled.replace("`", "'")  # it stands for an Arabic letter, and ends no word


def plain_words(values: pl.Series) -> pl.Series:
    return values.str.replace_all("'", "", literal=True).str.replace_all(NOT_A_LETTER, " ")


def marked_words(values: pl.Series, forms: Mapping[str, str] = WORD_FORMS) -> pl.Series:
    """Words with their asides and quantities marked, and each of `forms` replaced."""
    return replaced_words(_marked(values) if values.str.contains("[^a-z ]").any() else values, forms)


def _marked(values: pl.Series) -> pl.Series:
    """It leaves plain words as they are."""
    values = values.str.replace_many({marks.QUANTITY: " ", "_": " ", "[": marks.ASIDE, "]": marks.ASIDE_END})
    values = values.str.replace(_WHEREABOUTS, "$1").str.replace_all(r"\b([a-z]{1,2})#( |$)", "${1}sharp ")
    values = values.str.replace_all(r"(\b[a-z]{1,2}|\d)\++( |$)", "$1 plus ")
    values = rewritten(values, values.str.contains(quantities.IN_TEXT), quantities.in_base_units)
    values = values.str.replace_all(r"\b([a-z])\.([a-z])\b(?:\.([a-z])\b)?(?:\.([a-z])\b)?", "$1$2$3$4")
    values = values.str.replace_all(r"\b(\d+)(?:st|nd|rd|th)\b|'", "$1").str.replace_all(r"[()]", " $0 ")
    values = values.str.replace_all(r"\b(\d+)[.,]0\b", "$1").str.replace_all(r"\b(\d+)[.,](\d\d?)\b", " _${1}p$2")
    return values.str.replace_all(r"[^\p{Han}a-z0-9()$_]+", " ").str.replace_all("_", marks.DECIMAL, literal=True)


def replaced_words(words: pl.Series, forms: Mapping[str, str]) -> pl.Series:
    """Whole words and phrases only. Spaces are doubled, so that two neighbours can both be replaced."""
    if len(words) < FEW_ROWS:  # preparing the search for every form would take longer than the search
        held = set(" ".join(filter(None, words.to_list())).split(" "))
        forms = {old: new for old, new in forms.items() if old.partition(" ")[0] in held}
    spaced = {f" {old.replace(' ', '  ')} ": f" {new} " for old, new in forms.items()}
    doubled = " " + words.str.replace_all(" +", "  ") + " "
    return (doubled.str.replace_many(spaced, leftmost=True) if spaced else doubled).str.replace_all("  +", " ")


def are_sizes_or_colours(values: pl.Series) -> bool:
    colours = "|".join(word for group in _COLOURS for word in group.split())
    sized = share(values, r"^(x*s|m|\d?x*l|small|medium|large)$") > 0.8 and values.n_unique() > 2
    return sized or (share(values, rf"^(\w+ )?({colours})$") > 0.4 and values.n_unique() > 1)


def share(values: pl.Series, pattern: str) -> float:
    """Of the values that hold the pattern."""
    return mean(values.str.contains(pattern))


def mean(values: pl.Series) -> float:
    return float(values.sum()) / max(len(values), 1)
