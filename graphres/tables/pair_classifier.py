"""The pair classifier: a match weight for each field, as in Fellegi and Sunter's model, but learned across tables.

A field's features become a few units, scaled by what is known of the field in this table: its kind and role, and how
often its level is seen among random pairs and among sure duplicates. The units are summed by role, and a small network
turns the sums into log odds.
"""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.tables.features import CONTAINED, CONTRAST, EQUAL, LEVELS, MISSING, PARTLY, Comparisons, as_matrix
from graphres.tables.frequencies import UNSEEN_ROWS
from graphres.tables.headers import DESCRIBES, IDENTIFIES, SHARED
from graphres.tables.kinds import ATTRIBUTE_KINDS
from graphres.tables.layout import SUBJECTS, Layout
from graphres.tables.networks import PairNetwork, averaged, forward

#: The fields that name the entity, the others that identify it, and the rest.
POOLS = 3
#: The largest table that the networks were trained on.
LARGEST_POOL = 200_000
#: The contribution of a field is averaged over this many orders of the fields.
ORDERS = 16
#: The meanings of headers that the classifier tells apart.
MEANINGS = (
    ("", "rooms", "dimension"), ("born", "died"), ("sex",), ("identifier", "doi"), ("model", "article"), ("price",),
    ("variant",), ("pages", "volume"), ("authors",), ("maker", "brand"), ("venue", "serial"),
    ("category", "position", "description"), ("associate", "contact", "name", "account"),
)  # fmt: skip
#: The levels of a typical field among duplicates, and how many duplicates' worth of belief that gets.
USUAL, BELIEF = np.array([0, 0.02, 0.03, 0.02, 0.03, 0.06, 0.06, 0.06, 0.72]), 2.0


@dataclass(frozen=True)
class LevelCounts:
    """How often each field is at each level: (fields, LEVELS) each."""

    #: Among random pairs.
    random: Floats
    #: Among the pairs that are sure matches by the other fields, and among all likely matches.
    sure: Floats
    matched: Floats
    #: (fields,): of the rows that share a value, the share that have different names.
    sharing: Floats


def level_shares(counts: Floats, prior: Floats) -> Floats:
    """Each level's share of the pairs that have the field."""
    known = (counts + prior)[:, 1:]
    return np.column_stack([np.ones(len(counts)), known / known.sum(axis=1, keepdims=True)])


def field_inputs(layout: Layout, counts: LevelCounts) -> Floats:
    """float32 (fields, LEVELS, inputs): what is known of each field, and of each of its levels."""
    attributes = [layout.attributes[field.attribute] for field in layout.fields]
    described = [
        [
            *(attribute.kind == kind for kind in ATTRIBUTE_KINDS),
            *(attribute.role == role for role in (IDENTIFIES, SHARED, DESCRIBES)),
            *(attribute.meaning in meanings and not attribute.naming for meanings in MEANINGS),
            *(layout.subject == subject for subject in SUBJECTS),
            attribute.naming,
            field.part,
            np.log(len(attributes)) / 3,
        ]
        for attribute, field in zip(attributes, layout.fields, strict=True)
    ]
    random = level_shares(counts.random, np.full(LEVELS, 0.1))
    sure, matched = (level_shares(part, BELIEF * USUAL) for part in (counts.sure, counts.matched))
    filled = 1 - counts.random[:, MISSING] / np.maximum(counts.random.sum(axis=1), 1)
    witnesses = np.log1p(np.minimum(counts.sure[:, 1:].sum(axis=1), 200)) / 5
    of_field = [_rarity(random[:, EQUAL]), filled, counts.sharing, witnesses, *_noise(sure), *_noise(matched)]
    of_field += _noise_elsewhere(sure, witnesses * (random[:, EQUAL] < 0.2))
    of_level = [_rarity(random), _rarity(sure), _rarity(matched)]
    shape = (len(attributes), LEVELS)
    parts = [np.column_stack([described, *of_field])[:, None], np.eye(LEVELS)[None, :, 1:], np.stack(of_level, axis=2)]
    return np.concatenate([np.broadcast_to(part, (*shape, part.shape[2])) for part in parts], axis=2, dtype=np.float32)


def _rarity(share: Floats) -> Floats:
    return -np.log(share + 1e-3) / 5


def _noise(shares: Floats) -> list[Floats]:
    """The shares of disagreements, and of slips."""
    return [np.sqrt(shares[:, CONTRAST : PARTLY + 1].sum(axis=1)), np.sqrt(shares[:, CONTAINED:EQUAL].sum(axis=1))]


def _noise_elsewhere(sure: Floats, weight: Floats) -> list[Floats]:
    """The geometric mean noise of the other fields. Faults strike every field, and relatives differ in only a few."""
    others = weight.sum() - weight + 0.1
    return [np.exp(((np.log(noise) * weight).sum() - np.log(noise) * weight - 0.13) / others) for noise in _noise(sure)]


def table_inputs(layout: Layout, pool: float) -> Floats:
    subjects = [layout.subject == subject for subject in SUBJECTS]
    return np.array(
        [*subjects, np.log1p(min(pool, LARGEST_POOL) / UNSEEN_ROWS) / 4, np.log(len(layout.fields)) / 3], np.float32
    )


def pools_of(layout: Layout) -> Ints:
    attributes = (layout.attributes[field.attribute] for field in layout.fields)
    return np.array([0 if attribute.naming else 1 if attribute.role == IDENTIFIES else 2 for attribute in attributes])


class PairClassifier:
    """The networks, made ready for one table."""

    def __init__(self, networks: list[PairNetwork], layout: Layout, counts: LevelCounts, pool: float) -> None:
        inputs = field_inputs(layout, counts)
        self.networks, self.pools, self.table = networks, pools_of(layout), table_inputs(layout, pool)
        self.scalings = [forward(network.field, inputs) for network in networks]

    def log_odds(self, compared: Comparisons) -> Floats:
        def of_member(member: int, pairs: Ints | slice) -> Floats:
            some = compared.take(pairs)
            return self._head(member, self._units(member, some, self.pools, POOLS), as_matrix(some.rows))

        return averaged(len(self.networks), of_member)

    def log_odds_of_fields(self, compared: Comparisons) -> Floats:
        """For a network that does not see the rows as wholes."""
        return self._head(0, self._units(0, compared, self.pools, POOLS), np.empty((len(compared.rows), 0), np.float32))

    def log_odds_without_each(self, compared: Comparisons) -> tuple[Floats, Floats]:
        """As `log_odds_of_fields`, and (pairs, fields) as if each in turn were blank."""
        count = len(self.pools)
        units = self._units(0, compared, np.arange(count), count)
        pooled = np.stack([units[:, self.pools == pool].sum(axis=1) for pool in range(POOLS)], axis=1)
        no_rows = np.empty((len(units), 0), np.float32)
        whole = self._head(0, pooled, no_rows)
        without = np.repeat(whole[:, None], count, axis=1)
        for field, pool in enumerate(self.pools):
            pairs = np.flatnonzero(compared.levels[:, field])
            rest = pooled[pairs]
            rest[:, pool] = np.maximum(rest[:, pool] - units[pairs, field], 0)
            without[pairs, field] = self._head(0, rest, no_rows[pairs])
        return whole, without

    def contributions(self, compared: Comparisons) -> Floats:
        """(pairs, fields): what each field adds to the log odds, on the mean over orders of taking the fields."""
        count, generator = len(self.pools), np.random.default_rng(0)
        orders = [generator.permutation(count) for _ in range(ORDERS // 2)]
        found = np.zeros(compared.levels.shape)
        for order in [*orders, *(order[::-1] for order in orders)]:
            for pair, levels in enumerate(compared.levels):
                steps = compared.take(np.full(count + 1, pair))
                steps.levels[:, order] = levels[order] * np.tri(count + 1, count, -1, np.uint8)
                found[pair, order] += np.diff(self.log_odds(steps)) / ORDERS
        return found

    def _units(self, member: int, compared: Comparisons, pools: Ints, count: int) -> Floats:
        embedding = self.networks[member].embedding
        return _pooled(compared.levels, as_matrix(compared.fields), embedding, self.scalings[member], pools, count)

    def _head(self, member: int, units: Floats, rows: Floats) -> Floats:
        width = units.shape[1] * units.shape[2]
        x = np.empty((len(units), width + rows.shape[1] + len(self.table)), np.float32)
        np.sqrt(units.reshape(-1, width) + np.float32(1), out=x[:, :width])
        x[:, width : -len(self.table)], x[:, -len(self.table) :] = rows, self.table
        return forward(self.networks[member].head, x)[:, 0]


@kernel
def _pooled(levels: Ints, features: Floats, embedding: Floats, scaling: Floats, pools: Ints, count: int) -> Floats:
    """(pairs, count, units). A field's first feature is its weight, and `scaling` has its gains and then its biases."""
    width = embedding.shape[1]
    pooled, units = np.zeros((len(levels), count, width), np.float32), np.zeros(width, np.float32)
    for pair in range(len(levels)):
        for field in range(levels.shape[1]):
            level = levels[pair, field]
            if level == MISSING:
                continue
            for unit in range(width):
                units[unit] = 0
            for feature in range(len(embedding)):
                value = features[pair, field, feature + 1]
                if value:
                    for unit in range(width):
                        units[unit] += value * embedding[feature, unit]
            weight, pool = features[pair, field, 0], pools[field]
            for unit in range(width):
                scaled = units[unit] * scaling[field, level, unit] + scaling[field, level, width + unit]
                pooled[pair, pool, unit] += weight * max(scaled, np.float32(0))
    return pooled
