import secrets
from dataclasses import dataclass

import made_up
import numpy as np
import polars as pl
import pytest

import graphres
from graphres.store.connection import connect


@pytest.fixture(scope="session")
def cypher(neo4j):
    """Runs a query as another client would, and returns its rows as dicts."""
    with connect(neo4j) as driver:
        yield lambda query, **values: [row.data() for row in driver.execute_query(query, values).records]


@pytest.fixture
def name(neo4j, request):
    """A dataset name that no other test uses, unless the test asks for `shared`."""
    if "shared" in request.fixturenames:
        return request.getfixturevalue("shared").dataset
    return f"test-{secrets.token_hex(4)}"


@dataclass
class World:
    truth: np.ndarray
    people: pl.DataFrame
    systems: dict

    @property
    def ids(self):
        return self.people.select("id")

    def mates(self, size):
        """The ids of each true entity of that size."""
        groups = self.ids.with_columns(entity=self.truth).group_by("entity", maintain_order=True).agg("id")
        return [ids for ids in groups["id"].to_list() if len(ids) == size]


@pytest.fixture(scope="session")
def world():
    truth = made_up.truth(400)
    return World(truth, made_up.people(truth, noise=0.05), {f"tool-{n}": made_up.system(truth, n) for n in range(3)})


@pytest.fixture
def stored(world, name):
    """The world's people, resolved into the dataset `name`."""
    return graphres.resolve(world.people, dataset=name)


@pytest.fixture(scope="session")
def shared(neo4j, world):
    """As `stored`, for the tests that leave the dataset as it is. Each new one makes Neo4j plan every query again."""
    return graphres.resolve(world.people, dataset=f"shared-{secrets.token_hex(4)}")


@pytest.fixture
def now(name):
    """Each reference's entity, as the dataset has it at this moment."""
    return lambda: dict(graphres.export(dataset=name).select("id", "entity").rows())


@pytest.fixture
def anew(monkeypatch):
    """Make every run write a new generation, as one on a large dataset does."""
    monkeypatch.setattr("graphres.stages.storing.REVISED_REFERENCES", -1)
    monkeypatch.setattr("graphres.stages.unchanged.fingerprint", lambda run: None)
