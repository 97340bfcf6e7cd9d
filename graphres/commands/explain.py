"""Why two references are together or apart, and what holds an entity together."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.clustering.components import components, root
from graphres.commands import cache
from graphres.core.arrays import Ints, numbered
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.odds import logit, sigmoid
from graphres.core.progress import counted
from graphres.core.protocol import Clue, Explainable, Relating, Relation, System, Task
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import methods
from graphres.ensemble.edges import CONTEXT, primary_of
from graphres.inputs.results import beside
from graphres.stages import rules
from graphres.stages.bodies import with_bodies
from graphres.stages.deciding import DECIMALS
from graphres.stages.editing import Editor
from graphres.stages.proposing import task_for
from graphres.store import reading
from graphres.store.reading import Stored
from graphres.store.store import evidence_from

#: Two references' ids, and the probability of the candidate between them.
Link = tuple[str, str, float]


@dataclass(frozen=True)
class Vote:
    system: str
    together: bool
    #: The system's share of all the systems' terms for this pair, whichever way they point: from 0 to 1.
    trust: float


@dataclass(frozen=True)
class PairExplanation:
    left: str
    right: str
    entities: tuple[str, str]
    clues: list[Clue]
    votes: list[Vote]
    scores: dict[str, float]
    probability: float
    candidate: bool
    #: The path, the rule or the decision that settled it, a line a step.
    reasons: list[str]
    #: Log odds from each system, each score and the context. They add up to those of `probability`.
    terms: dict[str, float]
    #: What the clues' weights lack to add up to the log odds of the primary system's score. None if they have none.
    beyond_clues: float | None
    #: How two references of different entities are related, if they are.
    relation: Relation | None

    @property
    def together(self) -> bool:
        return self.entities[0] == self.entities[1]


@dataclass(frozen=True)
class EntityExplanation:
    entity: str
    name: str
    #: `id`, `confidence` and the fields of each reference.
    members: pl.DataFrame
    #: The candidates that hold the entity together, strongest first.
    links: list[Link]
    #: The strongest candidate to each other entity, with its end in this one first. Strongest first.
    neighbours: list[Link]

    @property
    def weakest_link(self) -> Link | None:
        return self.links[-1] if self.links else None

    @property
    def nearest_outside(self) -> Link | None:
        return self.neighbours[0] if self.neighbours else None


def explain(
    a: str, b: str | None = None, *, dataset: str | None = None, uri: str | None = None
) -> PairExplanation | EntityExplanation:
    """Why two references are together or apart. With one id, of a reference or an entity: that entity."""
    if b is None:
        return cache.read(dataset, uri, lambda editor: explain_entity(editor, str(a)))
    return cache.read(dataset, uri, lambda editor: explain_pair(editor, str(a), str(b)))


def explain_pair(editor: Editor, left: str, right: str) -> PairExplanation:
    if left == right:
        raise InputError(f"Both references are {left!r}. Give one to describe its entity.")
    stored = editor.region(editor.find([left, right]))
    records, outputs = stored.records, stored.records.outputs
    a, b = (int(records.references.keys.search_sorted(key)) for key in (left, right))
    pair = np.array([min(a, b)], np.int32), np.array([max(a, b)], np.int32)
    blocks, edge = rules.block_numbers(records.references), _edge(outputs, pair)
    if not len(edge) and blocks[a] == blocks[b]:
        fresh = editor.proposed(records, np.ones(len(blocks), bool), pair).outputs
        found = fresh.scores[_edge(fresh, pair)]
        outputs = outputs.with_candidates(*pair, dict(zip(fresh.scorers, found.T, strict=True)) if len(found) else {})
    candidates = evidence_from(outputs, stored.vcs, stored.fanouts, blocks)
    terms, trust = methods.weigh(candidates, editor.model.ensemble, a, b)
    total = np.array(sum(terms.values()))
    probability = float(stored.probability[edge[0]] if len(edge) else sigmoid(total) * (blocks[a] == blocks[b]))
    if abs(sigmoid(total) - probability) > 10**-DECIMALS:  # it was decided with more of its VCS in view than is here
        terms[CONTEXT] += float(logit(np.array(probability)) - total)
    given = zip(outputs.scorers, outputs.scores[_edge(outputs, pair)].ravel().tolist(), strict=False)
    scores = {name: score for name, score in given if not np.isnan(score)}
    tasks, entities = _tasks(editor, stored, a, b), (stored.members["entity"][a], stored.members["entity"][b])
    clues, joined = _clues(tasks, stored, a, b), outputs.clusters[a] == outputs.clusters[b]
    relations = (system.relations(task)[0] for system, task in tasks if isinstance(system, Relating))
    return PairExplanation(
        left,
        right,
        entities,
        clues,
        [Vote(name, bool(vote), trust[name]) for name, vote in zip(outputs.systems, joined, strict=True)],
        scores,
        probability,
        bool(len(edge)),
        _reasons(editor, stored, a, b),
        terms,
        _beyond(clues, scores.get(primary_of(candidates) or "")),
        None if entities[0] == entities[1] else next(filter(None, relations), None),
    )


def explain_entity(editor: Editor, key: str) -> EntityExplanation:
    nodes = editor.graph.nodes("references_find", ids=[key])
    nodes = nodes if len(nodes) else editor.graph.nodes("references_of_entity", id=current_entity(editor, key))
    stored = editor.around(nodes)
    references, outputs = stored.records.references, stored.records.outputs
    own = stored.members.filter(node=nodes[0])
    inside = (stored.members["entity"] == own["entity"][0]).to_numpy()
    members = beside(stored.members.select(id=references.keys, confidence="confidence"), references.fields)
    leaving = np.flatnonzero(inside[outputs.left] != inside[outputs.right])
    linked = rules.total(_constraints(editor, stored))

    def links(edges: Ints) -> list[Link]:
        left, right = outputs.left[edges], outputs.right[edges]
        near, far = np.where(inside[left], left, right), np.where(inside[left], right, left)
        return list(zip(references.keys[near], references.keys[far], stored.probability[edges].tolist(), strict=True))

    leaving = leaving[np.argsort(-stored.probability[leaving], kind="stable")]
    others = np.where(inside[outputs.left[leaving]], outputs.right[leaving], outputs.left[leaving])
    nearest = leaving[stored.members["entity"][others].is_first_distinct().to_numpy()]
    backbone = np.array(_backbone(stored, inside, linked), np.int64)
    return EntityExplanation(own["entity"][0], own["name"][0], members.filter(inside), links(backbone), links(nearest))


def current_entity(editor: Editor, entity: str) -> str:
    """An entity's id, or the id that a retired one leads to."""
    if len(editor.graph.nodes("references_of_entity", id=entity)):
        return entity
    heirs = reading.successors(editor.graph).get(entity)
    if heirs is None:
        editor.find([entity])
    if not heirs:
        raise InputError(f"The entity {entity} is retired: all its references were removed.")
    return heirs[0]


def _edge(outputs: SystemOutputs, pair: tuple[Ints, Ints]) -> Ints:
    return np.flatnonzero((outputs.left == pair[0]) & (outputs.right == pair[1]))


def _tasks(editor: Editor, stored: Stored, a: int, b: int) -> list[tuple[System, Task]]:
    """Each system that can speak about the pair, and the task that asks it."""
    systems = [system for system in editor.search.systems if isinstance(system, Explainable | Relating)]
    if not systems:
        return []
    task = task_for(with_bodies(stored.records, editor.state), editor.state.settings)
    task = replace(task, left=np.array([a], np.int32), right=np.array([b], np.int32))
    learned, statistics = editor.model.learned, editor.statistics
    return [(one, replace(task, learned=learned[one.name], statistics=statistics[one.name])) for one in systems]


def _beyond(clues: list[Clue], score: float | None) -> float | None:
    weights = [clue.weight for clue in clues if clue.weight is not None]
    return float(logit(np.array(score))) - sum(weights) if weights and score is not None else None


def _clues(tasks: list[tuple[System, Task]], stored: Stored, a: int, b: int) -> list[Clue]:
    references = stored.records.references
    clues = [clue for system, task in tasks if isinstance(system, Explainable) for clue in system.explain(task)]
    values = [(column.name, *(str(value or "") for value in column[[a, b]].to_list())) for column in references.fields]
    return clues or [Clue(name, x, y, "equal" if x == y else "unequal") for name, x, y in values]


def _constraints(editor: Editor, stored: Stored) -> rules.Reasoned:
    """As in deciding, but with each decision under its own author, time and note."""
    references, decisions = stored.records.references, reading.decisions(editor.graph)
    parts = rules.hard_rules(references, editor.state.settings)
    parts += rules.answers(stored.records.labels, reading.as_labels(decisions.clear(), references.keys))
    for row in decisions.filter(pl.col("left").is_in(references.keys.implode())).iter_slices(1):
        said = f"the decision of {row['by'][0]} on {row['at'][0][:10]}" + (
            f" ({row['note'][0]})" if row["note"][0] else ""
        )
        parts.append((said, rules.verdicts(reading.as_labels(row, references.keys))))
    return parts


def _backbone(stored: Stored, inside: np.ndarray, linked: Constraints) -> list[int]:
    """The candidates of the entity's maximum spanning tree, strongest first. Must-links come before any."""
    outputs = stored.records.outputs
    group = components(len(inside), linked.left, linked.right)
    edges, tree = np.flatnonzero(inside[outputs.left] & inside[outputs.right]), []
    for edge in edges[np.argsort(-stored.probability[edges], kind="stable")].tolist():
        if (first := root(group, outputs.left[edge])) != (second := root(group, outputs.right[edge])):
            group[second] = first
            tree.append(edge)
    return tree


def _reasons(editor: Editor, stored: Stored, a: int, b: int) -> list[str]:
    references, outputs = stored.records.references, stored.records.outputs
    keys, entities, parts = references.keys, numbered(stored.members["entity"]), _constraints(editor, stored)
    if entities[a] == entities[b]:
        tree = _backbone(stored, entities == entities[a], rules.total(parts))
        ends = [(outputs.left[[edge]], outputs.right[[edge]], stored.probability[edge]) for edge in tree]
        steps = [(f"a candidate of probability {p:.3f}", Constraints.together(x, y)) for x, y, p in ends]
        return rules.chain(keys, parts + steps, a, b) or ["The systems' clusters hold them together."]
    both = np.where(entities == entities[b], entities[a], entities)
    for reason, constraints in reversed(parts):
        for x, y in rules.clashes(both, constraints):
            if {entities[x], entities[y]} == {entities[a], entities[b]}:
                x, y = (x, y) if entities[x] == entities[a] else (y, x)
                return [
                    *_with(keys, parts, a, x),
                    f"{keys[x]} and {keys[y]} differ by {reason}",
                    *_with(keys, parts, y, b),
                ]
    blocks = rules.block_numbers(references)
    if blocks[a] != blocks[b]:
        return ["They are in different blocks."]
    between = (entities[outputs.left] != entities[outputs.right]) & (both[outputs.left] == both[outputs.right])
    if not between.any():
        return ["No system proposed a link between their entities."]
    first, second = (int((entities == entities[end]).sum()) for end in (a, b))
    return [
        f"Their entities, of sizes {first:,} and {second:,}, have {counted(int(between.sum()), 'candidate')} "
        f"between them, of mean probability {stored.probability[between].mean():.3f}: "
        f"too little to merge them at the threshold {editor.state.settings.threshold}."
    ]


def _with(keys: pl.Series, parts: rules.Reasoned, a: int, b: int) -> list[str]:
    return [] if a == b else rules.chain(keys, parts, a, b) or [f"{keys[a]} and {keys[b]} are one entity"]
