"""Train the tables' judge on made-up tables and write graphres/tables/judge.npz.

Run it after any change to the measures, the context or the search for candidates. It reads no real data.
"""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from made_up_tables.language import log_uniform
from made_up_tables.organisations import Bodies, Firms, Sites
from made_up_tables.others import Numbered
from made_up_tables.people import People, Register
from made_up_tables.products import Products
from made_up_tables.tables import MadeUp, made_up

from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.stages.proposing import task_for
from graphres.tables import judge
from graphres.tables.context import chance
from graphres.tables.layout import infer_layout
from graphres.tables.matcher import open_hearing, search

#: Tables of any domain and shape come first, and then tables of kinds that would otherwise be scarce.
GENERAL, TABLES = 3000, 3800
#: Every so many tables, one is large, and is searched as sparingly as a far larger one would be.
LARGE_EVERY, LARGE = 125, 20_000
PAIRS_PER_TABLE = 700
WIDTHS = (64, 32, 1)
EPOCHS, BATCH, RATE, DECAY = 8, 1024, 0.005, 0.06
#: Noise on the numbers that describe a whole table, so that a network cannot tell the training tables apart by them.
SUMMARY_NOISE = 0.1


def heard(made: MadeUp, pretend: int | None = None) -> tuple[judge.Hearing, np.ndarray]:
    """A table's candidates, compared, and its true entities."""
    settings = Settings(source="source", one_to_one=made.one_to_one, ignore=("entity",))
    references = read_references([made.rows.with_row_index("id").cast(pl.String)], settings)
    task = task_for(references, settings)
    table, codes = search(task, infer_layout(references, {}))
    if pretend:
        table = replace(table, size=pretend)
        codes = table.candidates()
    return open_hearing(task, table, codes), references.fields["entity"].cast(int).to_numpy()


def scarce(seed: int) -> MadeUp:
    rng = random.Random(-seed - 0.5)
    if seed % 4 == 0:  # no duplicate is an exact copy
        domain, shape = (
            rng.choice([Register, Register, People, People, Sites]),
            rng.choice(["rare", "rare", "some", "pairs"]),
        )
        return made_up(seed, int(log_uniform(rng, 200, 6000)), domain, shape, faults=rng.choice([1, 1, 2, 3]))
    if seed % 8 == 1:
        return made_up(seed, int(log_uniform(rng, 6, 600)), Numbered)
    return made_up(seed, int(log_uniform(rng, 5, 40)), rng.choice([Products, Products, Sites, Firms, Bodies]))


def case(seed: int) -> tuple[judge.Hearing, np.ndarray]:
    if seed > GENERAL:
        return heard(scarce(seed))
    if seed % LARGE_EVERY == 0:
        return heard(made_up(seed, LARGE), 1_000_000 if seed % (2 * LARGE_EVERY) else 50_000)
    if seed % 5 > 1:  # small tables are cheap, and each teaches little
        return heard(made_up(seed, int(4 * 25 ** np.random.default_rng(seed).random())))
    return heard(made_up(seed), {1: 1_000_000, 6: 50_000}.get(seed % 25))


def examples(hearing: judge.Hearing, truth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A sample of a table's pairs that favours the hard ones, weighted so that probabilities stay calibrated."""
    same = truth[hearing.graph.left] == truth[hearing.graph.right]
    interest = np.abs(same - chance(hearing.odds)) + 0.03
    share = np.minimum(interest * PAIRS_PER_TABLE * (4 if len(truth) >= LARGE / 2 else 1) / max(interest.sum(), 1), 1)
    taken = rng.random(len(same)) < share
    weight = 1 / share[taken] / np.sqrt(20 + same.sum() + len(truth) / 5) / np.sqrt(1 + same.sum() / len(truth))
    return hearing.features(slice(None))[taken], same[taken], weight


def train(x: np.ndarray, y: np.ndarray, weight: np.ndarray, summary: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Minimise the weighted log loss with AdamW."""
    centre, spread = x.mean(axis=0), x.std(axis=0) + np.float32(0.1)
    x, weight = (x - centre) / spread, (weight / weight.mean() / BATCH).astype(np.float32)
    sizes = zip((x.shape[1], *WIDTHS), WIDTHS, strict=False)
    network = [rng.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in sizes]
    first, second = [np.zeros_like(layer) for layer in network], [np.zeros_like(layer) for layer in network]
    batches = [rows for _ in range(EPOCHS) for rows in np.array_split(rng.permutation(len(x)), len(x) // BATCH + 1)]
    for step, rows in enumerate(batches, 1):
        batch = x[rows]
        batch[:, -summary:] += SUMMARY_NOISE / spread[-summary:] * rng.standard_normal((len(rows), summary), np.float32)
        rate = RATE * min(step / 200, 1 - step / len(batches))
        for at, slope in enumerate(slopes(network, batch, y[rows], weight[rows])):
            first[at] += 0.1 * (slope - first[at])
            second[at] += 0.005 * (slope**2 - second[at])
            network[at] -= rate * (first[at] / (np.sqrt(second[at]) + 1e-8) + DECAY * network[at])
    network[0][:-1] /= spread[:, None]
    network[0][-1] -= centre @ network[0][:-1]
    return network


def slopes(network: list[np.ndarray], x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> list[np.ndarray]:
    inputs = [x]
    for layer in network[:-1]:
        inputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
    error, found = ((chance(judge.forward(network[-1:], inputs[-1])) - y) * weight)[:, None], []
    for layer, given in zip(network[::-1], inputs[::-1], strict=True):
        found.append(np.vstack([given.T @ error, error.sum(axis=0)]))
        if given is not x:
            error = error @ layer[:-1].T * (given > 0)
    return found[::-1]


def train_rounds(cases: list[tuple[judge.Hearing, np.ndarray]]) -> dict[str, np.ndarray]:
    rng, stored = np.random.default_rng(0), {}
    for at in range(judge.ROUNDS):
        for hearing, _ in cases:
            hearing.open_round()
        x, y, weight = map(np.concatenate, zip(*(examples(*one, rng) for one in cases), strict=True))
        panel = [train(x, y, weight, len(cases[0][0].summaries[0]), rng) for _ in range(judge.MEMBERS)]
        loss = np.average(np.logaddexp(0, np.where(y, -1, 1) * judge.verdict(panel, x)), weights=weight)
        print(f"round {at + 1}: {len(x):,} pairs, total loss {loss * weight.sum():.0f}", flush=True)
        for hearing, _ in cases:
            hearing.close_round(panel)
        for member, network in enumerate(panel):
            stored |= {f"{at}.{member}.{layer}": weights for layer, weights in enumerate(network)}
    return stored


if __name__ == "__main__":
    np.savez(Path(judge.__file__).with_name("judge.npz"), **train_rounds([case(seed) for seed in range(1, TABLES + 1)]))
