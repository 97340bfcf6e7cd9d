"""What a comparison of two rows gives: for each field a level and features, and features of the rows as wholes.

Every feature is the same for (a, b) as for (b, a), and lies between 0 and about 2.
"""

from typing import NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints

#: The levels of agreement. A contrast is a difference that no slip explains: another numeral, size or known name.
MISSING, CONTRAST, DIFFERENT, PARTLY, SIMILAR, CONTAINED, MISTYPED, SHORTENED, EQUAL = range(9)
LEVELS = 9
#: Surprisals are given in units of this many nats, and counts of words in units of so many.
NATS, WORDS_IN_UNIT = 10.0, 4

#: "Less" and "more" are the side of the pair for which a figure is smaller, and larger. "Left" is left unmatched.
FIELD_FEATURES = (
    "likeness",
    "shared",  # the surprisal of what agrees, and that no earlier attribute has counted
    "rarest_shared",
    "repeats",  # the log count of the rarer of the two whole values
    "spelling",  # the cosine of trigrams, or the edit likeness of two codes
    "less_cover",
    "more_cover",
    "less_left",
    "more_left",
    "less_rare_left",  # the rarest word left
    "more_rare_left",
    "less_unexplained",  # left, no aside, and nowhere else in the other row
    "more_unexplained",
    "less_essential",  # left, and not known to be dropped among this table's duplicates
    "more_essential",
    "parting",  # a word left alone tells apart rows of a source without duplicates
    "swapping",  # words left on both sides often take each other's place
    "established",  # the log count of the rarer of two words that stand against each other
    "known_names",  # both are known given names
    "less_familiar_left",  # the familiarity of the strangest word left
    "more_familiar_left",
    "familiar_shared",  # of the strangest word that agrees
    "familiar_slip",  # of the stranger of two words that are only spelled alike, and of the more familiar
    "slip_from_familiar",
    "other_word",  # each side has a familiar or established word that the other lacks
    "place_contrast",
    "place_left",
    "variant_word",  # a word left makes another product
    "idle_left",  # the one word left is a middle initial, or such as Group, which a firm's name does without
    "notice",  # the first word is left, and makes a notice about a paper
    "sequel",  # the last word is left, and is a small numeral
    "slip",  # one less the weakest match
    "numeral_contrast",
    "numeral_left",
    "numeral_shared",
    "code_contrast",
    "code_left",
    "code_shared",
    "near_code",
    "variant_contrast",  # of a quantity, size, colour, direction, generation or flat
    "variant_left",
    "legal_form",  # either side has one
    "legal_contrast",
    "first_word",  # the first words are matched; of two codes, the share that they begin with
    "reordered",
    "fewer_words",
    "words_left",  # on the side that has more
    "distance",  # between two numbers, dates or points, on a log scale
)
#: The networks do not read these.
RULE_FEATURES = (
    "affiliate_word",  # a word left, such as Holdings, makes another organisation
    "other_legal_name",  # one is a whole name with its legal form, and the other has a word that it lacks
)
#: A field's `weight` is below 1 where another field, which determines it, has already agreed.
FIELD = np.dtype([(name, np.float32) for name in ("weight", *FIELD_FEATURES, *RULE_FEATURES)])

ROW_FEATURES = (
    "cosine",
    "less_cover",
    "more_cover",
    "balance",  # of the two rows' weights
    "shared",
    "rarest_shared",
    "code_shared",
    "less_left",
    "more_left",
    "compared",  # the share of the attributes that both rows fill
    "fewer_filled",
    "unnamed",  # a row lacks the naming attribute
    "name_elsewhere",  # the share of a name that the other row holds anywhere, on the side where that is more
)
ROW = np.dtype([(name, np.float32) for name in ROW_FEATURES])

#: Up to this many words of each row's name are reported for the statistics on words.
NAME_WORDS = 12


class Comparisons(NamedTuple):
    #: uint8 (pairs, fields).
    levels: Ints
    #: `FIELD` (pairs, fields).
    fields: Floats
    #: `ROW` (pairs,).
    rows: Floats
    #: int32 (pairs, 2, NAME_WORDS), or empty: each word's slot plus one, negative if it is left, and 0 after the last.
    name_words: Ints

    def take(self, pairs: Ints | slice) -> "Comparisons":
        if isinstance(pairs, slice):
            return Comparisons(*(part[pairs] for part in self))
        # Unlike an index, `take` copies a structured row in one piece.
        return Comparisons(*(part.take(pairs, axis=0) if len(part) else part for part in self))


def as_matrix(features: Floats) -> Floats:
    """A structured array as float32, with its features along one more axis."""
    return features.view(np.float32).reshape(*features.shape, features.itemsize // 4)
