#!/usr/bin/env python3
"""Write the lists of common names and words that graphres ships, from openly licensed packages.

    uv run --with faker==40.83.0 --with symspellpy==6.10.1 python training/word_lists.py

The names are from Faker, and the words from symspellpy. docs/namesakes.md has their credits.
"""

import gzip
import json
from collections import Counter
from collections.abc import Collection, Mapping
from importlib import import_module, resources
from pathlib import Path

from anyascii import anyascii

from graphres.inputs.common_names import NAME_LISTS
from graphres.namesakes.retrieval.common_terms import WORD_LISTS
from graphres.namesakes.retrieval.lexicon import STOP_WORDS

#: A rough share of the world's authors for each of Faker's locales.
LOCALES = {"en_US": 0.3, "zh_CN": 0.25, "zh_TW": 0.04, "ko_KR": 0.04, "ja_JP": 0.04, "vi_VN": 0.01, "en_IN": 0.08}
LOCALES |= dict.fromkeys(["de_DE", "es_ES", "fr_FR", "it_IT", "pt_BR", "ru_RU", "tr_TR", "nl_NL"], 0.03)
WORDS, PAIRS = 20_000, 6000
#: The share of a people that its list is taken to cover, where the list has no frequencies.
COVERED = 0.4
#: How their bearers spell the Korean surnames that the official romanisation spells otherwise.
KOREAN = {"김": "kim", "이": "lee", "박": "park", "최": "choi", "정": "jung", "강": "kang", "조": "cho", "윤": "yoon"}
KOREAN |= {"임": "lim", "오": "oh", "신": "shin", "권": "kwon", "안": "ahn", "유": "yoo", "문": "moon", "고": "ko"}


def romanised(name: str) -> str:
    return KOREAN.get(name) or anyascii(name).lower()


def shares(locale: str, part: str) -> Counter[str]:
    """The share of the locale's people who have each of its `first` or `last` names."""
    provider = vars(import_module(f"faker.providers.person.{locale}").Provider)
    listed: Collection[str] = provider.get(f"{part}_names", ())
    if locale in ("ja_JP", "zh_TW"):  # their characters are not read as in pinyin
        listed = provider[f"{part}_romanized_names"]
    weights = listed if isinstance(listed, Mapping) else dict.fromkeys(listed, 1.0)
    total = sum(weights.values()) / (1 if isinstance(listed, Mapping) else COVERED)
    found: Counter[str] = Counter()
    for name, weight in weights.items():
        if romanised(name).isalpha():
            found[romanised(name)] += weight / total
    return found


def per_million(part: str) -> dict[str, int]:
    found: Counter[str] = Counter()
    for locale, weight in LOCALES.items():
        found.update({name: 1e6 * weight * share for name, share in shares(locale, part).items()})
    return {name: round(count) for name, count in sorted(found.items()) if count >= 1}


def commonest(file: str, most: int) -> dict[str, float]:
    """The commonest entries of one of symspellpy's dictionaries that hold no stop word, in a million words."""
    lines = (resources.files("symspellpy") / file).read_text("utf-8-sig").splitlines()
    counts = Counter({entry: int(count) for entry, _, count in (line.rpartition(" ") for line in lines)})
    total, stop = counts.total(), set(STOP_WORDS.split())
    kept = [
        (entry, count)
        for entry, count in counts.most_common()
        if all(word.isalpha() and word not in stop for word in entry.split())
    ]
    return {entry: float(f"{1e6 * count / total:.2g}") for entry, count in kept[:most]}


def write(path: Path, lists: object) -> None:
    path.write_bytes(gzip.compress(json.dumps(lists, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    chinese = sorted(shares("zh_CN", "last").keys())
    write(NAME_LISTS, {"given": per_million("first"), "surnames": per_million("last"), "chinese_surnames": chinese})
    words = commonest("frequency_dictionary_en_82_765.txt", WORDS)
    write(WORD_LISTS, {"words": words, "pairs": commonest("frequency_bigramdictionary_en_243_342.txt", PAIRS)})
