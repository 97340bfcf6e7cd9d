"""Fitting networks to weighted examples, with JAX and Optax's AdamW."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from graphres.tables.pair_classifier import POOLS

BATCH, RATE, DECAY = 512, 0.004, 0.2
#: The widths of the layer over what is known of a field, of a field's units, and of a head's hidden layers.
FIELD_WIDTH, UNITS, HEAD_WIDTHS = 48, 24, (64, 24)
#: Noise on the inputs that describe a whole field or table, so that no network can tell the training tables apart.
NOISE = 0.11


@dataclass
class Examples:
    """Pairs, each with a row of `x`."""

    x: np.ndarray
    same: np.ndarray
    weight: np.ndarray
    family: np.ndarray

    def __len__(self) -> int:
        return len(self.same)

    @classmethod
    def joined(cls, parts: list[Any]) -> Any:
        return cls(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(cls)))


@dataclass
class PairExamples(Examples):
    """Pairs with their fields, of which each has `counts` in a row. `x` has the features of the rows and the table."""

    counts: np.ndarray
    features: np.ndarray
    pools: np.ndarray
    #: Each field's row in `known`, counted from the start of its own table's rows, of which `tables` has the number.
    places: np.ndarray
    known: np.ndarray
    tables: np.ndarray


def _layers(rng: np.random.Generator, *widths: int) -> list[np.ndarray]:
    return [rng.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in zip(widths, widths[1:], strict=False)]


def _forward(layers: list[Any], x: Any) -> Any:
    for layer in layers[:-1]:
        x = jax.nn.relu(x @ layer[:-1] + layer[-1])
    return x @ layers[-1][:-1] + layers[-1][-1]


def _pair_forward(network: dict[str, Any], x: Any, features: Any, known: Any, slots: Any) -> Any:
    """As `PairClassifier` does it. `slots` is each field's pair and pool."""
    scaling = _forward(network["field"], known)
    units = jax.nn.relu(features[:, 1:] @ network["embedding"] * scaling[:, :UNITS] + scaling[:, UNITS:])
    pooled = jax.ops.segment_sum(units * features[:, :1], slots, len(x) * POOLS).reshape(len(x), -1)
    return _forward(network["head"], jnp.concatenate([jnp.sqrt(pooled + 1), x], axis=1))


def _minimise(forward: Callable[..., Any], network: Any, batches: Iterator[tuple], steps: int, rate: float) -> Any:
    """Each batch is the labels, the weights, and the arguments of `forward`."""
    schedule = optax.warmup_cosine_decay_schedule(0, rate, steps // 20 + 1, steps + 2)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(schedule, weight_decay=DECAY))

    def loss(network: Any, same: Any, weight: Any, *inputs: Any) -> Any:
        return (optax.sigmoid_binary_cross_entropy(forward(network, *inputs)[:, 0], same) * weight).mean()

    @jax.jit
    def step(network: Any, state: Any, batch: tuple) -> tuple[Any, Any]:
        updates, state = optimiser.update(jax.grad(loss)(network, *batch), state, network)
        return optax.apply_updates(network, updates), state

    state = optimiser.init(network)
    for batch in batches:
        network, state = step(network, state, batch)
    return jax.tree.map(np.asarray, network)


def _drawn(weight: np.ndarray, steps: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Examples for each step, drawn by the root of their weight, and the weight that is left to each."""
    root = np.sqrt(weight)
    chosen = np.searchsorted(np.cumsum(root), (np.arange(steps * BATCH) + rng.random()) * root.sum() / (steps * BATCH))
    chosen = rng.permutation(np.minimum(chosen, len(root) - 1)).reshape(steps, BATCH)
    return chosen, (root / root[chosen].mean()).astype(np.float32)


def _noise(shape: tuple[int, int], noisy: np.ndarray, rng: np.random.Generator) -> Callable[[], np.ndarray]:
    stock = (NOISE * noisy * rng.standard_normal((20 * shape[0], shape[1]))).astype(np.float32)
    return lambda: stock[(start := rng.integers(19 * shape[0])) : start + shape[0]]


def fit_layers(examples: Examples, weight: np.ndarray, steps: int, noisy: int, seed: int) -> Any:
    """A plain network. The last `noisy` inputs describe the table."""
    rng, width = np.random.default_rng(seed), examples.x.shape[1]
    chosen, left = _drawn(weight, steps, rng)
    noise = _noise((BATCH, width), np.arange(width) >= width - noisy, rng)
    batches = ((examples.same[rows], left[rows], examples.x[rows].astype(np.float32) + noise()) for rows in chosen)
    return _minimise(_forward, _layers(rng, width, *HEAD_WIDTHS, 1), batches, steps, RATE)


def fit_pair_network(
    examples: PairExamples, weight: np.ndarray, steps: int, blanking: float, seed: int, start: Any = None
) -> dict[str, Any]:
    """A share `blanking` of the fields are left out, so that the network can judge a pair without any one of them."""
    rng, known = np.random.default_rng(seed), examples.known
    chosen, left = _drawn(weight, steps, rng)
    firsts = np.cumsum(examples.counts) - examples.counts
    owners = np.repeat(np.cumsum(examples.tables) - examples.tables, examples.counts)
    room = int(np.quantile(examples.counts[chosen].sum(axis=1), 0.98))
    noise = _noise((room, known.shape[1]), ((known[::7] != 0) & (known[::7] != 1)).any(axis=0), rng)

    def batch(rows: np.ndarray) -> tuple:
        counts = examples.counts[rows]
        ends = np.cumsum(counts)
        pairs = np.repeat(np.arange(BATCH), counts)[:room]
        items = np.resize((firsts[rows] - ends + counts)[pairs] + np.arange(len(pairs)), room)
        features = examples.features[items].astype(np.float32)
        features[:, 0] *= (np.arange(room) < len(pairs)) & (rng.random(room) >= blanking)
        slots = np.resize(pairs, room) * POOLS + examples.pools[items]
        inputs = known[owners[items] + examples.places[items]] + noise()
        return (
            examples.same[rows],
            left[rows] * (ends <= room),
            examples.x[rows].astype(np.float32),
            features,
            inputs,
            slots,
        )

    network = start or {
        "field": _layers(rng, known.shape[1], FIELD_WIDTH, 2 * UNITS),
        "embedding": rng.normal(0, 0.3, (examples.features.shape[1] - 1, UNITS)).astype(np.float32),
        "head": _layers(rng, POOLS * UNITS + examples.x.shape[1], *HEAD_WIDTHS, 1),
    }
    if not start:
        network["field"][-1][:-1] *= 0.3
        network["field"][-1][-1] = np.repeat([1, 0.2], UNITS)
    return _minimise(_pair_forward, network, map(batch, chosen), steps, RATE / (2 if start else 1))
