"""The features of a field of words, from which of its words are matched."""

from typing import Any

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.routines import routine
from graphres.tables import alignment
from graphres.tables.features import (
    CONTAINED,
    CONTRAST,
    DIFFERENT,
    EQUAL,
    MISSING,
    MISTYPED,
    NATS,
    PARTLY,
    SHORTENED,
    SIMILAR,
)
from graphres.tables.frequencies import slot_of
from graphres.tables.words import (
    CODE,
    COLOUR,
    FILLER,
    FLAT,
    HAN,
    LEGAL_FORM,
    LETTER,
    NUMERAL,
    QUALIFIER,
    QUANTITY,
    SIZE,
)

#: The columns of the statistics on words.
DROPPED, PARTING, SWAPPING = range(3)
#: A word counts as established in a table from this log count on: about three rows.
ESTABLISHED = 1.0
#: In a text of more words than this, another numeral is one difference among many, and no contrast.
BRIEF = 12
#: The likeness above which two values that each have words of their own are similar, and partly alike.
SIMILAR_FROM, PARTLY_FROM = 0.55, 0.15

#: One side of a field, summed over its words. `forms` has a bit for each form of word left, and `units` for each unit.
SIDE = np.dtype(
    [
        *(
            (name, np.int32)
            for name in ("words", "words_left", "forms", "aside_forms", "units", "how", "reordered", "first_left")
        ),
        *((name, np.float32) for name in ("total", "matched", "shared", "rarest_shared", "left", "rare_left")),
        *((name, np.float32) for name in ("unexplained", "essential", "parting", "swapping", "established")),
        *((name, np.float32) for name in ("slipped", "weakest", "numeral_shared", "code_shared", "near", "first")),
    ]
)
_VARIANTS = 1 << COLOUR | 1 << SIZE | 1 << QUALIFIER | 1 << FLAT


@routine
def sum_side(letters: Ints, words: Any, cell: Any, others: Any, part: int, habits: Floats, side: Any) -> None:
    """`habits` are the statistics on words, by slot."""
    count = words_left = forms = aside_forms = units = reordered = 0
    how, partner, first_left = alignment.EQUAL, -1, -1
    total = matched = shared = rarest_shared = left = rare_left = unexplained = essential = parting = swapping = 0.0
    established = slipped = numeral_shared = code_shared = near = first = 0.0
    weakest = 1.0
    for at in range(cell.low, cell.high):
        word = words[at]
        if word.part != part:
            continue
        weight, match = word.weight, word.match
        first = match if count == 0 else first
        count, total = count + 1, total + weight
        if match:
            other = others[word.partner]
            agreed = min(weight, other.weight) * match
            matched, shared = matched + weight * match, shared + agreed * word.fresh
            rarest_shared, how, weakest = max(rarest_shared, agreed), min(how, word.how), min(weakest, match)
            reordered, partner = reordered | (word.partner < partner) | (other.part != part), word.partner
            if word.how <= alignment.MISTYPED:
                slipped = max(slipped, min(word.log_count, other.log_count))
            if word.form == NUMERAL or word.form == QUANTITY:
                numeral_shared += agreed
            elif word.form == CODE:
                code_shared = max(code_shared, agreed)
        elif word.form == FILLER or word.form == LEGAL_FORM:
            forms |= 1 << word.form
        else:
            habit = habits[slot_of(word.hash, len(habits))]
            first_left = at if words_left == 0 else first_left
            words_left, left, rare_left = words_left + 1, left + weight, max(rare_left, weight)
            established, near = max(established, word.log_count), max(near, word.near)
            aside_forms |= (word.elsewhere and word.form == NUMERAL) << NUMERAL
            if not word.elsewhere:
                forms |= (not word.aside) << word.form
                aside_forms |= word.aside << word.form
                unexplained += weight * (not word.aside)
                essential += weight * (1 - habit[DROPPED])
                parting, swapping = max(parting, habit[PARTING]), max(swapping, habit[SWAPPING])
                if word.form == QUANTITY:
                    units |= 1 << ((letters[word.end - 2] * 7 + letters[word.end - 1]) % 31)
    side.words, side.words_left, side.forms, side.units, side.how = count, words_left, forms, units, how
    side.reordered, side.first_left, side.total, side.matched = reordered, first_left, total, matched
    side.shared, side.rarest_shared, side.left, side.rare_left = shared, rarest_shared, left, rare_left
    side.unexplained, side.essential, side.parting, side.swapping = unexplained, essential, parting, swapping
    side.established, side.slipped, side.weakest, side.first = established, slipped, weakest, first
    side.numeral_shared, side.code_shared, side.near, side.aside_forms = numeral_shared, code_shared, near, aside_forms


@routine
def _scaled(nats: float) -> float:
    return np.sqrt(nats / NATS)


@routine
def compare_sides(a: Any, b: Any, given_names: bool, known_names: bool, field: Any) -> int:
    """Fill in the field's features, and return its level."""
    if not a.words or not b.words:
        return MISSING
    a_cover, b_cover = a.matched / a.total, b.matched / b.total
    field.likeness = np.sqrt(a_cover * b_cover)
    field.less_cover, field.more_cover = min(a_cover, b_cover), max(a_cover, b_cover)
    field.shared, field.rarest_shared = _scaled(min(a.shared, b.shared)), min(a.rarest_shared, b.rarest_shared) / NATS
    field.first_word, field.reordered = (a.first + b.first) / 2, a.reordered | b.reordered
    field.fewer_words, field.slip = np.log(min(a.words, b.words)) / 3, 1 - min(a.weakest, b.weakest)
    field.numeral_shared = _scaled(min(a.numeral_shared, b.numeral_shared))
    field.code_shared = max(a.code_shared, b.code_shared) / NATS
    # What an aside holds can stand against the other's word, but is not missed when the other lacks it.
    a_forms, b_forms = a.forms | a.aside_forms, b.forms | b.aside_forms
    both, either, how = a_forms & b_forms, a.forms | b.forms, min(a.how, b.how)
    field.legal_contrast = both >> LEGAL_FORM & 1
    opposed = a.words_left > 0 and b.words_left > 0
    field.established = max(a.slipped, b.slipped, min(a.established, b.established) * opposed) / 4
    field.known_names = known_names or how == alignment.CONFUSED
    if not a.words_left and not b.words_left:
        if how == alignment.EQUAL:
            return CONTAINED if field.legal_contrast else EQUAL
        return SHORTENED if how == alignment.SHORTENED else MISTYPED if how == alignment.MISTYPED else SIMILAR

    field.less_left, field.more_left = _scaled(min(a.left, b.left)), _scaled(max(a.left, b.left))
    field.less_rare_left, field.more_rare_left = (
        min(a.rare_left, b.rare_left) / NATS,
        max(a.rare_left, b.rare_left) / NATS,
    )
    field.less_unexplained = _scaled(min(a.unexplained, b.unexplained))
    field.more_unexplained = _scaled(max(a.unexplained, b.unexplained))
    field.less_essential = _scaled(min(a.essential, b.essential))
    field.more_essential = _scaled(max(a.essential, b.essential))
    field.words_left = min(max(a.words_left, b.words_left), 8) / 4
    field.parting, field.swapping = max(a.parting, b.parting), min(a.swapping, b.swapping)
    numbering, sizing = 1 << NUMERAL | 1 << LETTER, 1 << SIZE | 1 << LETTER
    field.numeral_contrast = a_forms & numbering != 0 and b_forms & numbering != 0
    field.numeral_left, field.near_code = either & numbering != 0, min(a.near, b.near)
    field.code_contrast, field.code_left = both >> CODE & 1, either >> CODE & 1
    sized = either & 1 << SIZE != 0 and a.forms & sizing != 0 and b.forms & sizing != 0
    field.variant_contrast = both & _VARIANTS != 0 or a.units & b.units != 0 or sized
    field.variant_left = either & (_VARIANTS | 1 << QUANTITY) != 0
    if not opposed:
        return CONTAINED if how > alignment.CONFUSED else SIMILAR
    typed = field.numeral_contrast or field.variant_contrast or field.code_contrast
    another_name = given_names and field.first_word < 1 and (known_names or 4 * field.established >= ESTABLISHED)
    another_name |= given_names and both >> HAN & 1 == 1  # siblings' names may differ in one character
    if another_name or (typed and min(a.words, b.words) <= BRIEF):
        return CONTRAST
    return SIMILAR if field.likeness > SIMILAR_FROM else PARTLY if field.likeness > PARTLY_FROM else DIFFERENT
