"""Models that release 0.1.0 saved over the user's own systems give the entities that it gave with them.

results.csv has other references than the models were trained on: each tool's clusters, then each model's entities.
"""

import gzip
from pathlib import Path

import made_up
import polars as pl
import pytest

import graphres

SAMPLES = Path(__file__).parent / "formats" / "1-models"


@pytest.mark.parametrize("name", sorted(path.name.removesuffix(".json.gz") for path in SAMPLES.glob("*.json.gz")))
def test_the_same_entities(name, tmp_path):
    results, model = pl.read_csv(SAMPLES / "results.csv"), tmp_path / "model.json"
    model.write_bytes(gzip.decompress((SAMPLES / f"{name}.json.gz").read_bytes()))
    systems = {tool: results.select("id", cluster=tool) for tool in results.columns if tool.startswith("tool-")}
    found = graphres.resolve(results.select("id"), systems=systems, model=model, in_memory=True)
    assert made_up.wrong_pairs(found.table["entity"], results[name]) == 0 and not found.notices
