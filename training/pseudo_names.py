"""Labelled pages made from an encyclopaedia: several people whom it names are all given one made-up name.

Nobody labels them, and they owe nothing to any set of search results.
"""

import html
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from graphres.inputs.common_names import common_names
from graphres.inputs.tables import read_table

NAMES, MOST_PAGES = 40, 90
#: The share of a person's pages that are cut from the article about them, where there is one.
OWN_ARTICLE = 0.6
_FULL_NAME = re.compile(r"(?<![A-Z][a-z] )\b([A-Z][a-z]+)(?: [A-Z]\.)? ([A-Z][a-z]{3,})\b(?! [A-Z])")

#: An article's number, and a paragraph's.
Place = tuple[int, int]


def pages(corpus: Path, seed: int = 0) -> pl.DataFrame:
    """Columns `id`, `name`, `html` and `entity`."""
    random, articles, known = np.random.default_rng(seed), read_table(corpus), common_names()
    titles = articles["title"].to_list()
    texts = [[line for line in text.splitlines() if line.strip()] for text in articles["text"]]
    mentions, own = _mentions(texts), {title: number for number, title in enumerate(titles)}
    famous = [person for person in mentions if person in own]
    people, rows = list(mentions), []
    given, surnames = (sorted(part) for part in (known.given, known.surnames))
    for _ in range(NAMES):
        name, used = f"{random.choice(given)} {random.choice(surnames)}".title(), set[int]()
        # As in search results: from one famous person with most of the pages to dozens with one each.
        sizes = np.bincount(random.zipf(random.uniform(1.05, 2.5), random.integers(10, MOST_PAGES)) % 1000)
        for size in sizes[sizes > 0]:
            person = str(random.choice(famous if size > 2 else people))
            others = [mentions[person][at] for at in random.permutation(len(mentions[person]))]
            others = [place for place in others if place[0] not in used]
            for _ in range(size):
                if person in own and (not others or random.random() < OWN_ARTICLE):
                    place = own[person], int(random.random() ** 3 * len(texts[own[person]]))
                elif others:
                    place = others.pop()
                else:
                    break
                used.add(place[0])
                rows.append(
                    (name, _page(titles[place[0]], texts[place[0]], place[1], person, name, random), f"{name}/{person}")
                )
    return pl.DataFrame(rows, ["name", "html", "entity"], orient="row").with_row_index("id").cast({"id": pl.String})


def _mentions(texts: list[list[str]]) -> dict[str, list[Place]]:
    """For each full name, its first mention in each article."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    given = common_names().given
    for article, paragraphs in enumerate(texts):
        for paragraph, text in enumerate(paragraphs):
            for first, last in _FULL_NAME.findall(text):
                if first.lower() in given:
                    found[f"{first} {last}"].setdefault(article, paragraph)
    return {person: list(places.items()) for person, places in found.items()}


def _page(title: str, paragraphs: list[str], at: int, person: str, name: str, random: np.random.Generator) -> str:
    reach = int(random.geometric(0.15))
    body = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs[max(0, at - reach + 1) : at + reach])
    page = f"<title>{html.escape(title)}</title>" * (random.random() < 0.7) + body
    (first, last), surname = person.split(), name.split()[-1]
    return re.sub(rf"\b{last}\b", surname, re.sub(rf"\b{first}(?: [A-Z]\.)? {last}\b", name, page))
