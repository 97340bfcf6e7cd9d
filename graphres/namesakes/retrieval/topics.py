"""R3 to R6: a page's topics and concepts, learned from texts with category paths (Stein and Meyer zu Eissen, 2.1).

Both are linear maps from a page's words.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from graphres.core.arrays import Floats, Ints, Plain, mixed
from graphres.core.errors import InputError
from graphres.inputs.names import as_lists
from graphres.namesakes.retrieval.bags import Bag, Counts, View, count
from graphres.namesakes.retrieval.lexicon import STOP_WORD, classes_of
from graphres.namesakes.retrieval.words import LETTER, NUMBER, words_of

VIEWS = {
    "top-topics": View("top-topics", 0.0, local=0, background=0),
    "topics": View("topics", 0.0, local=0, background=0),
    "region-topics": View("region-topics", 0.0, local=0, background=0),
    "concepts": View("concepts", 0.1, local=0, background=0),
}

MOST_WORDS, MOST_CHARACTERS, MOST_CATEGORIES, MOST_CONCEPTS = 30_000, 10_000, 300, 5000
#: A word keeps its strongest concepts, and a page its strongest concepts and topics.
WORD_CONCEPTS, PAGE_CONCEPTS, PAGE_TOPICS = 20, 40, 5
#: With fewer articles about people than this, all articles are concepts.
LEAST_PEOPLE = 100


@dataclass(frozen=True)
class Topics:
    #: Sorted keys of the corpus's words, and their IDF.
    keys: Ints
    rarity: Floats
    #: (words, categories), the `top` top-level ones first: a ridge classifier for each.
    weights: Floats
    top: int
    #: (words, concepts)
    concepts: sparse.csr_array

    def bags(self, page: Counts, region: Counts) -> dict[str, Bag]:
        whole = _unit(page, self.keys, self.rarity)
        topics = whole @ self.weights
        return {
            "top-topics": _strongest(topics[:, : self.top], PAGE_TOPICS // 2),
            "topics": _strongest(topics, PAGE_TOPICS),
            "region-topics": _strongest(_unit(region, self.keys, self.rarity) @ self.weights, PAGE_TOPICS),
            "concepts": _strongest_in_parts(whole, self.concepts),
        }


def unpack(learned: Plain) -> Topics:
    concepts = sparse.csr_array(tuple(learned["concepts"]), shape=(len(learned["keys"]), learned["width"]))
    return Topics(learned["keys"], learned["rarity"], learned["weights"], learned["top"], concepts)


def fit(table: pl.DataFrame, origin: str) -> Plain:
    from sklearn.linear_model import Ridge

    texts, paths = _checked(table, origin)
    counts = count(_words(texts), np.zeros(len(texts), np.int32))
    holders = np.bincount(counts.matrix.indices, minlength=len(counts.keys))
    common = np.lexsort((counts.keys, -holders))[:MOST_WORDS]
    common = common[np.argsort(counts.keys[common])]
    keys, rarity = counts.keys[common], np.log((1 + len(texts)) / holders[common]).astype(np.float32)
    if not len(keys):
        raise InputError(f"The topics corpus {origin} has no words in its `text` column.")
    x = _unit(counts, keys, rarity)
    levels = [_memberships(paths, depth) for depth in (1, 2)]
    y = np.hstack(levels)
    # Dividing by a root of its size keeps a large category from claiming every page.
    ridge = Ridge(fit_intercept=False, solver="sparse_cg", tol=0.01).fit(x, (y - y.mean(0)) / y.sum(0) ** 0.25)
    people = np.flatnonzero(paths.list.join("/").str.contains(r"(?i)\b(people|persons?|biograph\w+|births)\b"))
    articles = people if len(people) >= LEAST_PEOPLE else np.arange(len(texts))
    concepts = _pruned(x[articles[:: -(-len(articles) // MOST_CONCEPTS)]].T.tocsr())
    return {
        "keys": keys,
        "rarity": rarity,
        "weights": np.ascontiguousarray(ridge.coef_.reshape(y.shape[1], -1).T, np.float32),
        "top": levels[0].shape[1],
        "concepts": [concepts.data, concepts.indices, concepts.indptr],
        "width": concepts.shape[1],
    }


def _checked(table: pl.DataFrame, origin: str) -> tuple[list[str], pl.Series]:
    """The texts that have a category, and their lists of paths."""
    names = {name.lower(): name for name in table.columns}
    column = names.get("categories") or names.get("category")
    if column is None or "text" not in names or table[names["text"]].dtype != pl.String:
        raise InputError(f"The topics corpus {origin} needs the columns `text` and `categories`, with paths as in A/B.")
    paths = as_lists(table[column], commas=False).list.eval(pl.element().str.replace("^/?(Top/)?", ""))
    rows = pl.DataFrame({"text": table[names["text"]], "paths": paths}).drop_nulls()
    rows = rows.filter(pl.col("paths").list.join("") != "")
    if rows["paths"].explode().n_unique() < 2:
        raise InputError(f"The topics corpus {origin} needs texts in at least two categories.")
    return rows["text"].str.head(MOST_CHARACTERS).to_list(), rows["paths"]


def _words(texts: list[str]) -> Bag:
    keys = []
    for words in map(words_of, texts):
        keys.append(words.keys[((classes_of(words.keys) & STOP_WORD) | (words.flags & (LETTER | NUMBER))) == 0])
    return Bag(np.repeat(np.arange(len(texts)), [len(part) for part in keys]), np.concatenate(keys))


def _memberships(paths: pl.Series, depth: int) -> Floats:
    """(texts, categories) for the largest categories at this depth."""
    rows = paths.to_frame("path").with_row_index("row").explode("path").drop_nulls()
    rows = rows.with_columns(pl.col("path").str.split("/").list.head(depth).list.join("/")).unique()
    largest = rows.group_by("path").len().top_k(MOST_CATEGORIES, by=["len", "path"]).sort("path").with_row_index("at")
    rows = rows.join(largest, on="path")
    members = np.zeros((len(paths), len(largest)), np.float32)
    members[rows["row"].to_numpy(), rows["at"].to_numpy()] = 1
    return members


def _unit(counts: Counts, keys: Ints, rarity: Floats) -> sparse.csr_array:
    """TF-IDF rows of length 1 over the corpus's words."""
    matrix = counts.matrix
    place = np.searchsorted(keys, counts.keys).clip(max=len(keys) - 1).astype(np.int32)
    weight = np.where(keys[place] == counts.keys, rarity[place], np.float32(0))
    data = np.log1p(matrix.data) * weight[matrix.indices]
    rows = sparse.csr_array((data, place[matrix.indices], matrix.indptr.copy()), shape=(matrix.shape[0], len(keys)))
    rows.eliminate_zeros()
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    rows.data /= np.sqrt(np.bincount(owners, rows.data**2))[owners].astype(np.float32)
    return rows


def _pruned(matrix: sparse.csr_array) -> sparse.csr_array:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.data, rows))
    matrix.data[order[np.arange(len(order)) - matrix.indptr[rows] >= WORD_CONCEPTS]] = 0
    matrix.eliminate_zeros()
    return matrix


def _strongest(scores: Floats, most: int) -> Bag:
    """Each row's highest positive scores, as shares of the highest."""
    columns = np.argpartition(-scores, min(most, scores.shape[1]) - 1, axis=1)[:, :most]
    values = np.take_along_axis(scores, columns, axis=1)
    rows, places = np.nonzero(values > 0)
    return Bag(rows, mixed(columns[rows, places].astype(np.uint64)), values[rows, places] / values.max(axis=1)[rows])


def _strongest_in_parts(pages: sparse.csr_array, concepts: sparse.csr_array, step: int = 1000) -> Bag:
    starts = range(0, pages.shape[0], step)
    parts = [_strongest((pages[start : start + step] @ concepts).toarray(), PAGE_CONCEPTS) for start in starts]
    shifted = [part._replace(rows=part.rows + start) for part, start in zip(parts, starts, strict=True)]
    return Bag(*(np.concatenate(arrays) for arrays in zip(*shifted, strict=True)))
