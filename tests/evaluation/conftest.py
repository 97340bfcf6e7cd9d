from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def names():
    """Six names of 30 references, and three systems that merge too much, split too much, or stray."""
    random = np.random.default_rng(0)
    ids, block = [f"r{number:03}" for number in range(180)], np.arange(180) // 30
    entity = block * 10 + random.integers(6, size=180)
    clusters = {
        "merger": np.where(entity % 10 < 3, block * 10, entity),
        "splitter": entity * 2 + (entity % 10 > 2) * random.integers(2, size=180),
        "strayer": np.where(random.random(180) < 0.15, block * 10 + random.integers(6, size=180), entity),
    }
    return SimpleNamespace(
        references=pl.DataFrame({"id": ids, "name": [f"Name {number}" for number in block]}),
        truth=pl.DataFrame({"id": ids, "entity": entity}),
        systems={name: pl.DataFrame({"id": ids, "cluster": found}) for name, found in clusters.items()},
    )
