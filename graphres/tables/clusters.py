"""From scored candidates to clusters, and to the candidates that are worth storing."""

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, kernel, pair_codes
from graphres.core.constraints import Constraints
from graphres.tables.agreements import STRONG
from graphres.tables.candidates import Candidates
from graphres.tables.differences import DECISIVE
from graphres.tables.features import CONTAINED, MISSING
from graphres.tables.graph import Adjacency, lowest_ranks

#: A pair that is no candidate counts this much against a merge, where a sure match counts 0.5 for it.
ABSENT = 0.04
#: A candidate between two clusters is kept as a near miss above a score that rises between these sizes of table.
#: In a large one, faint doubts would chain most references into one VCS.
NEAR_MISS, SIZES = (0.02, 0.25), (5_000, 20_000)
#: Each reference keeps its strongest few candidates: as many as make this number in all, within the bounds.
KEPT, FEWEST_KEPT, MOST_KEPT = 100_000, 2, 12
#: A row fits two others equally if their log odds are this near. They are two entities below the second log odds.
EQUALLY, APART = 1.5, -2.0
#: The log odds that are left to each pair of such a row.
UNDECIDED = -0.4


def pass_on_differences(size: int, candidates: Candidates, odds: Floats) -> None:
    """What decisively parts a row from another also parts the rows that decisively agree with it.

    So `Hill Media` goes with `Hill Media Ltd`, and is no bridge to `Hill Media Finance Ltd`.
    """
    agreeing = (candidates.floor >= STRONG) & (odds > 0)
    if not agreeing.any():
        return
    group = components(size, candidates.left[agreeing], candidates.right[agreeing])
    a, b = group[candidates.left], group[candidates.right]
    parted = (a != b) & (candidates.ceiling <= DECISIVE) & (odds < APART)
    likely = np.flatnonzero((a != b) & (odds > APART))
    bridges = likely[np.isin(pair_codes(a[likely], b[likely]), pair_codes(a[parted], b[parted]))]
    odds[bridges] = candidates.ceiling[bridges] = DECISIVE


def set_apart_vague(graph: Adjacency, candidates: Candidates, odds: Floats) -> None:
    """A vague row that fits two entities joins neither. Lowers the `odds` and the ceilings of its pairs."""
    _set_apart_vague(graph.starts, graph.neighbours, graph.edges, candidates.odds, candidates.levels, odds)
    candidates.ceiling[odds == np.float32(UNDECIDED)] = -1


def by_probability(size: int, left: Ints, right: Ints, probability: Floats, rules: Constraints) -> Ints:
    return correlate(size, left, right, probability - 0.5 + ABSENT, repulsion=ABSENT, constraints=rules)


def by_linkage(size: int, left: Ints, right: Ints, score: Floats, threshold: float, rules: Constraints) -> Ints:
    """Average linkage down to the threshold. Pairs far below it count as zero."""
    near = score > threshold * 2 / 3
    edges = size, left[near], right[near], score[near]
    return correlate(*edges, repulsion=threshold, constraints=rules, average=True, refine=False)


def worth_keeping(graph: Adjacency, score: Floats, clusters: Ints, size: int) -> Bools:
    """Each reference's strongest candidates inside its cluster, and its nearest misses outside."""
    most = np.clip(KEPT // size, FEWEST_KEPT, MOST_KEPT)
    inside = clusters[graph.left] == clusters[graph.right]
    return (inside | (score > np.interp(size, SIZES, NEAR_MISS))) & (lowest_ranks(graph, score, inside) < most)


@kernel
def _set_apart_vague(starts: Ints, neighbours: Ints, edges: Ints, alone: Floats, levels: Ints, odds: Floats) -> None:
    """A row is vague if it contradicts neither of its two best candidates, which contradict each other.

    It must also say less than they do: lack a field that they have, or hold only a part of its words.
    """
    vague, between = np.zeros(len(starts) - 1, np.bool_), np.full(len(starts) - 1, -1)
    for row in range(len(vague)):
        best = -1
        for at in range(starts[row], starts[row + 1]):
            if odds[edges[at]] > 0 and (best < 0 or alone[edges[at]] > alone[edges[best]]):
                best = at
        if best < 0 or starts[row + 1] - starts[row] < 2:
            continue
        first = neighbours[best]
        for at in range(starts[first], starts[first + 1]):
            between[neighbours[at]] = edges[at]
        for at in range(starts[row], starts[row + 1]):
            third = between[neighbours[at]]
            if third >= 0 and odds[third] < APART and alone[edges[at]] > max(alone[edges[best]] - EQUALLY, APART):
                fits, says_less = True, False
                for field in range(levels.shape[1]):
                    one, other = levels[edges[best], field], levels[edges[at], field]
                    fits &= not (MISSING < one < CONTAINED or MISSING < other < CONTAINED)
                    says_less |= (
                        one == other and one in (MISSING, CONTAINED) and MISSING < levels[third, field] < CONTAINED
                    )
                vague[row] |= fits and says_less
        for at in range(starts[first], starts[first + 1]):
            between[neighbours[at]] = -1
    for row in range(len(vague)):
        for at in range(starts[row], starts[row + 1] if vague[row] else 0):
            odds[edges[at]] = min(odds[edges[at]], UNDECIDED)
