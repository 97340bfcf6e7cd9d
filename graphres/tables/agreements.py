"""Decisive agreements: those that make two rows a likely match, unless a decisive difference parts them."""

from collections.abc import Iterator

import numpy as np

from graphres.core.arrays import Bools, Floats
from graphres.tables.features import CONTAINED, EQUAL, MISSING, MISTYPED, SHORTENED, Comparisons
from graphres.tables.headers import IDENTIFIES
from graphres.tables.kinds import Comparison
from graphres.tables.layout import GIVEN_NAME, HOUSE_NUMBER, SURNAME, Attribute, Layout

#: The least log odds that a pair can have: by `--identity`, by an agreement, by a weaker one, and without any.
TOLD, STRONG, WEAK, NO_FLOOR = 6.0, 2.0, 1.0, -100.0
#: One slip is in a word of six letters or more that is not established, and leaves this little of the rows unmatched.
ONE_SLIP, UNESTABLISHED, LITTLE_LEFT = 0.34, 0.1, 0.35
#: Two rows say the same if each covers this much of the other.
SAME_COVER = 0.97
#: A product's name of so many words describes it, whatever its price.
DESCRIPTIVE = 3
#: A value is rare on up to this many rows. Two products with one rare code must still have names this alike.
RARE, SOME_LIKENESS = 4, 0.25

#: Some pairs, and their floor.
Agreement = tuple[Bools, float]


def floors(layout: Layout, compared: Comparisons) -> Floats:
    """For each pair, the least log odds that its agreements allow."""
    attributes = [layout.attributes[field.attribute] for field in layout.fields]
    if layout.subject == "person":
        agreements = [*_of_people(attributes, compared), *_of_residents(layout, attributes, compared)]
    else:
        agreements = list(_of_things(attributes, compared, layout.subject))
    if layout.told_identity:
        agreements.append(((compared.levels[:, [one.naming for one in attributes]] == EQUAL).all(axis=1), TOLD))
    found = np.full(len(compared.levels), NO_FLOOR, np.float32)
    for pairs, floor in agreements:
        found[pairs] = np.maximum(found[pairs], floor)
    return found


def has_rare_value(compared: Comparisons, field: int) -> Bools:
    """The pairs that are equal in this field, and in a value that few rows have."""
    return (compared.levels[:, field] == EQUAL) & (compared.fields["repeats"][:, field] <= np.log(RARE + 0.5) / 4)


def _of_people(attributes: list[Attribute], compared: Comparisons) -> Iterator[Agreement]:
    """People have namesakes, but not with their phone or email. The birth date stands in for a changed surname."""
    levels, born = compared.levels, [one.meaning == "born" and one.kind == "date" for one in attributes]
    for at in (at for at, one in enumerate(attributes) if one.kind in ("phone", "email")):
        reached = has_rare_value(compared, at) & (levels[:, GIVEN_NAME] == EQUAL)
        yield reached & (levels[:, SURNAME] == EQUAL), WEAK
        yield reached & (levels[:, born] == EQUAL).any(axis=1), STRONG


def _of_residents(layout: Layout, attributes: list[Attribute], compared: Comparisons) -> Iterator[Agreement]:
    """One name in one home is one person, whose job may have changed, unless something that identifies differs."""
    levels = compared.levels
    telling = levels[:, [one.role == IDENTIFIES for one in attributes]]
    named = (levels[:, SURNAME] == EQUAL) & (compared.fields["first_word"][:, GIVEN_NAME] == 1)
    unopposed = named & ((telling >= CONTAINED) | (telling == MISSING)).all(axis=1)
    for at, (attribute, field) in enumerate(zip(attributes, layout.fields, strict=True)):
        if attribute.kind == "address" and field.part:
            yield unopposed & has_rare_value(compared, at - 1) & (levels[:, at] == EQUAL), WEAK


def _of_things(attributes: list[Attribute], compared: Comparisons, subject: str) -> Iterator[Agreement]:
    levels, name, rows = compared.levels, compared.fields[:, 0], compared.rows

    def not_against(*kinds: str) -> Bools:
        """Where no other identifying field disagrees, nor one of these kinds."""
        telling = levels[:, [not one.naming and (one.role == IDENTIFIES or one.kind in kinds) for one in attributes]]
        return ((telling >= CONTAINED) | (telling == MISSING)).all(axis=1)

    same_name = (levels[:, 0] == EQUAL) & (name["reordered"] * name["numeral_shared"] == 0)
    equal = same_name & ((levels == EQUAL) | (levels == MISSING)).all(axis=1)
    yield equal & (rows["less_cover"] > SAME_COVER), STRONG

    slipped = (levels[:, 0] == MISTYPED) & (name["slip"] <= ONE_SLIP) & (name["established"] < UNESTABLISHED)
    agreeing = ((levels[:, 1:] >= SHORTENED) | (levels[:, 1:] == MISSING)).all(axis=1)
    yield slipped & agreeing & (name["fewer_words"] > 0) & (rows["more_left"] < LITTLE_LEFT), WEAK
    yield (levels[:, 0] == CONTAINED) & (name["idle_left"] > 0) & (name["slip"] == 0) & agreeing, WEAK

    if attributes[0].comparison == Comparison.CODE:  # rows that go by an email address or a number
        yield same_name & not_against(), STRONG
    elif subject == "premises":
        yield same_name & (levels[:, HOUSE_NUMBER] == EQUAL) & not_against("place", "postcode", "coordinate"), WEAK
    elif subject == "product":
        described = name["fewer_words"] > np.log(DESCRIPTIVE - 0.5) / 3
        described |= (levels[:, [one.meaning == "variant" for one in attributes]] == EQUAL).any(axis=1)
        yield (levels[:, 0] == EQUAL) & described & not_against(), WEAK
        for at, one in enumerate(attributes):
            if one.kind == "code" and one.meaning in ("model", "article", "identifier"):
                yield has_rare_value(compared, at) & (name["likeness"] > SOME_LIKENESS), STRONG
    elif subject in ("organisation", "site"):
        # An organisation's namesakes are elsewhere, and its other columns change. A legal form tells it from a site.
        nearby = not_against("place", "postcode", "coordinate", "phone")
        yield same_name & nearby & ((name["legal_form"] > 0) | (subject == "organisation")), STRONG
