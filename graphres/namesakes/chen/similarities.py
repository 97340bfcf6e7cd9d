"""The two kinds of evidence that the paper's base systems tell apart, as weights of the retrieval models."""

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.namesakes.retrieval.bags import Vectors
from graphres.namesakes.retrieval.cosines import overlap

#: What a reference is about: for pages, the paper's enhanced TF-IDF.
ATTRIBUTES = {"page": 1, "region": 1, "bigrams": 1} | {
    "words": 0.4,
    "summary": 0.4,
    "venue-words": 0.2,
    "affiliation": 0.3,
}
#: The people, places and organisations that it is connected with.
RELATIONS = {"entities": 1, "links": 0.25, "addresses": 0.25} | {
    "coauthors": 0.5,
    "coauthor-initials": 0.5,
    "venue": 0.04,
    "affiliation": 0.25,
}


def weighted(by_view: Floats, weights: Floats) -> Floats:
    """The weighted sum over the views, in which a missing view counts as 0."""
    return (np.where(np.isnan(by_view), 0, by_view) * weights).sum(axis=1)


def similarity(vectors: Vectors, weights: dict[str, float], left: Ints, right: Ints) -> Floats:
    return weighted(overlap(vectors, left, right).cosine, vectors.weights(weights))
