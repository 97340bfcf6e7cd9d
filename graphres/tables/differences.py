"""Decisive differences: those that keep two rows apart however much they share, unless they are noise in this table.

Faults strike every field, and relatives differ in only a few. So a contrast in one field is taken for noise as far as
the table's sure duplicates also disagree in the other fields that should never change.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats
from graphres.tables.agreements import RARE, has_rare_value
from graphres.tables.features import (
    CONTAINED,
    CONTRAST,
    DIFFERENT,
    EQUAL,
    LEVELS,
    MISSING,
    MISTYPED,
    PARTLY,
    SHORTENED,
    SIMILAR,
    WORDS_IN_UNIT,
    Comparisons,
)
from graphres.tables.headers import IDENTIFIES
from graphres.tables.kinds import Comparison
from graphres.tables.layout import GIVEN_NAME, SURNAME, Attribute, Layout
from graphres.tables.pair_classifier import LevelCounts

#: The most log odds that a pair with a decisive difference can have, and one without.
DECISIVE, UNBOUNDED = -4.0, 16.0
#: A difference ceases to decide as the noise elsewhere rises between these shares of its own rate.
NOISE_RATIOS = (0.04, 0.12)
#: One of wording also does as the share of matches that add or drop a word of the name rises between these.
LOOSE_WORDING = (0.1, 0.25)
#: That share is taken as if there were this many more matches that do not: a few pairs may be relatives.
PLAIN_MATCHES = 20
#: A field is a witness of noise if fewer random pairs than this agree on it, and it has so many sure duplicates.
TELLING, FEWEST_WITNESSES = 0.2, 5
#: A contrast in a name decides if the name is this brief, and no more than so many words are left on either side.
BRIEF_NAME, MOST_LEFT = 8, 2
#: A title of up to so many words that many rows have is that of a regular column.
BRIEF_TITLE = 4
#: A row without a name is not identified by these alone.
VAGUE_KINDS = ("place", "category", "year", "number", "postcode")
#: Two codes or house numbers are near from this likeness on: those of sibling models, or one and its slip.
NEAR_CODES = 0.5
#: Two words match by less than this if more than one letter in five differs.
ONE_LETTER_IN_FIVE = 0.59
#: Where more than this share of pairs have no given names to compare, the one name is the whole of it.
SINGLE_NAMES = 0.95
#: Two values have the same words from this likeness on.
SAME_WORDS = 0.98
#: An identifier on which more than this share of sure duplicates differ is each source's own.
LOCAL_IDENTIFIER = 0.7
#: Where rows that agree in name and birth date differ in it this often, it is reissued, or often wrong.
LOOSE_IDENTIFIER = 0.2
#: Where more than this share of the rows that are otherwise equal have different addresses, they are branches.
BRANCHES = 0.5

UNLIKE, REWORDED, UNEQUAL = (CONTRAST, DIFFERENT), (DIFFERENT, PARTLY, SIMILAR), tuple(range(CONTRAST, SHORTENED))
ADDED_TO = (*REWORDED, CONTAINED)

#: From the features of a field, and those of the name, to the pairs that show something.
Sign = Callable[[Floats, Floats], Bools]


@dataclass(frozen=True)
class Difference:
    #: It is there when the field is at one of the levels, and shows the sign.
    field: int
    levels: tuple[int, ...]
    ceiling: float
    sign: Sign | None = None
    #: Whether it counts only within a source, since another source may mean something else by the field.
    within: bool = False
    #: The fields in which one equal, rare value explains it away.
    unless: tuple[int, ...] = ()


def find_differences(layout: Layout, counts: LevelCounts) -> list[Difference]:
    finder = _Finder(layout, counts)
    found = [difference for at in range(len(layout.fields)) for difference in finder.of_field(at)]
    if not layout.told_identity:
        for find in (finder.of_wording, finder.of_addresses, finder.of_places, finder.of_years, finder.of_people):
            found += find()
    return [difference for difference in found if difference.ceiling < UNBOUNDED]


def ceilings(layout: Layout, differences: list[Difference], compared: Comparisons, same_source: Bools) -> Floats:
    """For each pair, the most log odds that its differences allow."""
    found, rows = np.full(len(compared.levels), UNBOUNDED, np.float32), compared.rows
    telling = [layout.attributes[field.attribute].kind not in VAGUE_KINDS for field in layout.fields]
    nameless = np.flatnonzero((rows["unnamed"] > 0) & (rows["name_elsewhere"] < 0.5))
    found[nameless[(compared.levels[nameless][:, telling] <= PARTLY).all(axis=1)]] = DECISIVE
    for difference in differences:
        at_level = np.zeros(LEVELS, bool)
        at_level[list(difference.levels)] = True
        pairs = np.flatnonzero(at_level[compared.levels[:, difference.field]] & (same_source | (not difference.within)))
        if difference.sign and len(pairs):
            pairs = pairs[difference.sign(compared.fields[pairs, difference.field], compared.fields[pairs, 0])]
        for field in difference.unless:
            pairs = pairs[~has_rare_value(compared, field)[pairs]]
        found[pairs] = np.minimum(found[pairs], difference.ceiling)
    return found


class _Finder:
    def __init__(self, layout: Layout, counts: LevelCounts) -> None:
        self.layout, self.counts, self.witnesses = layout, counts, counts.sure[:, 1:].sum(axis=1)
        self.attributes = [layout.attributes[field.attribute] for field in layout.fields]

    def of_field(self, at: int) -> Iterator[Difference]:
        """What follows from the field's kind and role."""
        attribute, told = self.attributes[at], self.attributes[at].naming and self.layout.told_identity
        if not (levels := self._deciding_levels(attribute, self.layout.fields[at].part)):
            return
        ceiling = self._unless_noise(at, levels)
        if told:
            yield Difference(at, levels, DECISIVE)
        elif attribute.meaning in ("model", "date", "brand"):
            yield Difference(at, levels, DECISIVE if attribute.kind == "code" else ceiling, within=True)
        elif attribute.naming and attribute.comparison == Comparison.WORDS:
            yield Difference(at, levels, ceiling, _sole_contrast)
        elif attribute.naming or not self._is_local(at, levels):
            yield Difference(at, levels, ceiling)
        if attribute.kind == "person":  # siblings may share a patronymic or a middle name
            yield Difference(at, (PARTLY, SIMILAR), ceiling, _other_first_word)
            yield Difference(at, (PARTLY, SIMILAR), ceiling, _other_given_name)

    def of_wording(self) -> Iterator[Difference]:
        """Another name, or one word that makes a name another thing's."""
        subject, identifiers = self.layout.subject, self._meaning("identifier", "doi", "model")
        if self.attributes[0].comparison != Comparison.WORDS:
            return
        vouching = identifiers + self._meaning("pages")
        yield Difference(0, (DIFFERENT,), self._unless_loose(0, (DIFFERENT,)), within=True, unless=vouching)
        yield Difference(0, REWORDED, self._unless_loose(0, REWORDED), _other_word, within=True, unless=vouching)
        yield Difference(0, REWORDED, self._unless_loose(0, REWORDED), _one_other_word, unless=vouching)
        yield Difference(0, (CONTAINED,), DECISIVE, _sequel, within=True, unless=vouching)
        if subject == "product":  # the first word of a product's name is its brand
            yield Difference(0, (PARTLY, SIMILAR), DECISIVE, _other_first_word, within=True)
            if not self._meaning("brand"):
                yield Difference(0, (MISTYPED,), DECISIVE, _far_first_word, within=True, unless=identifiers)
            yield Difference(0, (CONTAINED,), DECISIVE, _variant_word, within=True, unless=identifiers)
        elif subject == "work":
            yield Difference(0, (SIMILAR, CONTAINED), DECISIVE, _notice, unless=identifiers)
        elif subject == "other":
            yield Difference(0, ADDED_TO, self._unless_loose(0, REWORDED), _variant_word, True, identifiers)
        else:  # a list full of groups of firms looks loosely worded, so within it only noise can excuse this
            yield Difference(0, ADDED_TO, self._unless_noise(0, ADDED_TO), _other_body, True, identifiers)
            yield Difference(0, ADDED_TO, self._unless_loose(0, ADDED_TO), _other_body, unless=identifiers)
        yield from self._of_near_words()

    def _of_near_words(self) -> Iterator[Difference]:
        """Two known words that are spelled alike are two words, unless the rows' address or code bears out a slip."""
        ceiling, vouching = self._unless_loose(0, REWORDED), self._of_kind("address", "phone")
        vouching += self._meaning("identifier", "doi", "model")
        for at in self._of_kind("address", "phone", "code"):
            yield Difference(at, (*UNLIKE, PARTLY), ceiling, _known_near_word, within=True, unless=vouching)

    def of_addresses(self) -> Iterator[Difference]:
        for at, (attribute, field) in enumerate(zip(self.attributes, self.layout.fields, strict=True)):
            if attribute.kind == "address" and attribute.naming and not field.part:
                yield Difference(at, (CONTAINED,), DECISIVE, _other_street_type)
            elif attribute.kind == "address" and self.layout.subject == "site":
                if self.counts.sure[at, CONTRAST] > BRANCHES * self.witnesses[at] + 1:
                    yield Difference(at, (CONTRAST,), DECISIVE, within=True)
                elif field.part:
                    ceiling, identifiers = self._unless_loose(at, (CONTRAST,)), self._meaning("identifier")
                    yield Difference(at, (CONTRAST,), ceiling, _other_branch, within=True, unless=identifiers)

    def of_places(self) -> Iterator[Difference]:
        """Springfield in another state. An organisation can be in two, under the very same name."""
        subject, vouching = self.layout.subject, self._meaning("identifier", "doi", "model")
        for at in self._meaning(*{"other": ("town", "region"), "organisation": ("region",)}.get(subject, ())):
            if at and self.attributes[0].comparison == Comparison.WORDS:
                sign = None if subject == "other" else _reworded_name
                yield Difference(at, UNLIKE, self._unless_loose(at, UNLIKE), sign, within=True, unless=vouching)

    def of_years(self) -> Iterator[Difference]:
        """A namesake born in another year, a remake by another director, or next year's editorial."""
        makers = tuple(at for at, one in enumerate(self.attributes) if not one.naming and one.kind not in VAGUE_KINDS)
        for at, attribute in enumerate(self.attributes):
            if attribute.kind == "year" and attribute.role == IDENTIFIES and not attribute.naming:
                unless = makers * (self.layout.subject == "work")
                yield Difference(at, (DIFFERENT,), self._unless_noise(at, (DIFFERENT,)), _no_slip, True, unless)
                if self.layout.subject == "work":
                    yield Difference(at, REWORDED, self._unless_noise(at, REWORDED), _recurring_title, within=True)

    def of_people(self) -> Iterator[Difference]:
        """Another surname may be a married name. Among colleagues, or if the given names are only spelled alike, it
        takes a value of the person's own to show that. Another sex may be a slip, if the given names are equal."""
        if self.layout.subject != "person":
            return
        own = tuple(at for at, one in enumerate(self.attributes) if one.role == IDENTIFIES and not one.naming)
        sign = None if any(one.kind == "firm" for one in self.attributes) else _other_known_name
        given = self.counts.random[GIVEN_NAME]
        if given[MISSING] > SINGLE_NAMES * given.sum():
            sign, own = None, ()
        yield Difference(SURNAME, (DIFFERENT,), self._unless_noise(SURNAME, (DIFFERENT,)), sign, unless=own)
        for at in self._meaning("sex"):
            yield Difference(at, UNLIKE, self._unless_noise(at, UNLIKE), _unequal_name, within=True)

    def _deciding_levels(self, attribute: Attribute, part: int) -> tuple[int, ...]:
        subject, told = self.layout.subject, self.layout.told_identity
        if attribute.meaning == "brand" and subject == "product" and not told:
            return UNLIKE
        if attribute.role != IDENTIFIES:
            return ()
        if attribute.kind == "person":
            return UNLIKE if attribute.naming and not part else ()
        if attribute.naming and attribute.comparison >= Comparison.CODE:  # web-01 is not web-02
            return UNEQUAL
        if attribute.naming and told:
            return UNLIKE
        if attribute.kind == "code" and attribute.meaning in ("identifier", "doi"):
            # Things of one make are numbered in a row. People and firms of one name are not, so theirs is a slip.
            return (*UNLIKE, PARTLY) + (SIMILAR, MISTYPED) * (subject in ("product", "work", "other"))
        if attribute.kind == "code":
            return (*UNLIKE, PARTLY, SIMILAR) if attribute.meaning == "model" else ()
        if attribute.meaning == "variant":
            return UNEQUAL if attribute.kind in ("number", "year") else UNLIKE
        if attribute.kind == "date" and attribute.meaning == "date":
            return (*UNLIKE, PARTLY, SIMILAR, MISTYPED)
        return (CONTRAST, PARTLY) if attribute.kind == "date" else (CONTRAST,) if attribute.naming else ()

    def _meaning(self, *meanings: str) -> tuple[int, ...]:
        return tuple(at for at, attribute in enumerate(self.attributes) if attribute.meaning in meanings)

    def _of_kind(self, *kinds: str) -> tuple[int, ...]:
        """Without the name and house numbers."""
        fields = enumerate(zip(self.attributes, self.layout.fields, strict=True))
        return tuple(at for at, (one, field) in fields if one.kind in kinds and not (one.naming or field.part))

    def _rate(self, field: int, levels: tuple[int, ...]) -> float:
        return (self.counts.sure[field, list(levels)].sum() + 1) / (self.witnesses[field] + 2)

    def _is_local(self, field: int, levels: tuple[int, ...]) -> bool:
        usual = LOOSE_IDENTIFIER if self._meaning("born") else LOCAL_IDENTIFIER
        shown = self.witnesses[field] * usual > FEWEST_WITNESSES / 2
        return self.attributes[field].kind == "code" and shown and self._rate(field, levels) > usual

    def _unless_noise(self, field: int, levels: tuple[int, ...]) -> float:
        return float(np.interp(self._noise(field) / self._rate(field, levels), NOISE_RATIOS, (DECISIVE, UNBOUNDED)))

    def _unless_loose(self, field: int, levels: tuple[int, ...]) -> float:
        matches = self.counts.matched[0]
        looseness = (matches[CONTAINED] - 1) / (matches[1:].sum() + PLAIN_MATCHES)
        by_wording = float(np.interp(looseness, LOOSE_WORDING, (DECISIVE, UNBOUNDED)))
        return max(self._unless_noise(field, levels), by_wording)

    def _noise(self, field: int) -> float:
        """The least share of sure duplicates that disagree in another telling field. 0 if no lasting one shows it."""
        sure, random, of_people = self.counts.sure, self.counts.random, self.layout.subject == "person"
        noise = np.maximum(sure[:, CONTRAST : PARTLY + 1].sum(axis=1) - 0.5, 0) / np.maximum(self.witnesses, 1)
        telling = (self.witnesses >= FEWEST_WITNESSES) & (random[:, EQUAL] < TELLING * random[:, 1:].sum(axis=1))
        shares, lasting = [], False
        for at, (attribute, other) in enumerate(zip(self.attributes, self.layout.fields, strict=True)):
            if at != field and telling[at] and (_is_personal if of_people else _is_steady)(attribute):
                shares.append(noise[at])
                lasting |= not (attribute.kind == "person" and other.part)  # a surname changes with marriage
        return min(shares) if lasting else 0.0


def _is_personal(attribute: Attribute) -> bool:
    return attribute.kind == "person" or (attribute.role == IDENTIFIES and attribute.kind != "email")


def _is_steady(attribute: Attribute) -> bool:
    return attribute.naming or attribute.kind in ("address", "phone", "code", "postcode", "date", "year", "list")


def _at_most_left(field: Floats, words: int) -> Bools:
    return field["words_left"] <= words / WORDS_IN_UNIT


def _sole_contrast(field: Floats, _: Floats) -> Bools:
    """Two codes that are nothing alike may be a maker's and a shop's for one thing."""
    brief = (field["fewer_words"] <= np.log(BRIEF_NAME + 0.5) / 3) & _at_most_left(field, MOST_LEFT)
    typed = (field["numeral_contrast"] + field["variant_contrast"] > 0) | (field["near_code"] >= NEAR_CODES)
    # In a long text, such as a whole record, another number beside an equal code is a slip. So is a near one.
    slip = (field["code_shared"] > 0) | ((field["numeral_shared"] > 0) & (field["near_code"] >= NEAR_CODES))
    return typed & (brief | (_at_most_left(field, 1) & (~slip | (field["variant_contrast"] > 0))))


def _other_first_word(field: Floats, _: Floats) -> Bools:
    return (field["first_word"] == 0) & _at_most_left(field, 1) & (field["less_unexplained"] > 0)


def _other_given_name(field: Floats, _: Floats) -> Bools:
    """Juan Carlos and Juan Pablo."""
    return (field["known_names"] > 0) & (field["less_unexplained"] > 0)


def _reworded_name(_: Floats, name: Floats) -> Bools:
    return (name["reordered"] > 0) | (name["words_left"] > 0)


def _far_first_word(field: Floats, _: Floats) -> Bools:
    return field["first_word"] < ONE_LETTER_IN_FIVE


def _other_word(field: Floats, _: Floats) -> Bools:
    """Lemon tea and peach tea. Beside one model number, the two words are rather two shops' for one thing."""
    return (field["other_word"] > 0) & _at_most_left(field, MOST_LEFT) & (field["code_shared"] == 0)


def _one_other_word(field: Floats, name: Floats) -> Bools:
    return _other_word(field, name) & _at_most_left(field, 1)


def _sequel(field: Floats, _: Floats) -> Bools:
    return (field["sequel"] > 0) & _at_most_left(field, 1)


def _variant_word(field: Floats, _: Floats) -> Bools:
    return (field["variant_word"] > 0) & _at_most_left(field, MOST_LEFT)


def _other_body(field: Floats, _: Floats) -> Bools:
    return (field["affiliate_word"] > 0) | ((field["other_legal_name"] > 0) & (field["idle_left"] == 0))


def _known_near_word(_: Floats, name: Floats) -> Bools:
    return name["familiar_slip"] > 0


def _unequal_name(_: Floats, given_name: Floats) -> Bools:
    return (given_name["likeness"] > 0) & (given_name["likeness"] < SAME_WORDS)


def _notice(field: Floats, _: Floats) -> Bools:
    return field["notice"] > 0


def _other_known_name(_: Floats, given_name: Floats) -> Bools:
    return given_name["known_names"] > 0


def _no_slip(field: Floats, _: Floats) -> Bools:
    return field["near_code"] == 0


def _recurring_title(_: Floats, name: Floats) -> Bools:
    brief = name["fewer_words"] <= np.log(BRIEF_TITLE + 0.5) / 3
    return brief & (name["repeats"] > np.log(RARE + 0.5) / 4)


def _other_street_type(field: Floats, _: Floats) -> Bools:
    return field["legal_contrast"] > 0


def _other_branch(house: Floats, name: Floats) -> Bools:
    """A name with a legal form is a company's, which can move and can have two addresses."""
    return (house["near_code"] < NEAR_CODES) & (name["legal_form"] == 0)
