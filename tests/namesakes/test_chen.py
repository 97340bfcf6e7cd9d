"""Each of the three methods has a case that no system of another family solves."""

import polars as pl
import pytest

from graphres.namesakes.choice import CHEN
from graphres.namesakes.matcher import Namesakes


def person(number):
    return "Al " + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:04}").title()


def papers(rows):
    """Each row is a paper's author and the numbers of its co-authors."""
    lists = [["Jo Ash", *map(person, coauthors)] for _, coauthors in rows]
    return pl.DataFrame({"name": "Jo Ash", "authors": lists, "entity": [str(who) for who, _ in rows]})


@pytest.fixture
def solvers(make_task, groups):
    def families(table, kind):
        table = table.with_columns(id=pl.int_range(100, 100 + pl.len()).cast(pl.String))
        found = Namesakes().propose(make_task(table, base_systems=CHEN[kind])).clusters
        right = [name for name in found if groups(table["id"], found[name]) == groups(table["id"], table["entity"])]
        return {name.rstrip("-0123456789") for name in right}

    return families


def test_connection_strength_adds_up_long_paths(solvers):
    # Two papers share no co-author, but each co-author of one has written with one of the other.
    first, second = range(24), range(100, 124)
    others = [
        (n + 1, [a, b, *range(1000 + 10 * n, 1002 + 10 * n)])
        for n, (a, b) in enumerate(zip(first, second, strict=True))
    ]
    assert solvers(papers([(0, first), (0, second), *others]), "papers") == {"connections"}


def test_relational_clustering_uses_what_a_merge_adds(solvers):
    # The last of the first author's papers has one co-author in common with each of the others, as strangers have.
    # But hers differ, and add up once the others are one cluster.
    core = [(0, [1, 2, 3, 4, 10 + n, *range(100 + 10 * n, 103 + 10 * n)]) for n in range(4)]
    late = (0, [10, 11, 12, 13, *range(200, 206)])
    strangers = [(1, [1, *range(300, 307)]), (2, [101, *range(400, 407)])]
    assert solvers(papers([*core, late, *strangers]), "papers") == {"relational"}


def test_rich_features_need_only_one_telling_feature(solvers):
    words = [" ".join(person(100 * page + n)[3:].lower() for n in range(60)) for page in range(3)]
    texts = [f"Jo {initial}. Ash {text}" for initial, text in zip("QQT", words, strict=True)]
    assert solvers(pl.DataFrame({"name": "Jo Ash", "text": texts, "entity": list("aab")}), "pages") == {"rich-features"}
