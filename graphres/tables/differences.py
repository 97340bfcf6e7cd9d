"""Decisive differences: those that keep two rows apart however much they share, unless they are noise in this table.

Faults strike every field, and relatives differ in only a few. So a contrast in one field is taken for noise as far as
the table's sure duplicates also disagree in the other fields that should never change.
"""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats
from graphres.tables.features import (
    CONTRAST,
    DIFFERENT,
    EQUAL,
    LEVELS,
    MISSING,
    MISTYPED,
    PARTLY,
    SHORTENED,
    SIMILAR,
    Comparisons,
)
from graphres.tables.headers import IDENTIFIES
from graphres.tables.kinds import Comparison
from graphres.tables.layout import Attribute, Field, Layout
from graphres.tables.pair_classifier import LevelCounts

#: The most log odds that a pair with a contrast can have, as the noise elsewhere rises between these shares of it.
NOISE_RATIOS, DECISIVE, UNBOUNDED = (0.04, 0.12), -4.0, 16.0
#: A field is a witness of noise if fewer random pairs than this agree on it, and it has so many sure duplicates.
TELLING, FEWEST_WITNESSES = 0.2, 5
#: A contrast in a name decides if the name is this brief, and no more than so many words are left on either side.
BRIEF_NAME, MOST_LEFT = 8, 2
#: The least log odds of rows that are equal in the columns of `--identity`, of products with one rare code,
#: and of rows that say the same in every field.
TOLD_EQUAL, SAME_CODE, SAME_WORDS, NO_FLOOR = 6.0, 2.0, 2.0, -100.0
#: And of two names of several words that differ by one slip, in a word of six letters or more that is not established.
SAME_BUT_A_SLIP, ONE_SLIP, UNESTABLISHED, LITTLE_LEFT = 1.0, 0.34, 0.1, 0.35
#: A code is rare on up to this many rows. The products' names must still be this alike.
RARE_CODE, SOME_LIKENESS = 4, 0.25
#: A row without a name is not identified by these alone.
VAGUE_KINDS = ("place", "category", "year", "number", "postcode")
#: Codes in two names are those of sibling models from this likeness on.
SIBLING_CODES = 0.5
#: An identifier on which more than this share of sure duplicates differ is each source's own.
LOCAL_IDENTIFIER = 0.7
#: Where rows that agree in name and birth date differ in it this often, it is reissued, or often wrong.
LOOSE_IDENTIFIER = 0.2
#: Unless more than this share of the sites that are otherwise equal have another name, they only share an office.
RENAMED = 0.04
#: Where more than this share of the rows that are otherwise equal have different addresses, they are branches.
BRANCHES = 0.5


@dataclass(frozen=True)
class Difference:
    #: It is there when the field is at one of the levels.
    field: int
    levels: tuple[int, ...]
    ceiling: float
    #: Whether it counts only as the one difference between two brief names.
    sole: bool = False
    #: Whether it counts only within a source, since another source may mean something else by the field.
    within: bool = False
    #: Whether it is the first word that must differ, and nothing else.
    first_word: bool = False


def find_differences(layout: Layout, counts: LevelCounts) -> list[Difference]:
    found, pairs = [], counts.sure[:, 1:].sum(axis=1)
    of_sites = layout.subject == "site" and not layout.told_identity
    for at, field in enumerate(layout.fields):
        attribute = layout.attributes[field.attribute]
        if levels := _deciding_levels(attribute, field, layout):
            rate = (counts.sure[at, list(levels)].sum() + 1) / (pairs[at] + 2)
            ceiling = float(np.interp(_noise(layout, counts, at) / rate, NOISE_RATIOS, (DECISIVE, UNBOUNDED)))
            told = attribute.naming and layout.told_identity
            sole = attribute.naming and attribute.comparison == Comparison.WORDS and not told
            usual = LOOSE_IDENTIFIER if any(one.meaning == "born" for one in layout.attributes) else LOCAL_IDENTIFIER
            local = attribute.kind == "code" and rate > usual and pairs[at] * usual > FEWEST_WITNESSES / 2
            if attribute.meaning in ("model", "date", "brand") and not told:
                found.append(Difference(at, levels, DECISIVE if attribute.kind == "code" else ceiling, within=True))
            elif told or not local:
                found.append(Difference(at, levels, DECISIVE if told else ceiling, sole))
            if attribute.kind == "person":  # siblings may share a patronymic or a middle name
                found.append(Difference(at, (PARTLY, SIMILAR), ceiling, first_word=True))
        elif of_sites and attribute.kind == "address" and counts.sure[at, CONTRAST] > BRANCHES * pairs[at] + 1:
            found.append(Difference(at, (CONTRAST,), DECISIVE, within=True))
    if of_sites and counts.sure[0, DIFFERENT : PARTLY + 1].sum() <= RENAMED * pairs[0] + 1:
        found.append(Difference(0, (DIFFERENT,), DECISIVE, within=True))
    if layout.subject == "product":  # the first word of a product's name is its brand
        found.append(Difference(0, (PARTLY, SIMILAR), DECISIVE, within=True, first_word=True))
    return [difference for difference in found if difference.ceiling < UNBOUNDED]


def _deciding_levels(attribute: Attribute, field: Field, layout: Layout) -> tuple[int, ...]:
    unequal, unlike = tuple(range(CONTRAST, SHORTENED)), (CONTRAST, DIFFERENT)
    if attribute.meaning == "brand" and layout.subject == "product" and not layout.told_identity:
        return unlike
    if attribute.role != IDENTIFIES:
        return ()
    if attribute.kind == "person":
        return unlike if attribute.naming and not field.part else ()
    if attribute.naming and attribute.comparison >= Comparison.CODE:  # web-01 is not web-02
        return unequal
    if attribute.naming and layout.told_identity:
        return unlike
    if attribute.kind == "code":
        by_meaning = {"model": (*unlike, PARTLY, SIMILAR), "identifier": (*unlike, PARTLY), "doi": (*unlike, PARTLY)}
        return by_meaning.get(attribute.meaning, ())
    if attribute.meaning == "variant":
        return unequal if attribute.kind == "number" else unlike
    if attribute.kind == "date" and attribute.meaning == "date":
        return (*unlike, PARTLY, SIMILAR, MISTYPED)
    return (CONTRAST,) if attribute.naming or attribute.kind == "date" else ()


def _noise(layout: Layout, counts: LevelCounts, field: int) -> float:
    """The least share of sure duplicates that disagree in any other telling field, or 0 if no lasting one shows it."""
    pairs, random = counts.sure[:, 1:].sum(axis=1), counts.random[:, 1:].sum(axis=1)
    noise = np.maximum(counts.sure[:, CONTRAST : PARTLY + 1].sum(axis=1) - 0.5, 0) / np.maximum(pairs, 1)
    telling = (pairs >= FEWEST_WITNESSES) & (counts.random[:, EQUAL] < TELLING * random)
    shares, lasting = [], False
    for at, other in enumerate(layout.fields):
        attribute = layout.attributes[other.attribute]
        of_person = attribute.kind == "person" or (attribute.role == IDENTIFIES and attribute.kind != "email")
        if at != field and telling[at] and (of_person if layout.subject == "person" else _is_steady(attribute)):
            shares.append(noise[at])
            lasting |= not (attribute.kind == "person" and other.part)  # a surname changes with marriage
    return min(shares) if lasting else 0.0


def _is_steady(attribute: Attribute) -> bool:
    return attribute.naming or attribute.kind in ("address", "phone", "code", "postcode", "date", "year", "list")


def ceilings(layout: Layout, differences: list[Difference], compared: Comparisons, same_source: Bools) -> Floats:
    """For each pair, the most log odds that its differences allow."""
    found = np.full(len(compared.levels), UNBOUNDED, np.float32)
    telling = [layout.attributes[field.attribute].kind not in VAGUE_KINDS for field in layout.fields]
    found[
        (compared.rows["unnamed"] > 0)
        & (compared.rows["name_elsewhere"] < 0.5)
        & (compared.levels[:, telling] <= PARTLY).all(axis=1)
    ] = DECISIVE
    for difference in differences:
        there = np.isin(np.arange(LEVELS), difference.levels)[compared.levels[:, difference.field]]
        there &= same_source | (not difference.within)
        if difference.sole:
            name = compared.fields[:, difference.field]
            there &= (name["fewer_words"] <= np.log(BRIEF_NAME + 0.5) / 3) & (name["words_left"] <= MOST_LEFT / 4)
            # Two codes that are nothing alike may be a maker's and a shop's for one thing.
            there &= (name["numeral_contrast"] + name["variant_contrast"] > 0) | (name["near_code"] >= SIBLING_CODES)
        if difference.first_word:
            name = compared.fields[:, difference.field]
            there &= (name["first_word"] == 0) & (name["words_left"] == 1 / 4) & (name["less_unexplained"] > 0)
        found[there] = np.minimum(found[there], difference.ceiling)
    return found


def floors(layout: Layout, compared: Comparisons) -> Floats:
    """For each pair, the least log odds that its agreements allow."""
    found, levels = np.full(len(compared.levels), NO_FLOOR, np.float32), compared.levels
    attributes = [layout.attributes[field.attribute] for field in layout.fields]
    for at, attribute in enumerate(attributes if layout.subject == "product" else ()):
        if attribute.kind == "code" and attribute.meaning in ("model", "article", "identifier"):
            rare = compared.fields["repeats"][:, at] <= np.log(RARE_CODE + 0.5) / 4
            found[(levels[:, at] == EQUAL) & rare & (compared.fields["likeness"][:, 0] > SOME_LIKENESS)] = SAME_CODE
    name, rows = compared.fields[:, 0], compared.rows
    same = (rows["less_cover"] > 0.97) & (rows["unnamed"] == 0) & ((levels == EQUAL) | (levels == MISSING)).all(axis=1)
    if layout.subject != "person":  # people can be namesakes; and the order of numerals matters
        found[same & (name["reordered"] * name["numeral_shared"] == 0)] = SAME_WORDS
        slipped = (levels[:, 0] == MISTYPED) & (name["slip"] <= ONE_SLIP) & (name["established"] < UNESTABLISHED)
        agreeing = ((levels[:, 1:] >= SHORTENED) | (levels[:, 1:] == MISSING)).all(axis=1)
        found[slipped & agreeing & (name["fewer_words"] > 0) & (rows["more_left"] < LITTLE_LEFT)] = SAME_BUT_A_SLIP
    if layout.told_identity:
        names = levels[:, [attribute.naming for attribute in attributes]]
        found[(names == EQUAL).all(axis=1)] = TOLD_EQUAL
    return found
