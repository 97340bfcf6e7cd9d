"""Simple clustering with rich features (Elmacioglu and others 2007; Algo 10).

Beside its words, a page has named entities, a fuller form of the name, hosts that it links to, and an address. Each is
compared alone, so that one telling feature is not drowned by a page of unrelated words. Single link then clusters.
"""

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import Ints, distinct, pair_codes, pair_ends
from graphres.namesakes.levels import Level
from graphres.namesakes.retrieval.cosines import nearest, overlap

#: A feature's cosine times this, up to 1, is how sure it makes a match. Long texts never come near a cosine of 1.
FEATURES = {
    "page": 3.5,
    "entities": 3.0,
    "middle-names": 0.4,
    "links": 0.4,
    "site": 0.2,
    "addresses": 0.6,
    "words": 0.7,
    "coauthors": 2.0,
    "given-names": 0.4,
    "venue": 0.15,
    "affiliation": 0.8,
}
#: The chance, that some feature is right, at which two references are linked.
THRESHOLD = 0.35
#: Each reference is also compared with so many that are nearest by these features alone.
NEIGHBOURS = 3


def rich_features(level: Level) -> Ints:
    vectors = level.vectors.only([*FEATURES])
    weights = vectors.weights(FEATURES)
    own = nearest(vectors, weights, level.blocks, NEIGHBOURS)
    left, right = pair_ends(distinct(np.r_[pair_codes(level.left, level.right), pair_codes(*own)]))
    evidence = (np.nan_to_num(overlap(vectors, left, right).cosine) * weights).clip(max=1)
    joined = 1 - (1 - evidence).prod(axis=1) >= THRESHOLD
    return components(len(level), left[joined], right[joined])
