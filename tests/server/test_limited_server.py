"""A server as a small hosted one is set up: with little memory for transactions, and then read-only."""

import made_up
import polars as pl
import pytest
from java_for_tests import short_lived

import graphres
from graphres.core import workers
from graphres.store import neo4j_store
from graphres.store.budget import Budget
from graphres.store.server import configuration, control

TRUTH = made_up.truth(12_000)
PEOPLE = made_up.people(TRUTH)


@pytest.fixture(scope="module")
def restart_with(tmp_path_factory):
    usual = configuration.neo4j_conf

    def restart(setting):
        control.stop()
        patch.setattr(configuration, "neo4j_conf", lambda *given: f"{usual(*given)}{setting}\n")
        control.start()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHRES_HOME", str(tmp_path_factory.mktemp("limited")))
        patch.delenv("GRAPHRES_URI", raising=False)
        patch.setattr(configuration, "java_options", short_lived)
        restart("dbms.memory.transaction.total.max=40m")
        yield restart
        control.stop()


@pytest.mark.parametrize("shows_its_limit", [True, False])
def test_many_cores_fit_into_a_small_server(restart_with, monkeypatch, shows_its_limit):
    monkeypatch.setattr(workers, "CORES", 6)
    monkeypatch.setattr("graphres.clustering.components.BATCH", 2_000)
    refusals, halve = [], Budget.halve
    monkeypatch.setattr(Budget, "halve", lambda *given: refusals.append(halve(*given)))
    if not shows_its_limit:
        monkeypatch.setattr(neo4j_store, "SURELY_FITS", 2**40)
    job = {"references": PEOPLE.select("id"), "systems": {"tool": made_up.system(TRUTH, 0)}}
    graphres.resolve(**job, dataset=f"small-{shows_its_limit}")
    assert graphres.export(dataset=f"small-{shows_its_limit}").equals(graphres.resolve(**job, in_memory=True).table)
    assert bool(refusals) != shows_its_limit


def test_a_read_only_database_can_be_read(restart_with, tmp_path):
    people = made_up.people(made_up.truth(200))
    result = graphres.resolve(people, dataset="people")
    restart_with("server.databases.default_to_read_only=true")
    assert graphres.export(dataset="people").equals(result.table)
    assert graphres.explain("r1", dataset="people").entity == result.entities["r1"]
    assert graphres.match(people.filter(pl.col("id") == "r1"), dataset="people")["entity"][0] == result.entities["r1"]
    graphres.report(tmp_path / "report.html", dataset="people")
    assert len(graphres.browse(dataset="people", show=False).table)
    with pytest.raises(graphres.GraphresError, match="read.only"):
        graphres.same("r1", "r2", dataset="people")
