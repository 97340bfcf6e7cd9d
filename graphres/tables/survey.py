"""What a table shows of itself: which columns follow from others, how much noise its sure duplicates have, which words
they drop, and which columns describe only the row."""

from dataclasses import dataclass, replace

import numpy as np

from graphres.core.arrays import Floats, Ints, first_of, pair_codes, pair_ends
from graphres.core.odds import sigmoid
from graphres.core.workers import threaded
from graphres.tables.comparison import Comparer
from graphres.tables.features import CONTAINED, CONTRAST, EQUAL, LEVELS, MISSING, PARTLY, SIMILAR, Comparisons
from graphres.tables.headers import DESCRIBES, IDENTIFIES, SHARED
from graphres.tables.layout import Layout
from graphres.tables.networks import PairNetwork
from graphres.tables.pair_classifier import LevelCounts, PairClassifier
from graphres.tables.sources import cleanliness
from graphres.tables.table import Table
from graphres.tables.words import word_table

#: The survey compares this many fields of candidates, this many random pairs, and this many pairs that share a value.
SAMPLED_FIELDS, RANDOM_PAIRS, SHARERS = 200_000, 3000, 200
#: Rows that share a value are looked for among this many.
SAMPLED_ROWS = 20_000
#: A pair counts as sure by its probability to this power.
SURENESS = 4
#: The belief that a row matches its nearest, whose name contains its own or lies in it.
NEAREST_BELIEF = 0.4
MOST_WORD_SLOTS = 1 << 18
#: Two names are near if no more words than this are left between them.
NEAR = 3
#: It takes this many sure duplicates to overrule a header, or to show that a column agrees only by chance...
FEWEST_WITNESSES = 12
#: ...and this many for each row where it never agrees, as the birth dates of fathers and sons do not either.
WITNESSES_EACH = 0.05
#: Rows that share a value may be relatives, if no more than this many do.
LARGEST_FAMILY = 16
CHUNK = 4096


@dataclass(frozen=True)
class Survey:
    counts: LevelCounts
    #: As in `Comparer`. The habits are uint8, in hundredths.
    dependence: Floats
    habits: Ints

    def comparer(self, table: Table) -> Comparer:
        plain = Comparer.of(table.layout, table.dataset.frequencies)
        return plain._replace(dependence=self.dependence, habits=self.habits * np.float32(0.01))


def survey_columns(table: Table) -> Survey:
    """What needs no duplicates."""
    comparer, size = Comparer.of(table.layout, table.dataset.frequencies), len(table)
    generator = np.random.default_rng(0)
    left = np.sort(generator.integers(0, size, min(RANDOM_PAIRS, 10 * size)))
    right = (left + generator.integers(1, max(size, 2), len(left))) % size
    random = level_counts(comparer.compare(table.records, left, right).levels, np.ones((len(left), 1)))
    dependence, sharing = _dependence(table, comparer)
    sharing = sharing[[field.attribute for field in table.layout.fields]]
    counts = LevelCounts(random, np.zeros_like(random), np.zeros_like(random), sharing)
    return Survey(counts, dependence, np.zeros((1, 3), np.uint8))


def sample_of(codes: Ints, layout: Layout) -> tuple[Ints, Ints, int]:
    """Evenly spaced pairs, and how many each stands for."""
    step = len(codes) * (len(layout.fields) + 4) // SAMPLED_FIELDS + 1
    return *pair_ends(codes[::step]), step


def survey_duplicates(table: Table, survey: Survey, likely: Ints, first_look: list[PairNetwork]) -> Survey:
    """Add what these candidates show to the survey. It learns about words only once."""
    left, right, _ = sample_of(likely, table.layout)
    if not len(left):
        return survey
    blank = replace(survey.counts, sure=0 * survey.counts.sure, matched=0 * survey.counts.sure)
    classifier = PairClassifier(first_look, table.layout, blank, table.dataset.pool)
    comparer = replace(survey, habits=np.zeros((1, 3), np.uint8)).comparer(table)
    slots = min(len(table.dataset.frequencies.terms), MOST_WORD_SLOTS)

    def look(low: int) -> tuple[Ints, Ints, Floats, Floats]:
        compared: Comparisons = comparer.compare(
            table.records, left[low : low + CHUNK], right[low : low + CHUNK], slots
        )
        return compared.levels, compared.name_words, *classifier.log_odds_without_each(compared)

    levels, words, odds, odds_without = map(
        np.concatenate, zip(*threaded(look, range(0, len(left), CHUNK)), strict=True)
    )
    belief = sigmoid(odds)
    within = table.sources[left] == table.sources[right]
    clean = np.where(within, cleanliness(table, left, right, odds)[table.sources[left]], 0)
    allowed = ~(within & (table.told_clean[table.sources[left]] == 1))
    # A large entity has many pairs, which are far from independent.
    mass = np.bincount(np.r_[left, right], np.tile(belief, 2), len(table))
    weight = allowed / np.sqrt(np.maximum((mass[left] + mass[right]) / 2, 1))
    sure = level_counts(levels, sigmoid(odds_without) ** SURENESS * weight[:, None])
    matched = level_counts(levels, (belief**2 * weight)[:, None])
    counts = replace(survey.counts, sure=survey.counts.sure + sure, matched=survey.counts.matched + matched)
    # Where duplicates are worded so differently that few are believed yet, a row's nearest shows what they drop.
    best = np.full(len(table), -np.inf)
    np.maximum.at(best, np.r_[left, right], np.tile(np.where(allowed, odds, -np.inf), 2))
    contained = (words < 0).any(axis=2).sum(axis=1) < 2
    nearest = NEAREST_BELIEF * (contained & (odds >= np.minimum(best[left], best[right])))
    habits = (
        survey.habits if len(survey.habits) > 1 else _habits(words, np.maximum(belief, nearest) * weight, clean, slots)
    )
    return Survey(counts, survey.dependence, habits)


def settled_roles(table: Table, survey: Survey, step: int, told: set[str]) -> Layout:
    """The layout without the attributes that describe only the row. Values overrule a header, but not the user."""
    layout, counts, idle, attributes = table.layout, survey.counts, set(), list(table.layout.attributes)
    vouched = False
    for place, attribute in enumerate(layout.attributes):
        if attribute.naming:
            continue
        field = next(at for at, field in enumerate(layout.fields) if field.attribute == place)
        witnesses = counts.sure[field, 1:].sum()
        alike = {"list": PARTLY, "text": PARTLY, "number": SIMILAR}.get(attribute.kind, CONTAINED)
        agreeing = counts.sure[field, alike:].sum() / max(witnesses, 1e-9)
        chance = counts.random[field, alike:].sum() / max(counts.random[field, 1:].sum(), 1)
        lift, enough = (agreeing - chance) / (1.02 - chance), witnesses >= FEWEST_WITNESSES
        vouched |= enough and lift > 0.5
        if told & set(attribute.columns) and attribute.role != DESCRIBES:
            continue
        if attribute.role == DESCRIBES:
            if told & set(attribute.columns) or (enough and lift > 0.5):
                attributes[place] = replace(attribute, role=SHARED)
            else:
                idle.add(place)
        elif attribute.meaning == "date" and attribute.role == IDENTIFIES:
            continue
        elif attribute.meaning in _MAY_DESCRIBE and attribute.kind in _MAY_DESCRIBE_KINDS and enough:
            spread = np.sqrt(chance / witnesses)
            # Sizes and other variants agree less often than by chance.
            by_chance = abs(agreeing - chance) < 0.04 + spread and agreeing >= chance / 2 - 0.01
            if by_chance and chance < 0.9 and (chance > 0.03 or witnesses * step >= WITNESSES_EACH * len(table)):
                idle.add(place)
    if layout.subject == "person" and not vouched:  # rows that agree only in name are namesakes, born on other days
        idle = {place for place in idle if (attributes[place].kind, attributes[place].role) != ("date", IDENTIFIES)}
    return replace(layout, attributes=attributes).without(idle)


_MAY_DESCRIBE = (
    "", "date", "year", "category", "position", "account", "associate", "maker", "venue", "description", "product",
    "region", "rooms", "dimension", "article",
)  # fmt: skip
_MAY_DESCRIBE_KINDS = ("category", "name", "text", "number", "date", "code", "year", "person", "place", "firm", "list")


def level_counts(levels: Ints, weight: Floats) -> Floats:
    weight = np.broadcast_to(weight, levels.shape)
    return np.array([np.bincount(column, one, LEVELS) for column, one in zip(levels.T, weight.T, strict=True)])


def sharing_pairs(table: Table) -> Ints:
    """The codes of pairs that share a value which few rows have, such as an address or a phone number."""
    count, found = len(table.layout.attributes), [np.empty(0, np.int64)]
    parts = (table.records.offsets[:-1][low : low + SAMPLED_ROWS] for low in range(0, len(table), SAMPLED_ROWS))
    for hashes in np.concatenate([word_table(table.records.text, starts, count)[0] for starts in parts]).T[1:]:
        first = first_of(hashes + table.blocks)
        rows = np.flatnonzero((hashes != 0) & (np.bincount(first)[first] <= LARGEST_FAMILY))
        rows = rows[np.argsort(first[rows], kind="stable")]
        for step in range(1, min(LARGEST_FAMILY, len(rows))):
            found.append(pair_codes(rows[:-step], rows[step:])[first[rows[:-step]] == first[rows[step:]]])
    return np.concatenate(found)


def _dependence(table: Table, comparer: Comparer) -> tuple[Floats, Floats]:
    """How far each attribute follows from each other one, and how much each is shared, among differently named rows."""
    layout, count = table.layout, len(table.layout.attributes)
    rows = np.arange(0, len(table), len(table) // SAMPLED_ROWS + 1)
    hashes = word_table(table.records.text, table.records.offsets[rows], count)[0]
    named = np.array([layout.attributes[field.attribute].naming for field in layout.fields])
    dependence, sharing, variety = np.zeros((count, count), np.float32), np.zeros(count), np.zeros(count)
    for place in (place for place, attribute in enumerate(layout.attributes) if not attribute.naming):
        order = np.argsort(hashes[:, place], kind="stable")
        values = hashes[order, place]
        repeats = np.flatnonzero((values[1:] == values[:-1]) & (values[1:] != 0))
        variety[place] = 1 - len(repeats) / max(int(np.count_nonzero(values)), 1)
        repeats = repeats[:: len(repeats) // SHARERS + 1]
        levels = comparer.compare(table.records, rows[order[repeats]], rows[order[repeats + 1]]).levels
        levels = levels[((levels[:, named] >= CONTRAST) & (levels[:, named] <= PARTLY)).any(axis=1)]
        sharing[place] = (len(levels) + 0.3) / (len(repeats) + 1)
        firsts = levels[:, comparer.fields[:-1]]
        follows = (firsts == EQUAL).sum(axis=0) / ((firsts != MISSING).sum(axis=0) + 0.15)
        dependence[place] = np.interp(follows, (0.5, 0.9), (0, 1)) * np.interp(sharing[place], (0.15, 0.35), (0, 1))
    # Of two that follow from each other, the one with more values counts.
    rank = np.argsort(np.argsort(-variety, kind="stable"))
    dependence *= (rank[:, None] < rank) & ~named[comparer.fields[:-1]]
    return dependence, sharing


def _habits(words: Ints, belief: Floats, clean: Floats, slots: int) -> Ints:
    """For each word of the names: how often duplicates drop it, how often it alone parts two rows of a source without
    duplicates, and how often it takes another's place. A pair's own part in each is taken off."""
    pair, side, place = np.nonzero(words)
    slot, is_left = np.abs(words[pair, side, place]) - 1, words[pair, side, place] < 0
    left = (words < 0).sum(axis=2)
    near = (left.sum(axis=1) <= NEAR) & (words > 0).any(axis=(1, 2))

    def tally(weight: Floats) -> Floats:
        return np.bincount(slot[is_left], weight[pair[is_left]], slots)

    habits = np.zeros((slots, 3), np.uint8)
    seen = np.flatnonzero(np.bincount(slot[is_left], minlength=slots))
    dropped = np.maximum(tally(belief)[seen] - 0.8, 0) / (np.bincount(slot, belief[pair], slots)[seen] + 0.5)
    parting = tally(near * clean * np.where(left.min(axis=1) == 0, 1.0, 0.3))[seen]
    swapping = np.maximum(tally(1.0 * (near & (left == 1).all(axis=1)))[seen] - 1, 0)
    habits[seen] = np.minimum(100 * np.column_stack([dropped, np.log1p(parting) / 3, np.log1p(swapping) / 3]), 150)
    return habits
