"""Settings as a TOML file. Its keys are the fields of `Settings`, so a new field needs nothing here."""

import os
import re
import tomllib
from contextlib import suppress
from dataclasses import asdict, fields
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs.content import of_file
from graphres.inputs.headers import folded, listed
from graphres.inputs.text import WESTERN, as_utf8
from graphres.inputs.writers import whole_file

EXPECTED: dict[Any, str] = {
    str: "text in quotes",
    bool: "true or false",
    float: "a number, such as 0.9",
    int: "a whole number",
    tuple[str, ...]: 'a list of texts, such as ["a", "b"]',
    dict[str, str]: 'a table of texts, such as {born = "date"}',
    dict[str, SourceSettings]: "a table for each source, such as [sources.crm]",
    dict[str, list[list[str]]]: 'a table of lists of columns, such as {name = [["full_name"], ["first", "last"]]}',
}


def read_settings(path: str | os.PathLike[str]) -> Settings:
    """Keys may be in any letter case, and with hyphens as the flags have them. `topics` is relative to the file."""
    path = Path(path)
    mistakes: list[str] = []
    values = _values(_parsed(path), Settings, str(path), mistakes)
    if mistakes:
        raise InputError("\n".join(mistakes))
    if "topics" in values:
        values["topics"] = str(path.parent / values["topics"])
    return Settings(**values)


def _values(table: dict[str, Any], settings: type, origin: str, mistakes: list[str]) -> dict[str, Any]:
    """A TOML table as the fields of `Settings` or `SourceSettings`."""
    kinds = {field.name: _without_none(field.type) for field in fields(settings)}
    values: dict[str, Any] = {}
    for key, given in table.items():
        name = folded(key).replace("-", "_").replace(" ", "_")
        if name == "no_header" and isinstance(given, bool):
            name, given = "header", not given
        if name not in kinds:
            close = get_close_matches(name, kinds, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"There are {listed(kinds, len(kinds))}."
            mistakes.append(f"{origin}: there is no setting {key!r}. {hint}")
        elif name in values:
            mistakes.append(f"{origin}: {name} is set twice.")
        elif name == "sources" and isinstance(given, dict) and all(isinstance(own, dict) for own in given.values()):
            values[name] = {
                source: _values(own, SourceSettings, f"{origin}, source {source!r}", mistakes)
                for source, own in given.items()
            }
        elif (value := _converted(given, kinds[name])) is None:
            mistakes.append(f"{origin}: {key} must be {EXPECTED[kinds[name]]}.")
        else:
            values[name] = value
    return values


def write_settings(settings: Settings, path: str | os.PathLike[str]) -> None:
    import tomli_w

    values = asdict(settings, dict_factory=lambda pairs: {name: value for name, value in pairs if value is not None})
    if settings.topics is not None:
        values["topics"] = str(Path(settings.topics).absolute())
    with whole_file(path) as draft:
        draft.write_text(tomli_w.dumps(values), encoding="utf-8")


def _parsed(path: Path) -> dict[str, Any]:
    try:
        text = b"\n".join(as_utf8(of_file(path).data, str(path), WESTERN).splitlines()).decode()
        # A decimal comma can mean nothing else in TOML.
        return tomllib.loads(re.sub(r"(?m)^(\s*[\w-]+\s*=\s*\d+),(?=\d)", r"\1.", text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _without_none(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(option for option in get_args(annotation) if option is not NoneType)
    return annotation


def _converted(value: Any, annotation: Any) -> Any:
    """The value as a setting of this type holds it, or None if it cannot be one. A lone text is a tuple of one."""
    kind = get_origin(annotation) or annotation
    if kind is float:
        with suppress(ValueError):
            return float(str(value).replace(",", "."))
    if kind is tuple or (kind is list and isinstance(value, list)):
        items = [_converted(item, get_args(annotation)[0]) for item in (value if isinstance(value, list) else [value])]
        return None if None in items else kind(items)
    if kind is dict and isinstance(value, dict):
        entries = {key: _converted(item, get_args(annotation)[1]) for key, item in value.items()}
        return None if None in entries.values() else entries
    return value if type(value) is kind else None
