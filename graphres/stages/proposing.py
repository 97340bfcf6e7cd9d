"""Run the base systems, and join what they propose into one set of outputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Ints, Plain, first_of, text_hashes
from graphres.core.errors import InputError
from graphres.core.model import Model, Version
from graphres.core.progress import say
from graphres.core.protocol import Proposal, System, Task
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.core.system_outputs import SystemOutputs
from graphres.inputs.jobs import JOBS, job_of
from graphres.stages.naming import fresh_names
from graphres.stages.rules import block_numbers, rules_for_systems
from graphres.stages.versions import version_of

BUILT_IN = ("tables", "namesakes")


@dataclass(frozen=True)
class Proposals:
    """What all the base systems proposed, joined."""

    outputs: SystemOutputs
    #: For each reference: `caption`, and whatever else the systems noted.
    notes: pl.DataFrame
    #: By the name of the system object: the names of its clusters and scores, what it fitted and counted, its version.
    owners: dict[str, list[str]] = field(default_factory=dict)
    learned: dict[str, Plain] = field(default_factory=dict)
    statistics: dict[str, Plain] = field(default_factory=dict)
    versions: dict[str, Version] = field(default_factory=dict)
    #: What the systems took the columns for.
    kinds: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, list[list[str]]] = field(default_factory=dict)

    @property
    def voters(self) -> list[str]:
        """The systems that are the user's own."""
        ours = {name for owner in BUILT_IN for name in self.owners.get(owner, [])}
        return [name for name in self.outputs.systems if name not in ours]

    def column_table(self) -> str:
        """A line for each kind and role, with its columns."""
        groups: dict[tuple[str, str], list[str]] = {}
        for column, kind in self.kinds.items():
            groups.setdefault((kind, self.roles.get(column, "")), []).append(column)
        rows = [("kind", "role" * bool(self.roles), "columns")]
        rows += [(kind, role, ", ".join(columns)) for (kind, role), columns in groups.items()]
        kind_width, role_width = (max(len(row[at]) for row in rows) for at in (0, 1))
        return "\n".join(f"  {kind:{kind_width}}  {role:{role_width}}  {columns}" for kind, role, columns in rows)

    @classmethod
    def given(cls, references: References, outputs: SystemOutputs | None = None) -> "Proposals":
        return cls(outputs or SystemOutputs.none(len(references)), pl.DataFrame({"caption": references.keys}))


def built_ins(names: Iterable[str]) -> list[System]:
    """The built-in systems among these names. Each is imported only when it is needed."""
    return [getattr(import_module(f"graphres.{name}.matcher"), name.title())() for name in names if name in BUILT_IN]


def choose_built_in(references: References, settings: Settings) -> list[System]:
    if settings.base_systems == () or not (references.evidence or references.documents is not None):
        return []
    job = job_of(references, settings)
    say(f"Job: {job} ({JOBS[job]}). --job chooses another.")
    return built_ins(["tables" if job == "tables" else "namesakes"])


def task_for(references: References, settings: Settings, labels: Labels | None = None) -> Task:
    labels = Labels.none(len(references)) if labels is None else labels
    return Task(references, settings, labels, rules_for_systems(references, settings))


def propose(
    task: Task,
    systems: Sequence[System],
    earlier: Proposals | None = None,
    learned: dict[str, Plain] | None = None,
    statistics: dict[str, Plain] | None = None,
    run: int = 0,
) -> Proposals:
    """Add the systems' outputs to the earlier ones, in place of their own. Those in `learned` fit nothing."""
    references = task.references
    so_far = earlier or Proposals.given(references)
    if outdated := [name for system in systems for name in so_far.owners.get(system.name, [])]:
        so_far = replace(so_far, outputs=so_far.outputs.without(outdated))
    for system in systems:
        name, outputs = system.name, so_far.outputs
        own = replace(task, learned=(learned or {}).get(name), statistics=(statistics or {}).get(name))
        proposal = system.propose(own)
        if clash := {*proposal.clusters, *proposal.scores} & {*outputs.systems, *outputs.scorers}:
            raise InputError(f"Two systems are called {min(clash)}. Rename one, or its file.")
        so_far = Proposals(
            joined(outputs, name, proposal, references, run),
            so_far.notes if proposal.notes is None else so_far.notes.with_columns(proposal.notes),
            so_far.owners | {name: sorted({*proposal.clusters, *proposal.scores})},
            so_far.learned | {name: proposal.learned},
            so_far.statistics | {name: proposal.statistics},
            so_far.versions | ({name: version} if (version := version_of(system)) else {}),
            so_far.kinds | proposal.kinds,
            so_far.roles | proposal.roles,
            so_far.attributes | proposal.attributes,
        )
    notes = so_far.notes.with_columns(pl.col("caption").fill_null(references.keys))
    return replace(so_far, outputs=connected(so_far.outputs), notes=notes)


def aligned(outputs: SystemOutputs, model: Model) -> SystemOutputs:
    """The outputs in the order that the model was trained on. A score that is missing is NaN."""
    check_systems(outputs.systems, model.systems, "The model")
    scores = np.full((len(outputs.left), len(model.scorers)), np.nan, np.float32)
    for column, name in enumerate(model.scorers):
        if name in outputs.scorers:
            scores[:, column] = outputs.scores[:, outputs.scorers.index(name)]
    clusters = outputs.clusters[:, [outputs.systems.index(name) for name in model.systems]]
    return SystemOutputs(model.systems, clusters, outputs.left, outputs.right, model.scorers, model.calibrated, scores)


def check_systems(found: Iterable[str], expected: Iterable[str], what: str) -> None:
    if set(found) != set(expected):
        were, are = (", ".join(sorted(names)) or "none" for names in (expected, found))
        raise InputError(
            f"{what} was made for the systems {were}, and this run has {are}. A --system is known by its file's name."
        )


def joined(
    outputs: SystemOutputs, name: str, proposal: Proposal, references: References, run: int = 0
) -> SystemOutputs:
    """The outputs with one more proposal, cut at the blocks' borders."""
    left, right = np.asarray(proposal.left, np.int32), np.asarray(proposal.right, np.int32)
    _check(name, proposal, left, right, len(references))
    blocks, hashes = block_numbers(references), text_hashes(references.keys)
    clusters = {
        system: fresh_names(hashes, blocks.astype(np.int64) << 32 | first_of(np.asarray(found)), run)
        for system, found in proposal.clusters.items()
    }
    kept = (left != right) & (blocks[left] == blocks[right])
    scores = {scorer: np.asarray(values)[kept] for scorer, values in proposal.scores.items()}
    outputs = outputs.with_clusters(clusters).with_candidates(left[kept], right[kept], scores)
    return replace(outputs, calibrated=tuple(dict.fromkeys(outputs.calibrated + tuple(proposal.calibrated))))


def connected(outputs: SystemOutputs) -> SystemOutputs:
    """Add the fewest candidates that keep each cluster connected. The finest go first, since theirs serve the rest."""
    size, left, right = len(outputs), outputs.left, outputs.right
    everyone = np.arange(size)
    for clusters in sorted(map(first_of, outputs.clusters.T), key=lambda clusters: -(clusters == everyone).sum()):
        inside = clusters[left] == clusters[right]
        pieces = components(size, left[inside], right[inside])
        heads = np.flatnonzero((pieces == everyone) & (np.bincount(clusters, pieces != clusters, size) > 0)[clusters])
        heads = heads[np.argsort(clusters[heads], kind="stable")]
        linked = clusters[heads[1:]] == clusters[heads[:-1]]
        left, right = np.r_[left, heads[:-1][linked]], np.r_[right, heads[1:][linked]]
    known = len(outputs.left)
    return outputs.with_candidates(left[known:], right[known:], {}) if len(left) > known else outputs


def _check(name: str, proposal: Proposal, left: Ints, right: Ints, size: int) -> None:
    """A user's own system is input too, and the kernels check no bounds."""
    if any(len(clusters) != size for clusters in proposal.clusters.values()):
        raise InputError(f"The system {name} must give a cluster for each of the {size:,} references.")
    if any(len(column) != len(left) for column in (right, *proposal.scores.values())):
        raise InputError(f"The system {name} must give `left`, `right` and each score at one length.")
    if any(len(ends) and not 0 <= ends.min() <= ends.max() < size for ends in (left, right)):
        raise InputError(f"The system {name} must give candidates as positions from 0 to {size - 1}.")
