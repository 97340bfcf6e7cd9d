"""Which given names can be one person's: `Jon` and `Jonathan` can, `Jae` and `John` cannot."""

from itertools import groupby

import numpy as np
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cdist

from graphres.clustering.components import components
from graphres.core.arrays import Ints

#: Short forms that keep the initial, and so the block, but are not the start of the name.
_SHORT_FORMS = """andy:andrew chuck:charles charlie:charles danny:daniel dave:david eddie:edward hank:henry
harry:henry jack:john jake:jacob jim:james jimmy:james joe:joseph johnny:john kate:katherine kathy:katherine
maggie:margaret mike:michael misha:mikhail nick:nicholas rick:richard steve:stephen steven:stephen
sue:susan tom:thomas tommy:thomas"""
_LONG = dict(pair.split(":") for pair in _SHORT_FORMS.split())
#: From this length on, names that are one edit apart are taken for two spellings.
SPELLED_TWO_WAYS = 6


def given_name_classes(spellings: list[str], blocks: Ints) -> Ints:
    """A number for each reference that spells out a given name, else -1. Different numbers are different people."""
    keys = list(zip(blocks.tolist(), spellings, strict=True))
    numbers: dict[tuple[int, str], int] = {}
    for block, group in groupby(sorted({key for key in keys if key[1]}), lambda key: key[0]):
        names, first = [name for _, name in group], len(numbers)
        classes = components(len(names), *np.nonzero(_compatible(names))) if len(names) > 1 else [0]
        numbers |= {(block, name): first + number for name, number in zip(names, classes, strict=True)}
    return np.array([numbers.get(key, -1) for key in keys], np.int32)


def _compatible(names: list[str]) -> Ints:
    compatible = np.zeros((len(names), len(names)), bool)
    for forms in (names, [_LONG.get(name, name) for name in names]):
        lengths = np.array([len(form) for form in forms], np.int16)
        for end in (Prefix, Postfix):
            compatible |= cdist(forms, forms, scorer=end.similarity, dtype=np.int16) == lengths
        compatible |= (cdist(forms, forms, scorer=OSA.distance, dtype=np.int16) <= 1) & (lengths >= SPELLED_TWO_WAYS)
    return compatible
