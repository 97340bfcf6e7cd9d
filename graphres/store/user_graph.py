"""The user's own nodes: read by their query, never written to. Links go back as a script for them to run."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import neo4j
import polars as pl
from neo4j.graph import Node, Relationship
from neo4j.vector import Vector

from graphres.core.errors import InputError
from graphres.inputs.headers import folded, unused
from graphres.store.queries import opened
from graphres.store.state import UserNodes

#: Pairs in one statement of the script.
STATEMENT = 1_000
NO_LABEL = "(no label)"
#: A list of floats is a vector from this length on, since two may be a place. One of integers must be far longer.
SHORTEST_VECTOR = {float: 3, int: 32}
ID_TYPES = {int: "integer", float: "float", str: "string"}
LARGEST = {"integer": 2**63, "float": math.inf}


def read(query: str, id_property: str | None, uri: str | None) -> tuple[pl.DataFrame, UserNodes | None, list[str]]:
    """A row for each node in the query's first column, how to find those nodes again, and the columns of vectors.

    Every other column becomes a field, a list where a node has several values: its neighbours. A query that returns
    no node first is read as a plain table.
    """
    with opened(os.environ.get("NEO4J_URI") or uri) as server:
        session = server.driver.session(database=server.address.database, default_access_mode=neo4j.READ_ACCESS)
        try:
            with session, session.begin_transaction() as transaction:
                records = list(transaction.run(query))
                transaction.rollback()
        except neo4j.exceptions.ClientError as error:
            raise InputError(f"Neo4j refused the query, which may only read: {error.message}") from None
    if not records:
        raise InputError("The query returned nothing.")
    vectors: set[str] = set()

    def cell(name: str, value: Any) -> list[str]:
        if _is_vector(value):
            vectors.add(name)
            return [str(value if isinstance(value, list) else value.to_native())]
        return list(_texts(value))

    if not isinstance(records[0][0], Node):
        table = _table([{name: cell(name, value) for name, value in record.items()} for record in records])
        return table, None, sorted(vectors)
    rows: dict[Node, dict[str, list[str]]] = {}
    for record in records:
        (_, node), *others = record.items()
        if isinstance(node, Node) and "graphres" not in node:
            row = rows.setdefault(node, {name: cell(name, value) for name, value in node.items()})
            for name, value in others:
                row[name] = sorted({*row.get(name, []), *cell(name, value)})
    nodes, table = _finder(list(rows), id_property or "id"), _table(list(rows.values()))
    labels = {":".join(sorted(node.labels)) or NO_LABEL: sorted(node.labels) for node in rows}
    if len(labels) > 1:
        field = unused("labels", set(map(folded, table.columns)))
        table = table.with_columns(pl.Series(field, [":".join(sorted(node.labels)) or NO_LABEL for node in rows]))
        nodes = replace(nodes, label_field=field, label_sets=dict(sorted(labels.items())))
    return table, nodes, sorted(vectors)


def literal(value: str) -> str:
    """Text as a Cypher string, for queries that people read and run themselves."""
    escaped = (f"\\{c}" if c in "\\'" else c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in value)
    return f"'{''.join(escaped)}'"


def same_as_script(left: pl.DataFrame, right: pl.DataFrame, nodes: UserNodes) -> str:
    """Cypher that links pairs of the user's nodes, each given by `id` and `labels`. Running it twice adds nothing."""
    lines = [
        "// Links each node to the first node of its entity. Read it, then run it with cypher-shell or in Browser."
    ]
    pairs = left.select(a="id", a_labels="labels").hstack(right.select(b="id", b_labels="labels"))
    for (a_labels, b_labels), alike in pairs.group_by("a_labels", "b_labels", maintain_order=True):
        found = f"{_match('a', 'pair[0]', nodes, a_labels)}\n{_match('b', 'pair[1]', nodes, b_labels)}"
        for some in alike.select("a", "b").iter_slices(STATEMENT):
            rows = ",\n".join(f"  [{_spelled(a, nodes)}, {_spelled(b, nodes)}]" for a, b in some.iter_rows())
            lines.append(f"UNWIND [\n{rows}\n] AS pair\n{found}\nMERGE (a)-[:SAME_AS]->(b);")
    return "\n".join(lines) + "\n"


def _spelled(key: str, nodes: UserNodes) -> str:
    """An id as its property holds it. Where the types are mixed, it is a list of each form that the id may have."""
    if "other" in nodes.id_types:
        return literal(key)
    forms = [literal(key)] * ("string" in nodes.id_types)
    for name, number in (("integer", int), ("float", float)):
        with suppress(ValueError):
            if name in nodes.id_types and str(number(key)) == key and abs(number(key)) < LARGEST[name]:
                forms.append(key.replace("+", ""))
    return forms[0] if len(nodes.id_types) == 1 else f"[{', '.join(forms)}]"


def _match(variable: str, value: str, nodes: UserNodes, label_set: str | None) -> str:
    """Plain names are written out, so that an index serves them. Any other stays a string."""
    labels = nodes.labels if label_set is None else nodes.label_sets[label_set]
    plain = [label for label in labels if re.fullmatch(r"\w+", label)]
    key = variable + (f".`{nodes.id}`" if re.fullmatch(r"\w+", nodes.id) else f"[{literal(nodes.id)}]")
    tests = [f"{literal(label)} IN labels({variable})" for label in labels if label not in plain]
    if label_set is not None:
        tests.append(f"size(labels({variable})) = {len(labels)}")
    if "other" in nodes.id_types:
        tests.append(f"toStringOrNull({key}) = {value}")
    else:
        tests.append(f"{key} {'=' if len(nodes.id_types) == 1 else 'IN'} {value}")
    tests.append(f"{variable}.graphres IS NULL")
    return f"MATCH ({variable}{''.join(f':`{label}`' for label in plain)}) WHERE {' AND '.join(tests)}"


def _finder(nodes: list[Node], wanted: str) -> UserNodes:
    if not nodes:
        raise InputError("The query returned only nodes that graphres made.")
    name = next((name for name in (wanted, *nodes[0]) if name in nodes[0] and name.lower() == wanted.lower()), None)
    if name is None:
        raise InputError(f"The nodes have no property {wanted!r}. Name a stable one with --id: {', '.join(nodes[0])}.")
    labels = sorted(frozenset.intersection(*(node.labels for node in nodes)))
    return UserNodes(labels, name, sorted({ID_TYPES.get(type(node.get(name)), "other") for node in nodes}))


def _is_vector(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return isinstance(value, Vector)
    types = set(map(type, value))
    return types <= {int, float} and len(value) >= SHORTEST_VECTOR[float if float in types else int]


def _texts(value: Any) -> Iterator[str]:
    """A neighbour stands for its name or, without one, for all its values."""
    if isinstance(value, Node | Relationship | dict):
        named = [value[name] for name in ("name", "title") if value.get(name) is not None][:1]
        if text := " ".join(_texts(named or [value[name] for name in sorted(value) if not _is_vector(value[name])])):
            yield text
    elif isinstance(value, neo4j.spatial.Point):
        yield f"{value[1]}, {value[0]}"
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def _table(rows: list[dict[str, list[str]]]) -> pl.DataFrame:
    names = sorted({name for row in rows for name in row})
    columns = [pl.Series(name, [row.get(name) or None for row in rows], pl.List(pl.String)) for name in names]
    return pl.DataFrame([column if (column.list.len() > 1).any() else column.list.first() for column in columns])
