"""A whole dataset as one file, to keep or to load on another server: a zip of Parquet tables and JSON."""

import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from graphres.clustering.components import batches, components
from graphres.core import plain
from graphres.core.arrays import Floats, Ints, Plain, numbered
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.progress import stage
from graphres.core.records import Records
from graphres.core.workers import threaded
from graphres.inputs import writers
from graphres.store import dataset as datasets
from graphres.store import history, reading
from graphres.store.dataset import Dataset
from graphres.store.neo4j_store import NewGeneration
from graphres.store.queries import Graph
from graphres.store.state import FORMAT, State, check_format

TABLES = ("references", "members", "clusters", "candidates", "decisions")
#: The table that format 1 lacks.
MOVES = "moves"


@dataclass(frozen=True)
class Archive:
    name: str
    state: State
    model: tuple[Model, dict[str, Plain]]
    records: Records
    members: pl.DataFrame
    probability: Floats
    decisions: pl.DataFrame
    retired: list[tuple[str, list[str]]]
    runs: list[dict[str, Any]]
    moves: pl.DataFrame


def of(dataset: Dataset) -> Archive:
    stored, graph = reading.load(dataset), dataset.graph
    return Archive(
        name=str(graph.dataset),
        state=replace(dataset.state, segments=[]),
        model=dataset.model(),
        records=stored.records,
        members=stored.members.select("entity", "confidence", "name"),
        probability=stored.probability,
        decisions=reading.decisions(graph),
        retired=[tuple(row) for row in graph.rows("retired_read")],
        runs=dataset.runs(),
        moves=history.read(graph),
    )


def save(saved: Archive, path: Path) -> None:
    outputs, (model, statistics) = saved.records.outputs, saved.model
    tables = (
        saved.state.layout.properties(saved.records),
        saved.members,
        pl.DataFrame(list(outputs.clusters.T)),
        pl.DataFrame([outputs.left, outputs.right, saved.probability, *outputs.scores.T]),
        saved.decisions,
        saved.moves,
    )
    about = {
        "format": FORMAT,
        "name": saved.name,
        "state": saved.state.dumps(),
        "model": model.dumps(),
        "statistics": plain.dumps(statistics),
        "retired": saved.retired,
        "runs": saved.runs,
    }
    with writers.whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("dataset.json", json.dumps(about), zipfile.ZIP_DEFLATED)
        for name, table in zip((*TABLES, MOVES), tables, strict=True):
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                table.write_parquet(member)


def read(path: Path) -> Archive:
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read("dataset.json"))
            check_format(about["format"], str(path))
            properties, members, clusters, edges, decisions = (
                pl.read_parquet(archive.read(f"{name}.parquet")) for name in TABLES
            )
            moves = pl.DataFrame(schema=history.MOVES)
            if about["format"] > 1:
                moves = pl.read_parquet(archive.read(f"{MOVES}.parquet")).select(*history.MOVES)
        state = State.loads(about["state"])
        left, right, probability = (column.to_numpy() for column in edges[:, :3])
        names = clusters.to_numpy().astype(np.int64).reshape(len(properties), len(state.layout.systems))
        scores = edges.to_numpy()[:, 3:].astype(np.float32)
        if len(edges) and not 0 <= left.min() <= right.max() < len(properties) or (left >= right).any():
            raise ValueError
        records = state.layout.records(properties, state.layout.outputs(names, left, right, scores))
        model = Model.loads(about["model"], str(path)), plain.loads(about["statistics"])
        return Archive(
            about["name"],
            state,
            model,
            records,
            members,
            probability,
            decisions,
            about["retired"],
            about["runs"],
            moves,
        )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, pl.exceptions.PolarsError):
        raise InputError(f"{path} is not a whole file from `graphres export --state`.") from None


def restore(graph: Graph, archive: Archive) -> None:
    """Make the archive the dataset of this graph, in place of any other. The lock must be held."""
    outputs, layout = archive.records.outputs, archive.state.layout
    entities = Constraints.equal_match(numbered(archive.members["entity"]))
    parts = batches(components(len(outputs), np.r_[outputs.left, entities.left], np.r_[outputs.right, entities.right]))
    graph = datasets.new_generation(graph)
    store = NewGeneration(graph, layout, layout.properties(archive.records), outputs)

    def write(positions: Ints) -> int:
        with store.part(positions, np.zeros_like(positions)) as part:
            part.pull()
            part.push(archive.probability[outputs.edges_among(positions)[0]], archive.members[positions])
        return len(positions)

    with stage("Writing to Neo4j", len(outputs)) as writing:
        for done in threaded(write, parts):
            writing.advance(done)
    graph.rows("index_create")
    graph.rows("index_await")
    with graph.transaction() as committing:
        committing.rows("dataset_delete")
        committing.rows("decisions_create", decisions=archive.decisions.to_dicts())
        state = replace(archive.state, run=archive.state.run + 1)
        datasets.commit(committing, state, {"name": "import"}, archive.retired, archive.model)
        committing.rows("runs_restore", runs=archive.runs)
        history.write(committing, archive.moves)
    datasets.sweep(graph)
