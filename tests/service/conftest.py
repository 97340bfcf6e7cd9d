import secrets
import threading
from contextlib import contextmanager

import httpx
import polars as pl
import pytest
from scored_pairs import ScoredPairs

import graphres
from graphres.service import app

TOKEN = "a-token-for-tests"


@contextmanager
def running(uri=None):
    with app.listen(0) as listener:
        server = app.server(app.application(TOKEN, uri, ["proxy.example"]))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        base, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"Authorization": f"Bearer {TOKEN}"}
        with httpx.Client(base_url=base, headers=headers, timeout=120, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def serve():
    return running


@pytest.fixture(scope="session")
def http(neo4j):
    """A client, with the token, of a service that is really listening."""
    with running() as client:
        yield client


@pytest.fixture
def name(neo4j):
    name = f"served-{secrets.token_hex(4)}"
    yield name
    if name in graphres.datasets()["name"]:
        graphres.drop(name, yes=True)


@pytest.fixture
def customers(name, request):
    return graphres.resolve(request.config.rootpath / "examples/customers.csv", dataset=name, quiet=True)


@pytest.fixture(scope="module")
def unchanging(neo4j, request):
    """The customers, for the tests that only read."""
    yield graphres.resolve(request.config.rootpath / "examples/customers.csv", dataset="served-for-reading", quiet=True)
    graphres.drop("served-for-reading", yes=True)


@pytest.fixture
def doubtful(name):
    """Two doubtful merges, two likely misses, and an entity of four that is sure."""
    names = ["Ann Lee", "Anne Lee", "Bo Tan", "Bob Tan", "Cy Roe", "Cy Rowe", "Di Fox", "Di Cox", *["Łukasz Żak"] * 4]
    people = pl.DataFrame({"id": list("abcdefghwxyz"), "name": names, "note": "=1+1 <b>bold</b>"})
    pairs = [("a", "b", 0.55), ("c", "d", 0.7), ("e", "f", 0.4), ("g", "h", 0.2)]
    pairs += [(left, right, 0.999) for left in "wxyz" for right in "wxyz" if left < right]
    graphres.resolve(people, systems=[ScoredPairs(pairs)], base_systems=(), dataset=name, quiet=True)


@pytest.fixture
def groups(name):
    """The entities of more than one reference, as they are at this moment."""
    return lambda: sorted(
        "".join(ids) for ids in graphres.export(dataset=name).group_by("entity").agg("id")["id"] if len(ids) > 1
    )
