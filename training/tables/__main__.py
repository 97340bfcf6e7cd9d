"""Train the table matcher's networks: python -m tables DATA WORK [--left-out FOLDER], from the folder `training`.

DATA holds the labelled public tables. WORK keeps each step's result, so that a run goes on where it stopped; empty it
after any change to the matcher. The networks are first fitted on made-up tables alone, one stage after another, and
those make the examples for each next stage. The pair classifier then learns the public tables too: all of them for
the shipped networks, and all but one fold for each set of networks that `--left-out` receives. The later stages do
not: they would learn each public table's own habits, and apply them to any table that resembles it.
"""

import argparse
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from graphres.core import progress
from graphres.core.workers import one_blas_thread, threaded
from graphres.tables.networks import SHIPPED, Networks
from tables import examples as making
from tables.cases import MADE_UP, family_of, large_cases, made_up_case, public_cases, public_sets
from tables.fitting import Examples, fit_layers, fit_pair_network

MADE_UP_TABLES = 2400
CONTEXT_ROUNDS, FOLDS = 2, 4
MEMBERS = {"first_look": 1, "pair": 3, "context": 4, "merge": 4}
#: The weight of the public tables together, beside 1 for the made-up ones.
PUBLIC_WEIGHT = 0.6
#: Steps from a random start, and those with which a pair classifier goes on to learn the public tables.
STEPS, FURTHER_STEPS = {"first_look": 8000, "pair": 24_000, "context": 9000, "merge": 2500}, 4000
#: The share of fields that the first look is trained without.
BLANKING = 0.12


@dataclass
class Work:
    folder: Path

    def step(self, name: str, make: Callable[[], Any]) -> Any:
        path, started = self.folder / f"{name}.pickle", time.monotonic()
        if path.exists():
            return pickle.loads(path.read_bytes())
        made = make()
        path.write_bytes(pickle.dumps(made))
        print(f"{name}: {time.monotonic() - started:.0f} s", flush=True)
        return made


def weights(examples: Examples, public: list[str]) -> np.ndarray:
    """Each of these public families weighs the same, unless it has few examples, and the others nothing."""
    made_up = examples.family == MADE_UP
    weight = examples.weight * made_up
    for family in public:
        own = examples.family == family
        due = PUBLIC_WEIGHT * examples.weight[made_up].sum() / len(public) * min(own.sum() / 2000, 1)
        weight[own] = examples.weight[own] * due / max(examples.weight[own].sum(), 1e-9)
    return weight


def fitted(stage: str, examples: Any, seed: int) -> Any:
    """From a random start, on the made-up tables."""
    kind, weight = stage.split(".")[0], weights(examples, [])
    if kind in ("first_look", "pair"):
        return fit_pair_network(examples, weight, STEPS[kind], BLANKING * (kind == "first_look"), seed)
    return fit_layers(examples, weight, STEPS[kind], making.SUMMARY_WIDTH, seed)


def flat(prefix: str, network: Any) -> dict[str, np.ndarray]:
    if isinstance(network, np.ndarray):
        return {prefix: network}
    parts = network.items() if isinstance(network, dict) else enumerate(network)
    return {name: array for key, part in parts for name, array in flat(f"{prefix}.{key}", part).items()}


def as_arrays(stages: dict[str, list[Any]]) -> dict[str, np.ndarray]:
    return {name: array for stage, members in stages.items() for name, array in flat(stage, members).items()}


def train(data: Path, work: Work, left_out: Path | None) -> None:
    sets = public_sets(data)
    made_up = work.step(
        "made-up", lambda: making.read([*map(made_up_case, range(1, MADE_UP_TABLES + 1)), *large_cases()])
    )
    public = work.step(
        "public", lambda: making.read(case for name in sets for case in public_cases(data / name, sets[name]))
    )
    base, examples = {}, {}

    def learn(stage: str, make: Callable[[Networks], Examples]) -> None:
        examples[stage] = work.step(f"{stage}-examples", lambda: make(Networks.of(as_arrays(base))))
        seeds = range(MEMBERS[stage.split(".")[0]])
        base[stage] = work.step(stage, lambda: list(threaded(partial(fitted, stage, examples[stage]), seeds)))

    learn("first_look", lambda _: making.first_look_examples(made_up))
    learn("pair", lambda networks: making.pair_examples(made_up + public, networks))
    for at in range(CONTEXT_ROUNDS):
        learn(f"context.{at}", lambda networks: making.context_examples(made_up, networks))
    learn("merge", lambda networks: making.merge_examples(made_up, networks))

    def with_public(name: str, families: list[str]) -> dict[str, np.ndarray]:
        def member(seed: int) -> Any:
            weight = weights(examples["pair"], families)
            return fit_pair_network(examples["pair"], weight, FURTHER_STEPS, 0, seed, base["pair"][seed])

        return work.step(name, lambda: as_arrays(base | {"pair": list(threaded(member, range(MEMBERS["pair"])))}))

    families = list(dict.fromkeys(map(family_of, sets)))
    np.savez(SHIPPED, **with_public("shipped", families))
    for fold in range(FOLDS if left_out else 0):
        held = families[fold::FOLDS]
        arrays = with_public(f"fold-{fold}", [family for family in families if family not in held])
        for family in held:
            (left_out / family).mkdir(parents=True, exist_ok=True)
            np.savez(left_out / family / SHIPPED.name, **arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--left-out", type=Path, help="gets a folder for each public set, for GRAPHRES_WEIGHTS")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with progress.journal(quiet=True), one_blas_thread:
        train(arguments.data, Work(arguments.work), arguments.left_out)
