"""Made-up people, each with a vocabulary, colleagues and a place of their own."""

import random

import polars as pl
import pytest

from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.stages.proposing import task_for

NAMES = ["Ada Brill", "Ben Corfe", "Cy Dunmow", "Di Elvet", "Ed Farrant", "Flo Garside"]


def word(rng):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))


def people(rng, names, each):
    for name in names:
        for number in range(3):
            words = [word(rng) for _ in range(30)]
            friends = [f"{word(rng).title()} {word(rng).title()}" for _ in range(4)]
            for _ in range(each // (number + 1)):
                yield name, f"{name} {number}", words, friends


def numbered(rows):
    return pl.DataFrame(rows).with_row_index("id").with_columns(pl.format("r{}", pl.col("id") + 1000).alias("id"))


@pytest.fixture(scope="session")
def make_pages():
    def make(names=NAMES, each=9, seed=0):
        rng, rows = random.Random(seed), []
        for name, entity, words, friends in people(rng, names, each):
            about = f"{name} {' '.join(rng.choices(words, k=25))} with {' and '.join(rng.sample(friends, 2))}"
            rows.append({"name": name, "html": f"<p>{about}</p><p>{word(rng)} {word(rng)}</p>", "entity": entity})
        return numbered(rows)

    return make


@pytest.fixture(scope="session")
def make_papers():
    def make(names=NAMES, each=9, seed=0):
        rng, rows = random.Random(seed), []
        for name, entity, words, friends in people(rng, names, each):
            paper = {"authors": [name, *rng.sample(friends, 3)], "title": " ".join(rng.sample(words, 8))}
            rows.append({"name": name, **paper, "venue": words[0], "entity": entity})
        return numbered(rows)

    return make


@pytest.fixture(scope="session")
def make_task():
    def make(table, **settings):
        settings = Settings(block="name", **settings)
        return task_for(read_references([table.drop("entity", strict=False)], settings), settings)

    return make


@pytest.fixture(scope="session")
def groups():
    def partition(ids, clusters):
        table = pl.DataFrame({"id": ids, "cluster": clusters})
        return sorted(sorted(members) for members in table.group_by("cluster").agg("id")["id"].to_list())

    return partition
