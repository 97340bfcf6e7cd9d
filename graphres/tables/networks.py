"""The shipped networks, which `training/tables` fits. Their inputs mean the same in every table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphres.core import shipped
from graphres.core.arrays import Floats

SHIPPED = Path(__file__).with_name("networks.npz")
#: Beyond these log odds, one network's word is taken without asking the others.
PLAIN = 4.0

#: Weights, each with its biases as the last row. All but the last are followed by a rectifier.
Layers = Sequence[Floats]


class PairNetwork(NamedTuple):
    #: From what is known of a field and a level to a gain and a bias for each unit of `embedding`.
    field: Layers
    #: (field features, units).
    embedding: Floats
    #: From the fields' pooled units, and the features of the rows and the table, to log odds.
    head: Layers


@dataclass(frozen=True)
class Networks:
    """Where there are several, they differ only in their random start, and are averaged."""

    #: Knows nothing of the table's own duplicates, and finds them for the survey.
    first_look: list[PairNetwork]
    pair: list[PairNetwork]
    #: For each round.
    context: list[list[Layers]]
    merge: list[Layers]

    @classmethod
    def of(cls, stored: Mapping[str, Floats]) -> "Networks":
        """From arrays with names such as `pair.0.head.1`."""

        def numbered(prefix: str) -> list[str]:
            places = {name[len(prefix) + 1 :].split(".")[0] for name in stored if name.startswith(prefix + ".")}
            return [f"{prefix}.{place}" for place in sorted(places)]

        def layers(prefix: str) -> Layers:
            return [stored[name] for name in numbered(prefix)]

        def pair_networks(prefix: str) -> list[PairNetwork]:
            return [
                PairNetwork(layers(f"{one}.field"), stored[f"{one}.embedding"], layers(f"{one}.head"))
                for one in numbered(prefix)
            ]

        context = [[layers(one) for one in numbered(stage)] for stage in numbered("context")]
        return cls(
            pair_networks("first_look"), pair_networks("pair"), context, [layers(one) for one in numbered("merge")]
        )


def shipped_networks() -> Networks:
    return _read(shipped.path(SHIPPED))


@cache
def _read(path: Path) -> Networks:
    with np.load(path) as stored:
        return Networks.of(dict(stored))


def forward(layers: Layers, x: Floats) -> Floats:
    for layer in layers[:-1]:
        x = x @ layer[:-1]
        x += layer[-1]
        np.maximum(x, 0, out=x)
    return x @ layers[-1][:-1] + layers[-1][-1]


def averaged(members: int, log_odds: Callable[[int, Floats | slice], Floats]) -> Floats:
    """The mean of `log_odds(member, rows)`. On a table unlike any in training, each network errs in its own way."""
    odds = log_odds(0, slice(None))
    doubtful = np.flatnonzero(np.abs(odds) < PLAIN)
    if members > 1 and len(doubtful):
        odds[doubtful] = (odds[doubtful] + sum(log_odds(member, doubtful) for member in range(1, members))) / members
    return odds


def mean_log_odds(networks: list[Layers], x: Floats) -> Floats:
    return averaged(len(networks), lambda member, rows: forward(networks[member], x[rows])[:, 0])
