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
    WORDS_IN_UNIT,
)
from graphres.tables.frequencies import slot_of
from graphres.tables.vocabulary import AFFILIATE, FEMALE, GENERIC, MALE, NOTICE, PLACE, VARIANT
from graphres.tables.words import (
    CODE,
    COLOUR,
    FILLER,
    FLAT,
    HAN,
    LEGAL_FORM,
    LETTER,
    NUMERAL,
    PLAIN,
    QUALIFIER,
    QUANTITY,
    SIZE,
)

#: The columns of the statistics on words.
DROPPED, PARTING, SWAPPING = range(3)
#: A word counts as established in a table from this log count on: about three rows.
ESTABLISHED = 1.0
#: A word of the vocabulary is taken for no mere slip from this familiarity on.
FAMILIAR = 0.25
#: A word of Han script has from two characters to this many.
HAN_IN_WORD = 3
#: In a text of more words than this, another numeral is no contrast unless it is the only difference.
BRIEF = 12
#: The likeness above which two values that each have words of their own are similar, and partly alike.
SIMILAR_FROM, PARTLY_FROM = 0.55, 0.15

#: One side of a field, summed over its words. `forms` has a bit for each form of word left, `units` for each unit,
#: and `senses` has the senses of those words.
SIDE = np.dtype(
    [
        *((name, np.int32) for name in ("words", "words_left", "forms", "aside_forms", "units", "how", "reordered")),
        *((name, np.int32) for name in ("senses", "sex", "idle_left", "han_left")),
        *((name, np.bool_) for name in ("legal_form", "real_left", "first_equal", "notice", "sequel")),
        *((name, np.bool_) for name in ("aside_left", "left_in_legal_name")),
        *((name, np.float32) for name in ("total", "matched", "shared", "rarest_shared", "left", "rare_left")),
        *((name, np.float32) for name in ("unexplained", "essential", "parting", "swapping", "established")),
        *((name, np.float32) for name in ("slipped", "weakest", "numeral_shared", "code_shared", "near", "first")),
        *((name, np.float32) for name in ("familiar_left", "familiar_shared", "familiar_slip", "slip_from_familiar")),
    ],
    align=True,
)
_VARIANTS = 1 << COLOUR | 1 << SIZE | 1 << QUALIFIER | 1 << FLAT
_ONE = ord("1")


@routine
def sum_side(letters: Ints, words: Any, cell: Any, others: Any, part: int, habits: Floats, side: Any) -> None:
    """`habits` are the statistics on words, by slot."""
    _clear(side)
    side.sex, partner = cell.sex, -1
    for at in range(cell.low, cell.high):
        word = words[at]
        if word.part != part:
            continue
        if not side.words:
            side.first, side.first_equal = word.match, word.match > 0.95 and word.form == PLAIN
            side.notice = not word.match and word.senses & NOTICE != 0
            side.sex = side.sex or word.senses & (MALE | FEMALE)
        side.words += 1
        side.total += word.weight
        side.legal_form |= word.form == LEGAL_FORM
        side.left_in_legal_name |= word.form == LEGAL_FORM and (side.real_left or side.aside_left)
        if word.match:
            _add_matched(word, others[word.partner], side)
            side.reordered |= (word.partner < partner) | (others[word.partner].part != part)
            partner = word.partner
        elif word.form == FILLER or word.form == LEGAL_FORM:
            side.forms |= 1 << word.form
        else:
            _add_left(letters, word, habits[slot_of(word.hash, len(habits))], side)
            initial = word.form == LETTER and at < cell.high - 1 and words[cell.low].senses & (MALE | FEMALE) != 0
            side.idle_left += (initial and side.words == 2) or (word.senses & GENERIC != 0 and side.words > 2)
        if word.form != LEGAL_FORM and not word.aside:
            small = word.end - word.start == 1 and letters[word.start] > _ONE
            side.sequel = word.form == NUMERAL and small and not (word.match or word.elsewhere)


@routine
def _clear(side: Any) -> None:
    side.words = side.words_left = side.forms = side.aside_forms = side.units = side.reordered = 0
    side.senses = side.idle_left = side.han_left = 0
    side.legal_form = side.real_left = side.first_equal = side.notice = side.sequel = False
    side.aside_left = side.left_in_legal_name = False
    side.total = side.matched = side.shared = side.rarest_shared = side.left = side.rare_left = side.unexplained = 0.0
    side.essential = side.parting = side.swapping = side.established = side.slipped = side.near = side.first = 0.0
    side.numeral_shared = side.code_shared = side.familiar_slip = side.slip_from_familiar = 0.0
    side.weakest = side.familiar_left = side.familiar_shared = 1.0
    side.how = alignment.EQUAL


@routine
def _add_matched(word: Any, other: Any, side: Any) -> None:
    agreed = min(word.weight, other.weight) * word.match
    side.matched += word.weight * word.match
    side.shared += agreed * word.fresh
    side.rarest_shared, side.weakest = max(side.rarest_shared, agreed), min(side.weakest, word.match)
    side.how = min(side.how, word.how)
    stranger, commoner = min(word.familiarity, other.familiarity), max(word.familiarity, other.familiarity)
    if word.how <= alignment.MISTYPED:
        side.slipped = max(side.slipped, min(word.log_count, other.log_count))
        side.familiar_slip = max(side.familiar_slip, stranger)
        side.slip_from_familiar = max(side.slip_from_familiar, commoner)
    if word.form == NUMERAL or word.form == QUANTITY:
        side.numeral_shared += agreed
    elif word.form == CODE:
        side.code_shared = max(side.code_shared, agreed)
    elif word.form == PLAIN:
        side.familiar_shared = min(side.familiar_shared, commoner)


@routine
def _add_left(letters: Ints, word: Any, habit: Floats, side: Any) -> None:
    side.words_left += 1
    side.left += word.weight
    side.rare_left, side.near = max(side.rare_left, word.weight), max(side.near, word.near)
    side.established = max(side.established, word.log_count)
    side.familiar_left = min(side.familiar_left, word.familiarity)
    if word.elsewhere:
        side.aside_forms |= (word.form == NUMERAL) << NUMERAL
        return
    side.essential += word.weight * (1 - habit[DROPPED])
    side.parting, side.swapping = max(side.parting, habit[PARTING]), max(side.swapping, habit[SWAPPING])
    if word.form == QUANTITY:
        side.units |= 1 << ((letters[word.end - 2] * 7 + letters[word.end - 1]) % 31)
    if word.aside:
        side.aside_left = True
        side.aside_forms |= 1 << word.form
        side.senses |= word.senses & PLACE
    else:
        side.forms |= 1 << word.form
        side.senses |= word.senses
        side.unexplained += word.weight
        side.han_left += word.form == HAN
        long = word.end - word.start >= alignment.LONG_WORD
        known = long or word.familiarity >= FAMILIAR or word.log_count >= ESTABLISHED
        side.real_left |= (word.form == PLAIN and known) or word.form == COLOUR or side.han_left > 1


@routine
def _scaled(nats: float) -> float:
    return np.sqrt(nats / NATS)


@routine
def compare_sides(a: Any, b: Any, given_names: bool, field: Any) -> int:
    """Fill in the field's features, and return its level."""
    other_sex = given_names and a.sex * b.sex == MALE * FEMALE and not (a.first_equal or b.first_equal)
    level = _compare_words(a, b, given_names, field) if a.words and b.words else MISSING
    if other_sex:
        field.known_names = field.variant_contrast = 1
    return CONTRAST if other_sex else level


@routine
def _compare_words(a: Any, b: Any, given_names: bool, field: Any) -> int:
    _set_agreement(a, b, field)
    how, opposed = min(a.how, b.how), a.words_left > 0 and b.words_left > 0
    known_names = given_names and a.senses & (MALE | FEMALE) != 0 and b.senses & (MALE | FEMALE) != 0
    field.established = max(a.slipped, b.slipped, min(a.established, b.established) * opposed) / 4
    field.known_names = known_names or how == alignment.CONFUSED
    if not a.words_left and not b.words_left:
        if how == alignment.EQUAL:
            return CONTAINED if field.legal_contrast else EQUAL
        return SHORTENED if how == alignment.SHORTENED else MISTYPED if how == alignment.MISTYPED else SIMILAR
    _set_amounts_left(a, b, field)
    _set_kinds_left(a, b, field)
    if not opposed:
        return CONTAINED if how > alignment.CONFUSED else SIMILAR
    typed = field.numeral_contrast or field.variant_contrast or field.code_contrast
    another_name = given_names and field.first_word < 1 and (known_names or 4 * field.established >= ESTABLISHED)
    another_name |= given_names and (a.forms & b.forms) >> HAN & 1 == 1  # siblings' names may differ in one character
    if another_name or (typed and (min(a.words, b.words) <= BRIEF or a.words_left == b.words_left == 1)):
        return CONTRAST
    return SIMILAR if field.likeness > SIMILAR_FROM else PARTLY if field.likeness > PARTLY_FROM else DIFFERENT


@routine
def _set_agreement(a: Any, b: Any, field: Any) -> None:
    a_cover, b_cover = a.matched / a.total, b.matched / b.total
    field.likeness = np.sqrt(a_cover * b_cover)
    field.less_cover, field.more_cover = min(a_cover, b_cover), max(a_cover, b_cover)
    field.shared, field.rarest_shared = _scaled(min(a.shared, b.shared)), min(a.rarest_shared, b.rarest_shared) / NATS
    field.first_word, field.reordered = (a.first + b.first) / 2, a.reordered | b.reordered
    field.fewer_words, field.slip = np.log(min(a.words, b.words)) / 3, 1 - min(a.weakest, b.weakest)
    field.numeral_shared = _scaled(min(a.numeral_shared, b.numeral_shared))
    field.code_shared = max(a.code_shared, b.code_shared) / NATS
    field.familiar_shared = min(a.familiar_shared, b.familiar_shared) * (a.matched > 0)
    field.familiar_slip = max(a.familiar_slip, b.familiar_slip)
    field.slip_from_familiar = max(a.slip_from_familiar, b.slip_from_familiar)
    field.legal_form, field.legal_contrast = a.legal_form or b.legal_form, (a.forms & b.forms) >> LEGAL_FORM & 1


@routine
def _set_amounts_left(a: Any, b: Any, field: Any) -> None:
    field.less_left, field.more_left = _scaled(min(a.left, b.left)), _scaled(max(a.left, b.left))
    field.less_rare_left = min(a.rare_left, b.rare_left) / NATS
    field.more_rare_left = max(a.rare_left, b.rare_left) / NATS
    field.less_unexplained = _scaled(min(a.unexplained, b.unexplained))
    field.more_unexplained = _scaled(max(a.unexplained, b.unexplained))
    field.less_essential = _scaled(min(a.essential, b.essential))
    field.more_essential = _scaled(max(a.essential, b.essential))
    x, y = a.familiar_left * (a.words_left > 0), b.familiar_left * (b.words_left > 0)
    field.less_familiar_left, field.more_familiar_left = min(x, y), max(x, y)
    field.words_left = min(max(_words_left(a), _words_left(b)), 8) / WORDS_IN_UNIT
    field.parting, field.swapping = max(a.parting, b.parting), min(a.swapping, b.swapping)


@routine
def _words_left(side: Any) -> int:
    return side.words_left - side.han_left + (side.han_left + HAN_IN_WORD - 1) // HAN_IN_WORD


@routine
def _adds_to_legal_name(side: Any, other: Any) -> bool:
    """What follows a legal form is a branch or a remark, and no part of the name."""
    one_more = side.real_left and side.words_left == 1 and not other.words_left
    return other.legal_form and (side.left_in_legal_name if side.legal_form else one_more)


@routine
def _set_kinds_left(a: Any, b: Any, field: Any) -> None:
    """What an aside holds can stand against the other's word, but is not missed when the other lacks it."""
    a_forms, b_forms = a.forms | a.aside_forms, b.forms | b.aside_forms
    both, either = a_forms & b_forms, a.forms | b.forms
    numbering, sizing = 1 << NUMERAL | 1 << LETTER, 1 << SIZE | 1 << LETTER
    field.numeral_contrast = a_forms & numbering != 0 and b_forms & numbering != 0
    field.numeral_left, field.near_code = either & numbering != 0, min(a.near, b.near)
    field.code_contrast, field.code_left = both >> CODE & 1, either >> CODE & 1
    sized = either & 1 << SIZE != 0 and a.forms & sizing != 0 and b.forms & sizing != 0
    field.variant_contrast = both & _VARIANTS != 0 or a.units & b.units != 0 or sized
    field.variant_left = either & (_VARIANTS | 1 << QUANTITY) != 0
    field.place_contrast, field.place_left = a.senses & b.senses & PLACE != 0, (a.senses | b.senses) & PLACE != 0
    field.other_word = (a.real_left and b.real_left) or field.place_contrast > 0
    field.idle_left = a.idle_left + b.idle_left == a.words_left + b.words_left == 1
    field.variant_word = (a.senses | b.senses) & VARIANT != 0
    field.affiliate_word = (a.senses | b.senses) & AFFILIATE != 0
    field.other_legal_name = _adds_to_legal_name(a, b) or _adds_to_legal_name(b, a)
    field.notice, field.sequel = a.notice or b.notice, a.sequel != b.sequel
