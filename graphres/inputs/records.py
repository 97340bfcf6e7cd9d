"""JSON, and other values that come as Python objects."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from graphres.core import progress
from graphres.core.errors import InputError
from graphres.inputs import limits
from graphres.inputs.content import Content, chosen
from graphres.inputs.headers import find, named
from graphres.inputs.values import stacked

BATCH = 20_000
SHAPES = "Give an object for each record: one on each line, or all in an array."

#: Numbers keep their spelling: 1.50 stays 1.50, and a 20-digit id keeps its digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_NEXT = re.compile(r"\S")

Cell = str | list[str] | None


def read_json(content: Content, table: str | None) -> pl.DataFrame:
    """`content` is UTF-8. `table` chooses among the arrays in one object."""
    data, origin = content.data, content.origin
    records = (
        _flat(record, origin, 1) if dict in map(type, record.values()) else record
        for record in _records(content, table)
    )
    batches: list[pl.DataFrame] = []
    places: dict[str, str] = {}
    while batch := list(islice(records, BATCH)):
        for name in dict.fromkeys(chain.from_iterable(batch)):
            places.setdefault(name, str(len(places)))
        limits.check_shape(len(batches) * BATCH + len(batch), len(places), origin, len(data))
        columns = {place: text_column([record.get(name) for record in batch], origin) for name, place in places.items()}
        batches.append(pl.DataFrame(columns))
    if not places:
        raise InputError(f"{origin} is empty.")
    return named(stacked(batches), text_column(list(places), origin).to_list())


def _records(content: Content, table: str | None) -> Iterator[dict[str, Any]]:
    """One object after another, arrays of them, or such an array in one object."""
    values = _values(content.data, content.origin)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        first = [(1, _unwrapped(first[0][1], content, table))]
    elif table is not None:
        raise InputError(f"--table chooses among the arrays of one JSON object, and {content.origin} is one table.")
    for line, value in chain(first, values):
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{content.origin}, line {line:,} is not an object. {SHAPES}")
            yield record


def _values(data: bytes, origin: str) -> Iterator[tuple[int, Any]]:
    """Each value with the number of its first line. A line at a time, unless the first value spans several."""
    line = 1
    try:
        if re.match(rb"\s*(\[|\{\s*[\r\n]|\{[^\r\n]*[\[{,][ \t]*[\r\n])", data):
            text, end = data.decode(), 0
            while found := _NEXT.search(text, end):
                value, end = _DECODER.raw_decode(text, found.start())
                yield 1, value
        else:
            limits.check_lines(data, origin)
            for line, text in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8"), 1):
                if not text.isspace():
                    yield line, _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(f"{origin}, line {line + error.lineno - 1:,}: {error.msg}. {SHAPES}") from None
    except RecursionError:
        raise limits.too_deep(origin) from None


def _unwrapped(whole: dict[str, Any], content: Content, table: str | None) -> Any:
    """The array in `{"count": 2, "customers": [...]}`. An object with an id is itself a record."""
    flat = _flat(whole, content.origin, 1)
    arrays = {name: value for name, value in flat.items() if type(value) is list and dict in map(type, value[:1])}
    is_record = find(whole, "id") or (content.suffix in (".jsonl", ".ndjson") and len(flat) > len(arrays))
    if table is not None or (arrays and not is_record):
        name = chosen(list(arrays), table, content.origin, "array")
        if len(flat) > 1:
            progress.say(f"{content.origin}: read the array {name!r}.")
        return arrays[name]
    shapes = {frozenset(value) if isinstance(value, dict) else None for value in whole.values()}
    is_keyed = len(whole) > 1 and len(shapes) == 1 and None not in shapes
    is_matrix = any(type(value) is list and list in map(type, value[:1]) for value in flat.values())
    lengths = {len(value) if type(value) is list else 0 for value in whole.values()}
    is_columns = len(whole) > 1 and len(lengths) == 1 and max(lengths) > 1
    if is_columns or (not is_record and (is_keyed or is_matrix)):
        raise InputError(f"{content.origin} is one object with a table in it. {SHAPES} In pandas: orient='records'.")
    return whole


def _flat(record: dict[str, Any], origin: str, depth: int) -> dict[str, Any]:
    """The record with `{"a": {"b": 1}}` as `{"a.b": 1}`."""
    limits.check_nesting(depth, origin)
    parts = [
        {f"{name}.{key}": inner for key, inner in _flat(value, origin, depth + 1).items()}
        if isinstance(value, dict)
        else {name: value}
        for name, value in record.items()
    ]
    flat = {name: value for part in parts for name, value in part.items()}
    if len(flat) < sum(map(len, parts)):
        raise InputError(f"{origin} has both a key with a dot and a nested object that spells the same. Rename one.")
    return flat


def text_column(values: list[Any], origin: str) -> pl.Series:
    """The values as String, or as List(String) if any of them is a list."""
    cells = [value if value is None or type(value) is str else _cell(value, origin) for value in values]
    try:
        if list not in map(type, cells):
            return pl.Series(cells, dtype=pl.String)
        lists = [json.dumps([cell] if isinstance(cell, str) else cell, ensure_ascii=False) for cell in cells]
        return pl.Series(lists).str.json_decode(pl.List(pl.String))
    except (UnicodeError, TypeError):
        raise InputError(f"{origin} has text with half of a surrogate pair, which is not Unicode.") from None


def _cell(value: Any, origin: str) -> Cell:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_text(item, origin) for item in value if item is not None]
    return _text(value, origin)


def _text(value: Any, origin: str) -> str:
    if isinstance(value, bool | dict | list | tuple):
        _check_depth(value, origin, 1)
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _check_depth(value: Any, origin: str, depth: int) -> None:
    if isinstance(value, dict | list | tuple):
        limits.check_nesting(depth, origin)
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, origin, depth + 1)
