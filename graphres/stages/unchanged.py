"""A `resolve` of the very input that the stored result came from. It would find that result, so it only reads it."""

import hashlib
import json
from dataclasses import asdict, replace
from importlib.metadata import version

import numpy as np
import polars as pl

from graphres.core import progress
from graphres.ensemble import versions as ensemble_versions
from graphres.stages.changes import Changes
from graphres.stages.proposing import BUILT_IN
from graphres.stages.run import Run
from graphres.stages.versions import version_of
from graphres.store import dataset as datasets
from graphres.store import reading
from graphres.store.dataset import Dataset


def fingerprint(run: Run) -> str | None:
    """A hash of all that a run's result depends on, before it is proposed.

    None if that is more than the run holds: pages or topics in files, or the code of a system of the user's.
    """
    references, outputs, labels = run.references, run.proposals.outputs, run.labels
    documents = references.documents
    in_files = run.settings.topics is not None or (documents is not None and documents["file"].count())
    if in_files or any(system.name not in BUILT_IN for system in run.systems):
        return None
    software = [version("graphres"), ensemble_versions.current(), *map(version_of, run.systems)]
    model = None if run.pretrained is None else run.pretrained.dumps()
    described: list[object] = [software, model, sorted(run.learned), asdict(run.settings), run.inputs, run.nodes]
    described += [references.fields.schema, references.evidence, outputs.systems, outputs.scorers]
    digest = hashlib.sha256(repr(described).encode())
    tables = [references.keys.to_frame(), references.fields, documents]
    arrays = [table.hash_rows().to_numpy() for table in tables if table is not None and table.width]
    arrays += [references.rows, labels.entities, labels.left, labels.right, labels.same]
    for array in [*arrays, outputs.clusters, outputs.left, outputs.right, outputs.scores]:
        digest.update(repr(array.shape).encode() + np.ascontiguousarray(array).tobytes())
    return digest.hexdigest()


def read_result(run: Run, old: Dataset) -> Changes | None:
    """Fill the run in from the dataset, and record it as one that changed nothing. None if the input is another."""
    state = old.state
    if run.fingerprint is None or run.fingerprint != state.fingerprint:
        return None
    with progress.stage("Reading the stored result") as stage:
        nodes, stored = reading.properties(old.graph, old.graph.nodes("references_all"), pl.Schema({"id": pl.String()}))
        members = reading.entities(old.graph, nodes, named="traits" in state.layout.notes)
        if not stored["id"].equals(run.references.keys) or members["entity"].has_nulls():
            return None  # someone has deleted nodes
        stage.summary = "the input, the settings and the weights are those of the last run"
    run.members, run.model = members, old.model()[0]
    notes = pl.DataFrame(schema=list(state.layout.notes))
    run.proposals = replace(
        run.proposals, notes=notes, kinds=state.kinds, roles=state.roles, attributes=state.attributes
    )
    summary = Changes().as_run("resolve") | {"seconds": json.dumps(progress.seconds())}
    with old.graph.transaction() as graph:
        datasets.commit(graph, replace(state, run=state.run + 1), summary, [])
    datasets.sweep(old.graph)
    return Changes()
