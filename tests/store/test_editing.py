import shutil

import made_up
import numpy as np
import polars as pl
import pytest

import graphres
from graphres.clustering.components import components
from graphres.core import folders

NODES = """MATCH (r:Reference {graphres: $name})
RETURN r.id AS id, r.vcs AS vcs, r.clusters AS clusters, r.fanouts AS fanouts ORDER BY id"""


@pytest.fixture
def sound(cypher, name):
    """Asserts what must hold of the graph after any edit."""

    def check():
        nodes = pl.DataFrame(cypher(NODES, name=name))
        edges = graphres.export(dataset=name, pairs=True)
        left, right = (nodes["id"].search_sorted(edges[end]).to_numpy() for end in ("left", "right"))
        assert nodes["vcs"].equals(nodes["id"][components(len(nodes), left, right)])
        assert edges["probability"].is_between(0, 1).all() and not edges.select("left", "right").is_duplicated().any()
        for system in range(len(nodes["clusters"][0])):
            counted = pl.len().over("vcs", pl.col("clusters").list.get(system)) - 1
            assert nodes.select((counted == pl.col("fanouts").list.get(system)).all()).item()
        sizes = cypher(
            "MATCH (e:Entity {graphres: $name}) RETURN e.size AS size, COUNT { (e)<-[:REFERS_TO]-() } AS n", name=name
        )
        assert all(row["size"] == row["n"] > 0 for row in sizes) and sum(row["n"] for row in sizes) == len(nodes)
        assert graphres.datasets().filter(name=name).select("references", "entities").row(0) == (len(nodes), len(sizes))

    return check


def test_batches_end_near_one_run_and_keep_ids(world, name, sound):
    first = graphres.resolve(world.people[:250], dataset=name)
    for start in (250, 330):
        added = graphres.add(world.people[start : start + 80], dataset=name)
    assert added.table["id"].equals(world.people["id"][330:])
    result = graphres.export(dataset=name)
    assert result["id"].equals(world.people["id"])
    assert made_up.pairwise_f1(result["entity"], world.truth) > 0.97
    assert (result["entity"][:250] == first.table["entity"]).mean() > 0.97
    sound()


def test_add_updates_a_stored_reference(stored, world, name, now, sound):
    moved, target = world.mates(3)[0], world.mates(3)[1]
    row = (
        world.people.filter(id=target[0])
        .with_columns(id=pl.lit(moved[0]), extra=pl.lit("x"))
        .rename({"given": "GIVEN"})
    )
    changes = graphres.add(row, dataset=name, yes=True).changes
    assert (changes.added, changes.updated) == (0, 1)
    assert now()[moved[0]] == stored.entities[target[0]] and now()[moved[1]] == stored.entities[moved[1]]
    assert graphres.export(dataset=name).filter(extra="x")["id"].to_list() == [moved[0]]
    sound()


def test_add_refuses_other_columns(shared, name):
    with pytest.raises(graphres.InputError, match="given"):
        graphres.add(pl.DataFrame({"id": ["x"], "colour": ["red"]}), dataset=name)


def test_a_lost_index_is_rebuilt(stored, world, name):
    shutil.rmtree(folders.home() / "indexes")
    copy = world.people[:1].with_columns(id=pl.lit("copy"))
    assert graphres.add(copy, dataset=name).entities["copy"] == stored.entities["r0"]


@pytest.mark.parametrize("form", ["whole", "renamed", "only new", "pairs"])
def test_a_combined_dataset_takes_system_files(world, name, form, sound, tmp_path):
    earlier = {tool: table[:300] for tool, table in world.systems.items()}
    graphres.resolve(world.ids[:300], systems=earlier, dataset=name, save_model=tmp_path / "model")

    def later(table):
        if form == "pairs":
            return table.select(left=pl.col("id").first().over("cluster"), right="id")
        return table[300:] if form == "only new" else table.with_columns(pl.col("cluster") + (form == "renamed"))

    with pytest.raises(graphres.InputError, match="tool-0"):
        graphres.add(world.ids[300:], dataset=name)
    graphres.add(world.ids[300:], systems={tool: later(table) for tool, table in world.systems.items()}, dataset=name)
    once = graphres.resolve(world.ids, systems=world.systems, in_memory=True, model=tmp_path / "model").table
    assert made_up.pairwise_f1(graphres.export(dataset=name)["entity"], once["entity"]) > 0.98
    sound()


def test_rules_hold_for_added_references(world, name):
    people = world.people.with_columns(code=pl.col("id"))
    first = graphres.resolve(people, dataset=name, must_match="code")
    stranger = pl.DataFrame({"id": ["new"], "given": ["zzyzx"], "code": ["R7 "]})
    assert graphres.match(stranger, dataset=name).select("entity", "probability").row(0) == (first.entities["r7"], 1)
    assert graphres.add(stranger, dataset=name).entities["new"] == first.entities["r7"]


def test_match_ranks_entities_and_writes_nothing(shared, world, name, cypher):
    before = cypher("MATCH (n {graphres: $name}) RETURN n", name=name)
    stranger = pl.DataFrame({"id": ["new"], "given": ["zzyzx"], "family": ["quux"]})
    found = graphres.match(pl.concat([world.people[:3], stranger], how="diagonal"), dataset=name)
    best = found.filter(rank=1)
    assert dict(best.select("id", "entity").rows()) == {key: shared.entities[key] for key in ("r0", "r1", "r2")}
    assert (best["probability"] > 0.9).all() and found.filter(id="new")["entity"].to_list() == [None]
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == before


def test_remove_leaves_nothing(stored, world, name, cypher, now, sound):
    mates, (alone,) = world.mates(3)[0], world.mates(1)[0]
    gone = [min(mates), alone]
    (row,) = cypher("MATCH (r:Reference {graphres: $name, id: $id}) RETURN id(r) AS node", name=name, id=alone)
    changes = graphres.remove(gone, dataset=name)
    assert changes.removed == 2 and changes.retired == [(stored.entities[alone], [])]
    assert now() == {key: entity for key, entity in stored.entities.items() if key not in gone}
    everything = str(cypher("MATCH (n {graphres: $name}) RETURN n", name=name))
    assert not any(f"'{key}'" in everything for key in gone)
    assert world.people.filter(id=alone)["phone"][0] not in everything
    (dataset,) = cypher("MATCH (d:Dataset {graphres: $name}) RETURN d.generation AS generation", name=name)
    (segment,) = (folders.home() / "indexes" / dataset["generation"]).iterdir()
    assert row["node"] not in np.load(segment) & np.uint64(2**35 - 1)
    sound()


def test_remove_names_an_unknown_id(shared, name):
    with pytest.raises(graphres.InputError, match="'nobody'"):
        graphres.remove(["r1", "nobody"], dataset=name)


def test_resolve_asks_before_it_discards_added_references(world, name):
    graphres.resolve(world.people[:390], dataset=name)
    graphres.add(world.people[390:], dataset=name)
    assert len(graphres.resolve(dataset=name).table) == 400
    with pytest.raises(graphres.InputError, match="10 references that came by `add`"):
        graphres.resolve(world.people[:390], dataset=name)
    assert graphres.resolve(world.people[:390], dataset=name, yes=True).changes.removed == 10


def test_pages_are_added_and_explained(name, tmp_path, request):
    pages = shutil.copytree(request.config.rootpath / "examples/pages", tmp_path / "pages")
    first = graphres.resolve(pages, dataset=name)
    key = first.table.filter(pl.col("entity").is_duplicated())["id"][0]
    folder = tmp_path / "later" / key.split("/")[0]
    folder.mkdir(parents=True)
    shutil.copy(pages / key, folder / "copy.html")
    assert graphres.match(tmp_path / "later", dataset=name)["entity"][0] == first.entities[key]
    (copy,) = graphres.add(tmp_path / "later", dataset=name).entities
    why = graphres.explain(key, copy, dataset=name)
    assert why.together and why.clues
    assert graphres.remove(copy, dataset=name).removed == 1


def test_documents_in_a_table_are_read_back_from_it(name, tmp_path, request):
    pages = request.config.rootpath / "examples/pages"
    rows = [
        (path.name + path.parent.name, path.parent.name, path.read_text()) for path in sorted(pages.glob("*/*.html"))
    ]
    table = pl.DataFrame(rows, ["id", "name", "html"], orient="row")
    table.write_parquet(tmp_path / "pages.parquet")
    first = graphres.resolve(tmp_path / "pages.parquet", block="name", dataset=name)
    added = graphres.add(table[:1].with_columns(id=pl.lit("copy")), dataset=name)
    assert added.entities["copy"] == first.entities[table["id"][0]] and not added.notices
