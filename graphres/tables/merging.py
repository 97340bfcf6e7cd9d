"""Whether two clusters are one entity.

A row of a large entity has only its nearest few as candidates, so such an entity first comes out in parts. The parts
are compared as wholes, by the words that their rows have in common and by a sample of pairs across them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, distinct, kernel, mixed, pair_codes, pair_ends, spans
from graphres.core.odds import sigmoid
from graphres.tables.candidates import DIGEST, Candidates
from graphres.tables.context import ODDS_UNIT
from graphres.tables.nearest import SLOTS, TERMS, Vectors, nearest_pairs
from graphres.tables.overlap import FAR
from graphres.tables.scoring import Scoring, allowed_pairs
from graphres.tables.words import word_table

ROUNDS = 7
#: Clusters are compared when one of them has this many rows. A round takes the largest so many, and so many pairs.
SMALLEST, MOST_CLUSTERS, MOST_PAIRS = 3, 1500, 6000
#: A cluster's words are those of this many of its rows, and two clusters are compared by this many pairs.
PROFILE_ROWS, SAMPLED_PAIRS = 24, 6
#: Each cluster is compared with the likest so many by name and by row, and with any that so likely a pair reaches.
NEIGHBOURS, BUDGET, REACHED = 5, 2000, 0.03
#: In one round a cluster joins only a partner whose log odds are this near those of the partner's own best.
NEAR_BEST = 1.5
#: The inputs begin with this many that compare the two clusters: by their words, their sampled pairs, and their links.
COMPARING = 10 + 4 + len(DIGEST) + 4


@dataclass(frozen=True)
class ClusterPairs:
    #: Each cluster is named by its first row.
    left: Ints
    right: Ints
    #: float32 (pairs, inputs) for the merge classifier, the table's summary last.
    inputs: Floats
    #: (pairs,): the likeliest of the sampled pairs of rows.
    bridges: Candidates
    #: The most log odds that the decisive differences of most of the sampled pairs allow.
    ceiling: Floats
    #: Whether the smaller of the two is only a row or two, with no usual words of its own.
    stray: Bools


def merged(scoring: Scoring, clusters: Ints, log_odds: Callable[[ClusterPairs, Ints], Floats]) -> Ints:
    """Merge in rounds. Each merge leaves a candidate with its log odds, so that the graph shows why."""
    changed, bridges, odds = np.ones(len(clusters), bool), [], []
    for _ in range(ROUNDS):
        pairs = cluster_pairs(scoring, clusters, changed)
        if pairs is None:
            break
        found = log_odds(pairs, clusters)
        after = _joined(scoring, clusters, pairs, found)
        made = np.flatnonzero((after[pairs.left] == after[pairs.right]) & (found > 0))
        if not len(made):
            break
        bridges.append(pairs.bridges.take(made))
        odds.append(found[made])
        changed, clusters = np.bincount(after, after != clusters, len(after)) > 0, after
    if bridges:
        every = Candidates(*map(np.concatenate, zip(*bridges, strict=True)))
        order = np.argsort(every.codes)
        scoring.add(every.take(order), np.concatenate(odds)[order])
    return clusters


def _joined(scoring: Scoring, clusters: Ints, pairs: ClusterPairs, odds: Floats) -> Ints:
    best = np.full(len(clusters), -np.inf)
    np.maximum.at(best, np.r_[pairs.left, pairs.right], np.tile(odds, 2))
    leading = odds >= np.maximum(best[pairs.left], best[pairs.right]) - NEAR_BEST
    gain = np.where(leading | (odds < 0), sigmoid(odds) - 0.5, 0)
    heads = distinct(np.r_[pairs.left, pairs.right])
    place = np.full(len(clusters), -1, np.int32)
    place[heads] = np.arange(len(heads))
    rules = scoring.rules.renumbered(place[clusters])
    found = correlate(len(heads), place[pairs.left], place[pairs.right], gain + 0.1, repulsion=0.1, constraints=rules)
    return np.where(place[clusters] >= 0, heads[found][place[clusters]], clusters).astype(np.int32)


class _Members:
    def __init__(self, clusters: Ints, heads: Ints) -> None:
        wanted = np.zeros(len(clusters), bool)
        wanted[heads] = True
        rows = np.flatnonzero(wanted[clusters])
        self.rows = rows[np.lexsort((mixed(rows.astype(np.uint64)), clusters[rows]))].astype(np.int32)
        self.starts = np.searchsorted(clusters[self.rows], heads)
        self.sizes = np.diff(np.r_[self.starts, len(rows)])

    def nth(self, places: Ints, nth: Ints) -> Ints:
        """Rows of the clusters at these places, in a scrambled order that repeats."""
        return self.rows[self.starts[places, None] + nth % self.sizes[places, None]]


@dataclass(frozen=True)
class _Links:
    """Sorted pairs of clusters: the number of candidates between each, and the sum and the best of their chances."""

    codes: Ints
    count: Ints
    mass: Floats
    best: Floats

    def of(self, codes: Ints) -> list[Floats]:
        """Those three, which are zero for a pair without candidates."""
        places = np.searchsorted(self.codes, codes)
        linked = np.append(self.codes, -1)[places] == codes
        return [np.append(column, 0)[places] * linked for column in (self.count, self.mass, self.best)]


def cluster_pairs(scoring: Scoring, clusters: Ints, changed: Bools) -> ClusterPairs | None:
    """The pairs of clusters that are worth comparing, of which at least one has changed."""
    table, sizes = scoring.table, np.bincount(clusters, minlength=len(clusters))
    large = np.flatnonzero(sizes >= SMALLEST)
    large = np.sort(large[np.argsort(-sizes[large], kind="stable")[:MOST_CLUSTERS]])
    if not changed[large].any():
        return None
    links, cohesion = _links(scoring, clusters, large)
    likely = np.flatnonzero(links.best > REACHED)
    reached = links.codes[likely[np.argsort(links.best[likely], kind="stable")[-MOST_PAIRS:]]]
    heads = distinct(np.r_[large, *pair_ends(reached)])
    members = _Members(clusters, heads)
    names, rows = _profiles(scoring, members)
    counts, alone = np.full((len(heads), 2), NEIGHBOURS), np.zeros(len(heads), np.int32)
    nearest = (nearest_pairs(_unit(one), table.blocks[heads], alone, counts, BUDGET)[0] for one in (names, rows))
    near = pair_ends(np.concatenate(list(nearest)))
    left, right = pair_ends(distinct(np.r_[reached, pair_codes(heads[near[0]], heads[near[1]])]))
    a, b = np.searchsorted(heads, left), np.searchsorted(heads, right)
    words = np.hstack([_overlaps(*profile, a, b) for profile in (names, rows)])
    promising = np.isin(pair_codes(left, right), reached) | (words[:, [0, 5]].max(axis=1) > 0.25)
    fresh = (changed[left] | changed[right]) & (np.maximum(sizes[left], sizes[right]) >= SMALLEST)
    kept = np.flatnonzero(promising & fresh & allowed_pairs(scoring.rules, table.blocks, left, right))
    if not len(kept):
        return None
    left, right, a, b = left[kept], right[kept], a[kept], b[kept]
    nth = np.arange(SAMPLED_PAIRS)
    ends = members.nth(a, nth).ravel(), members.nth(b, nth + nth // members.sizes[a, None]).ravel()
    sampled = scoring.scorer.score(table.records, np.minimum(*ends), np.maximum(*ends))
    odds = np.clip(sampled.odds, -FAR, FAR).reshape(-1, SAMPLED_PAIRS)
    count, mass, best = links.of(pair_codes(left, right))
    small, big = np.where(sizes[left] <= sizes[right], [left, right], [right, left])
    turned = words[kept][:, [0, 2, 1, 4, 3, 5, 7, 6, 9, 8]]
    columns = [
        np.where((small == left)[:, None], words[kept], turned),
        np.column_stack([odds.mean(axis=1), odds.min(axis=1), odds.max(axis=1)]) / ODDS_UNIT,
        sigmoid(odds).mean(axis=1),
        sampled.digest.reshape(len(left), SAMPLED_PAIRS, len(DIGEST)).mean(axis=1) / 100,
        *(np.log1p(count) / 3, mass / (count + 0.5), best, np.minimum(mass / sizes[small], 4) / 2),
        *(np.minimum(np.log(sizes[ends]), 5) / 3 for ends in (small, big)),
        *(cohesion[ends] for ends in (small, big)),
        np.broadcast_to(scoring.overview.summary, (len(left), len(scoring.overview.summary))),
    ]
    ceiling = np.median(sampled.ceiling.reshape(odds.shape), axis=1)
    likeliest = np.arange(len(left)) * SAMPLED_PAIRS + odds.argmax(axis=1)
    inputs = np.column_stack(columns).astype(np.float32)
    return ClusterPairs(left, right, inputs, sampled.take(likeliest), ceiling, sizes[small] < SMALLEST)


def _links(scoring: Scoring, clusters: Ints, large: Ints) -> tuple[_Links, Floats]:
    """The candidates between a large cluster and any other; and each cluster's mean log odds and cosine inside."""
    candidates, is_large = scoring.candidates, np.zeros(len(clusters), bool)
    is_large[large] = True
    is_large = is_large[clusters]
    edges = np.flatnonzero(is_large[candidates.left] | is_large[candidates.right])
    a, b = clusters[candidates.left[edges]], clusters[candidates.right[edges]]
    inside, between = edges[a == b], edges[a != b]
    count = np.bincount(a[a == b], minlength=len(clusters))[:, None]
    measures = np.clip(candidates.odds[inside], -FAR, FAR) / ODDS_UNIT, candidates.digest[inside, 0] / 100
    cohesion = np.column_stack([np.bincount(a[a == b], measure, len(clusters)) for measure in measures])
    # Whole thousandths, so that a sum does not depend on the order of its terms.
    thousandths = np.rint(1000 * sigmoid(scoring.odds[between])).astype(np.int64)
    codes, link, counts = np.unique(pair_codes(a[a != b], b[a != b]), return_inverse=True, return_counts=True)
    best = np.zeros(len(codes), np.int64)
    np.maximum.at(best, link, thousandths)
    return _Links(codes, counts, np.bincount(link, thousandths) / 1000, best / 1000), cohesion / np.maximum(count, 1)


#: (clusters, TERMS) each: a cluster's weightiest words, the share of its rows that hold each, and its rarity.
Profile = tuple[Ints, Floats, Floats]


def _profiles(scoring: Scoring, members: _Members) -> tuple[Profile, Profile]:
    """Of the names, and of the whole rows. A word is rare if few clusters hold it."""
    table, taken = scoring.table, np.minimum(members.sizes, PROFILE_ROWS)
    starts = table.records.offsets[members.rows[spans(members.starts, taken)]]
    _, rows, terms, attributes = word_table(table.records.text, starts, len(table.layout.attributes))
    cluster, slot = np.repeat(np.arange(len(taken)), taken)[rows], (terms % np.uint64(SLOTS)).astype(np.int64)

    def profile(words: Bools | slice) -> Profile:
        codes, held = np.unique(cluster[words] << 32 | slot[words], return_counts=True)
        owner, term = pair_ends(codes)
        share, (_, place) = held / taken[owner], np.unique(term, return_inverse=True)
        rarity = np.log((len(taken) + 30) / (1 + np.bincount(place, share)))[place]
        order = np.lexsort((-share * rarity, owner))
        rank = np.arange(len(order)) - np.searchsorted(owner, owner[order])
        order, rank = order[rank < TERMS], rank[rank < TERMS]
        slots, weights = np.full((len(taken), TERMS), -1, np.int32), np.zeros((2, len(taken), TERMS), np.float32)
        slots[owner[order], rank], weights[:, owner[order], rank] = term[order], (share[order], rarity[order])
        return slots, weights[0], weights[1]

    return profile(attributes == 0), profile(slice(None))


def _unit(profile: Profile) -> Vectors:
    weights = profile[1] * profile[2]
    return Vectors(profile[0], weights / (np.linalg.norm(weights, axis=1, keepdims=True) + np.float32(1e-9)))


@kernel
def _overlaps(slots: Ints, shares: Floats, rarities: Floats, left: Ints, right: Ints) -> Floats:
    """(pairs, 5): the cosine; how far each cluster's usual words occur in the other; and the worst lack in each."""
    found, other = np.zeros((len(left), 5), np.float32), np.zeros(SLOTS, np.float32)
    for pair in range(len(left)):
        product, norms = 0.0, 1.0
        for side in range(2):
            a, b = (left[pair], right[pair]) if side == 0 else (right[pair], left[pair])
            for at in range(TERMS):
                other[slots[b, at]] = shares[b, at]
            product, norm, usual, held, lack = 0.0, 1e-9, 1e-9, 0.0, 0.0
            for at in range(TERMS):
                share, rarity, theirs = shares[a, at], rarities[a, at], other[slots[a, at]]
                product, norm = product + share * theirs * rarity**2, norm + (share * rarity) ** 2
                usual, held = usual + share**2 * rarity, held + share * min(share, 2 * theirs) * rarity
                lack = max(lack, share * (share - 2 * theirs) * rarity)
            for at in range(TERMS):
                other[slots[b, at]] = 0
            found[pair, 1 + side], found[pair, 3 + side], norms = held / usual, lack / 5, norms * norm
        found[pair, 0] = product / np.sqrt(norms)
    return found
