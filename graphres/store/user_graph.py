"""The user's own nodes: read by their query, never written to. Links go back as a script for them to run."""

import os
import re
from collections.abc import Iterator
from typing import Any

import neo4j
import polars as pl
from neo4j.graph import Node, Relationship

from graphres.core.errors import InputError
from graphres.store.queries import opened

#: Pairs in one statement of the script.
STATEMENT = 1_000


def read(query: str, id_property: str | None, uri: str | None) -> tuple[pl.DataFrame, dict[str, Any] | None]:
    """A row for each node in the query's first column, and how to find those nodes again.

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
    if not isinstance(records[0][0], Node):
        return _table([{name: list(_texts(value)) for name, value in record.items()} for record in records]), None
    rows: dict[Node, dict[str, list[str]]] = {}
    for record in records:
        (_, node), *others = record.items()
        if isinstance(node, Node) and "graphres" not in node:
            row = rows.setdefault(node, {name: list(_texts(value)) for name, value in node.items()})
            for name, value in others:
                row[name] = sorted({*row.get(name, []), *_texts(value)})
    return _table(list(rows.values())), _finder(list(rows), id_property or "id")


def literal(value: str) -> str:
    """Text as a Cypher string, for queries that people read and run themselves."""
    escaped = (f"\\{c}" if c in "\\'" else c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in value)
    return f"'{''.join(escaped)}'"


def same_as_script(pairs: list[tuple[str, str]], nodes: dict[str, Any]) -> str:
    """Cypher that links each pair of the user's nodes by SAME_AS. Running it twice adds nothing."""
    lines = [
        "// Links each node to the first node of its entity. Read it, then run it with cypher-shell or in Browser."
    ]
    spelled = (lambda key: str(int(key))) if nodes["integer"] else literal
    for start in range(0, len(pairs), STATEMENT):
        rows = ",\n".join(f"  [{spelled(a)}, {spelled(b)}]" for a, b in pairs[start : start + STATEMENT])
        found = f"{_match('a', 'pair[0]', nodes)}\n{_match('b', 'pair[1]', nodes)}"
        lines.append(f"UNWIND [\n{rows}\n] AS pair\n{found}\nMERGE (a)-[:SAME_AS]->(b);")
    return "\n".join(lines) + "\n"


def _match(variable: str, value: str, nodes: dict[str, Any]) -> str:
    """Plain names are written out, so that an index serves them. Any other stays a string."""
    plain = [label for label in nodes["labels"] if re.fullmatch(r"\w+", label)]
    key = f".`{nodes['id']}`" if re.fullmatch(r"\w+", nodes["id"]) else f"[{literal(nodes['id'])}]"
    tests = [f"{literal(label)} IN labels({variable})" for label in nodes["labels"] if label not in plain]
    tests += [f"{variable}{key} = {value}", f"{variable}.graphres IS NULL"]
    return f"MATCH ({variable}{''.join(f':`{label}`' for label in plain)}) WHERE {' AND '.join(tests)}"


def _finder(nodes: list[Node], wanted: str) -> dict[str, Any]:
    if not nodes:
        raise InputError("The query returned only nodes that graphres made.")
    name = next((name for name in (wanted, *nodes[0]) if name in nodes[0] and name.lower() == wanted.lower()), None)
    if name is None:
        raise InputError(f"The nodes have no property {wanted!r}. Name a stable one with --id: {', '.join(nodes[0])}.")
    labels = sorted(frozenset.intersection(*(node.labels for node in nodes)))
    return {"labels": labels, "id": name, "integer": all(type(node.get(name)) is int for node in nodes)}


def _texts(value: Any) -> Iterator[str]:
    """A neighbour stands for its name or, without one, for all its values."""
    if isinstance(value, Node | Relationship | dict):
        named = [value[name] for name in ("name", "title") if value.get(name) is not None][:1]
        if text := " ".join(_texts(named or [value[name] for name in sorted(value)])):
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
