"""How records lie on Reference nodes. A user's column keeps its name unless graphres needs that name itself."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Ints, mixed, text_hashes
from graphres.core.records import Records
from graphres.core.references import Labels, References
from graphres.core.system_outputs import SystemOutputs

#: The References' optional parts, and the property that holds each.
PARTS = {"blocks": "_block", "sources": "_source", "siblings": "_siblings", "documents": "_file"}
OWN = {"id": pl.String, "_row": pl.Int64, "_label": pl.Int32, "_added": pl.Boolean}
RESERVED = {"graphres", "vcs", "clusters", "fanouts", "_digest", *OWN, *PARTS.values()}
#: The part of a digest that stands for the fields.
FIELD_BITS = np.uint64(0xFFFFFF << 40)


@dataclass(frozen=True)
class Layout:
    #: Column to property, for the fields and for the notes.
    fields: dict[str, str]
    notes: dict[str, str]
    #: The properties that hold lists.
    lists: list[str]
    evidence: list[str]
    qualified: bool
    parts: list[str]
    #: What the entries of `clusters`, `fanouts` and `scores` stand for.
    systems: list[str]
    scorers: list[str]
    calibrated: list[str]

    @classmethod
    def of(cls, records: Records) -> "Layout":
        references, outputs = records.references, records.outputs
        taken = set(RESERVED)
        fields = _properties({column: column for column in references.fields.columns}, taken)
        # Browser captions a node with its `name`.
        wanted = {note: "name" if note == "caption" and "name" not in taken else note for note in records.notes.columns}
        notes = _properties(wanted, taken)
        tables = ((references.fields, fields), (records.notes, notes))
        return cls(
            fields,
            notes,
            [names[column.name] for table, names in tables for column in table if column.dtype == pl.List],
            list(references.evidence),
            references.qualified,
            [part for part in PARTS if getattr(references, part) is not None],
            list(outputs.systems),
            list(outputs.scorers),
            list(outputs.calibrated),
        )

    def widened(self, columns: pl.DataFrame) -> "Layout":
        """The layout with room for more fields."""
        names = _properties({name: name for name in columns.columns}, {*RESERVED, *self.schema})
        lists = [names[column.name] for column in columns if column.dtype == pl.List]
        return replace(self, fields=self.fields | names, lists=self.lists + lists)

    @property
    def schema(self) -> pl.Schema:
        """The properties that `properties` gives and `records` takes."""
        names = [*self.fields.values(), *self.notes.values(), *(PARTS[part] for part in self.parts)]
        return pl.Schema({**OWN, **{name: pl.List(pl.String) if name in self.lists else pl.String for name in names}})

    def properties(self, records: Records) -> pl.DataFrame:
        references = records.references
        columns = {
            "id": references.keys,
            "_row": pl.Series(references.rows, dtype=pl.Int64),
            "_label": pl.Series(records.labels.entities, dtype=pl.Int32).replace(-1, None),
            "_added": pl.Series(records.added).replace(False, None),
        }
        for table, names in ((references.fields, self.fields), (records.notes, self.notes)):
            # Neo4j stores no null inside a list.
            columns |= {names[c.name]: c.list.drop_nulls() if c.dtype == pl.List else c for c in table}
        for part in self.parts:
            values = getattr(references, part)
            columns[PARTS[part]] = values["file"] if part == "documents" else values
        return pl.DataFrame(columns)

    def records(self, properties: pl.DataFrame, outputs: SystemOutputs) -> Records:
        """The inverse of `properties`, but for the documents' bodies and the labelled pairs."""
        fields, notes = (
            pl.DataFrame([properties[name].alias(column) for column, name in names.items()])
            for names in (self.fields, self.notes)
        )
        parts = {part: properties[PARTS[part]] for part in self.parts if part != "documents"}
        documents = None
        if "documents" in self.parts:
            nothing = pl.lit(None, pl.String)
            documents = properties.select(file="_file", html=nothing, text=nothing)
        rows = properties["_row"].to_numpy()
        references = References(
            properties["id"], fields, tuple(self.evidence), rows, documents=documents, qualified=self.qualified, **parts
        )
        labels = Labels(properties["_label"].fill_null(-1).to_numpy(writable=True))
        return Records(references, notes, labels, properties["_added"].fill_null(False).to_numpy(), outputs)

    def outputs(self, clusters: Ints, left: Ints, right: Ints, scores: Ints) -> SystemOutputs:
        return SystemOutputs(
            tuple(self.systems), clusters, left, right, tuple(self.scorers), tuple(self.calibrated), scores
        )


def digests(references: References, properties: pl.DataFrame, outputs: SystemOutputs) -> Ints:
    """For each reference, an int64 that changes with its node or any of its candidates.

    Its top bits change only with its fields.
    """
    keys, fields = text_hashes(properties["id"]), _field_hashes(references)
    nodes = properties.hash_rows().to_numpy() + text_hashes(pl.Series([repr(properties.columns)]))
    for clusters in outputs.clusters.T:
        nodes = mixed(nodes + clusters.view(np.uint64))
    edges = mixed(mixed(keys[outputs.left]) + keys[outputs.right])
    for scores in outputs.scores.T:
        edges = mixed(edges + scores.view(np.uint32))
    for end in (outputs.left, outputs.right):
        np.add.at(nodes, end, edges)
    return (fields & FIELD_BITS | nodes & ~FIELD_BITS).view(np.int64)


def same_fields(stored_digests: pl.Series, references: References) -> Bools:
    """Where a digest shows that the reference's fields are as they were. An edit leaves a null, which shows nothing."""
    stored = stored_digests.fill_null(0).to_numpy().view(np.uint64)
    return stored_digests.is_not_null().to_numpy() & ((stored ^ _field_hashes(references)) & FIELD_BITS == 0)


def _field_hashes(references: References) -> Ints:
    fields = references.fields
    if not fields.width:
        return np.zeros(len(references), np.uint64)
    return mixed(fields.hash_rows().to_numpy() + text_hashes(pl.Series([repr(fields.columns)])))


def _properties(wanted: dict[str, str], taken: set[str]) -> dict[str, str]:
    """A free property name for each column. Those that can have the name that they want go first."""
    found = {}
    for column, name in sorted(wanted.items(), key=lambda item: item[1] in taken):
        name = name.replace("\0", "") or "_"
        while name in taken:
            name += "_"
        taken.add(name)
        found[column] = name
    return {column: found[column] for column in wanted}
