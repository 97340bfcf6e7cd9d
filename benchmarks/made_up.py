"""Made-up people with duplicates, and made-up tools' results on them, for the benchmarks and the tests."""

import numpy as np
import polars as pl

SYLLABLES = np.array([c + v for c in "bdfghjklmnprstvwz" for v in ("a", "e", "i", "o", "u", "an", "el", "or")])


def words(rng: np.random.Generator, count: int, syllables: int) -> pl.Series:
    parts = [pl.Series(SYLLABLES)[rng.integers(0, len(SYLLABLES), count)] for _ in range(syllables)]
    return sum(parts[1:], parts[0])


def drawn(rng: np.random.Generator, vocabulary: pl.Series, count: int) -> pl.Series:
    """Values of unequal frequency, as real names have."""
    return vocabulary[(len(vocabulary) * rng.random(count) ** 3).astype(int)]


def truth(count: int, seed: int = 0, largest: int = 0) -> np.ndarray:
    """An entity for each reference. The first entity has at least `largest`."""
    rng = np.random.default_rng(seed)
    sizes = rng.geometric(0.45, count)
    sizes[0] += largest
    return rng.permutation(np.repeat(np.arange(count), sizes)[:count])


def ids(count: int) -> pl.Series:
    return ("r" + pl.int_range(count, eager=True).cast(pl.String)).alias("id")


def people(entities: np.ndarray, seed: int = 0, noise: float = 0.1) -> pl.DataFrame:
    """A row for each reference. A share `noise` of the cells lacks a letter, and as many are empty."""
    rng, count = np.random.default_rng(seed), int(entities.max()) + 1

    def number(low: int, high: int) -> pl.Series:
        return pl.Series(rng.integers(low, high, count)).cast(pl.String)

    originals = {
        "given": drawn(rng, words(rng, 3_000, 2), count),
        "family": drawn(rng, words(rng, 20_000 + count // 10, 3), count),
        "born": pl.Series(np.datetime64("1935-01-01") + rng.integers(0, 26_000, count)).cast(pl.String),
        "street": number(1, 200) + " " + drawn(rng, words(rng, 5_000 + count // 20, 3), count) + " road",
        "town": drawn(rng, words(rng, 500, 3), count),
        "phone": "0" + number(10**8, 10**9),
    }
    table = pl.DataFrame(ids(len(entities)))
    for name, values in originals.items():
        cells = pl.DataFrame({"value": values[entities], "lot": rng.random(len(entities))})
        value, at = pl.col("value"), pl.Series(rng.integers(1, 4, len(entities)))
        mistyped = value.str.slice(0, at) + value.str.slice(at + 1)
        noisy = pl.when(pl.col("lot") < noise).then(mistyped).when(pl.col("lot") >= 2 * noise).then(value)
        table = table.with_columns(cells.select(noisy.alias(name)))
    return table


def products(entities: np.ndarray, seed: int = 0) -> pl.DataFrame:
    """Shops' titles: a brand, three words of which one may be left out, a model number and a size."""
    rng, count = np.random.default_rng(seed), entities.max() + 1
    brands, nouns = words(rng, 300, 3), words(rng, 2000, 3)
    models = pl.Series(rng.permutation(9 * count)[:count] + 1000).cast(pl.String)
    parts = [drawn(rng, brands, count), *(drawn(rng, nouns, count) for _ in range(3)), "KX-" + models]
    parts = [part[entities] for part in (*parts, pl.Series(rng.choice(["250 ml", "1 L", "2 kg"], count)))]
    parts[2] = parts[2].set(pl.Series(rng.random(len(entities)) < 0.3), None)
    prices = rng.uniform(3, 300, count)[entities] * rng.uniform(0.9, 1.1, len(entities))
    title = pl.concat_str(parts, separator=" ", ignore_nulls=True)
    return pl.select(ids(len(entities)), title=title, price=pl.Series(prices).round(2))


def transactions(entities: np.ndarray, seed: int = 0) -> pl.DataFrame:
    """People's rows, each with columns that describe only the purchase."""
    rng, count = np.random.default_rng(seed), len(entities)
    return people(entities, seed).with_columns(
        amount=pl.Series(rng.uniform(3, 900, count)).round(2),
        status=pl.Series(rng.choice(["paid", "open", "refunded"], count)),
        order_date=pl.Series(rng.integers(19_000, 20_000, count)).cast(pl.Date),
        product=drawn(rng, words(rng, 500, 3), count),
    )


def system(entities: np.ndarray, seed: int, splits: float = 0.1, merges: float = 0.03) -> pl.DataFrame:
    """`id,cluster` from a tool that loses some references, and joins some entities to the next one."""
    rng, count = np.random.default_rng([seed, 1]), int(entities.max()) + 1
    merged = (np.arange(count) + (rng.random(count) < merges))[entities]
    lost = rng.random(len(entities)) < splits
    return pl.DataFrame(
        {"id": ids(len(entities)), "cluster": np.where(lost, count + 1 + np.arange(len(entities)), merged)}
    )


def pairwise_f1(found: pl.Series, true: np.ndarray | pl.Series) -> float:
    return 2 * _pairs(found, true) / max(1, _pairs(found) + _pairs(true))


def wrong_pairs(found: pl.Series, true: np.ndarray | pl.Series) -> int:
    return _pairs(found) + _pairs(true) - 2 * _pairs(found, true)


def _pairs(*columns: np.ndarray | pl.Series) -> int:
    sizes = pl.DataFrame({str(at): column for at, column in enumerate(columns)}).group_by(pl.all()).len()["len"]
    return int((sizes.cast(pl.Int64) * (sizes - 1) // 2).sum())
