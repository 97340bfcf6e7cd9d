"""Common given names and surnames of many languages, in lower-case ASCII. training/word_lists.py writes the lists."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

NAME_LISTS = Path(__file__).with_name("common_names.json.gz")


class CommonNames(NamedTuple):
    #: Roughly how many of a million authors have each.
    given: dict[str, int]
    surnames: dict[str, int]
    #: In pinyin. Their bearers often write them first.
    chinese_surnames: frozenset[str]


@cache
def common_names() -> CommonNames:
    lists = json.loads(gzip.decompress(NAME_LISTS.read_bytes()))
    return CommonNames(lists["given"], lists["surnames"], frozenset(lists["chinese_surnames"]))
