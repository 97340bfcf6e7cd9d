"""JSON Lines, and other values that come as Python objects."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import limits
from graphres.inputs.headers import named
from graphres.inputs.text import read_utf8
from graphres.inputs.values import stacked

BATCH = 20_000

#: Numbers keep their spelling: 1.50 stays 1.50, and a 20-digit id keeps its digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

Cell = str | list[str] | None


def read_json_lines(path: Path) -> pl.DataFrame:
    data, origin = read_utf8(path), str(path)
    records = _records(data, path)
    batches: list[pl.DataFrame] = []
    places: dict[str, str] = {}
    while batch := list(islice(records, BATCH)):
        for name in dict.fromkeys(chain.from_iterable(batch)):
            places.setdefault(name, str(len(places)))
        limits.check_shape(len(batches) * BATCH + len(batch), len(places), origin, len(data))
        columns = {place: text_column([record.get(name) for record in batch], origin) for name, place in places.items()}
        batches.append(pl.DataFrame(columns))
    if not places:
        raise InputError(f"{path} is empty.")
    return named(stacked(batches), text_column(list(places), origin).to_list())


def _records(data: bytes, path: Path) -> Iterator[dict[str, Any]]:
    """One object on each line, or else one array of objects."""
    is_array = re.match(rb"\s*\[\s*\{", data)
    for number, text in enumerate([data.decode()] if is_array else io.TextIOWrapper(io.BytesIO(data), "utf-8"), 1):
        if text.isspace():
            continue
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError as error:
            line = error.lineno if is_array else number
            raise InputError(f"{path}, line {line:,}: {error.msg}. JSON Lines has one object on each line.") from None
        except RecursionError:
            raise limits.too_deep(str(path)) from None
        for record in value if is_array else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {number:,} is not an object. JSON Lines has one object on each line.")
            yield _flat(record, str(path), 1) if dict in map(type, record.values()) else record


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
