"""Settings against the table that they describe. Every mistake is reported at once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from graphres.core.errors import InputError
from graphres.core.settings import NO_ID, ROLES, Settings
from graphres.inputs.headers import find, listed

ONE_COLUMN = ("id", "block", "source", "mentions", "newest")
MANY_COLUMNS = ("ignore", "identity", "must_match", "must_differ")
BY_COLUMN = ("columns", "roles")
MANY_SOURCES = ("no_duplicates_in", "duplicates_in", "prefer_sources")


def named_columns(settings: Settings) -> list[str]:
    """Every column that the settings mention."""
    single = [name for setting in ONE_COLUMN if (name := _one_column(settings, setting)) is not None]
    many = [name for setting in (*MANY_COLUMNS, *BY_COLUMN) for name in getattr(settings, setting)]
    joined = [name for alternatives in settings.attributes.values() for columns in alternatives for name in columns]
    return [*single, *many, *joined]


def _one_column(settings: Settings, setting: str) -> str | None:
    name = getattr(settings, setting)
    return None if (setting, name) == ("id", NO_ID) else name


def checked(
    settings: Settings, columns: Sequence[str], sources: Collection[str] | None = None, origin: str = "the references"
) -> Settings:
    """The settings with each column, and each source if `sources` are given, spelled as the table spells it."""
    mistakes: list[str] = []

    def spelled(setting: str, name: str, known: Collection[str], noun: str = "column") -> str:
        found = find(known, name) or (find(known, source_name(name)) if noun == "source" else None)
        if found is None:
            close = get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"There are {listed(known)}."
            mistakes.append(f"{setting.replace('_', '-')}: no {noun} {name!r} in {origin}. {hint}")
        return found or name

    changes: dict[str, Any] = {}
    for setting in ONE_COLUMN:
        if (name := _one_column(settings, setting)) is not None:
            changes[setting] = spelled(setting, name, columns)
    for setting in MANY_COLUMNS:
        changes[setting] = tuple(spelled(setting, name, columns) for name in getattr(settings, setting))
    for setting in BY_COLUMN:
        changes[setting] = {spelled(setting, name, columns): said for name, said in getattr(settings, setting).items()}
    changes["attributes"] = {
        attribute: [[spelled("attributes", name, columns) for name in joined] for joined in alternatives]
        for attribute, alternatives in settings.attributes.items()
    }
    for setting in MANY_SOURCES if sources else ():
        changes[setting] = tuple(spelled(setting, name, sources or (), "source") for name in getattr(settings, setting))
    if settings.source is None and not sources:
        mistakes += [
            f"{setting.replace('_', '-')} needs sources. Give several files, or name the column with --source."
            for setting in ("one_to_one", *MANY_SOURCES)
            if getattr(settings, setting)
        ]
    settings = replace(settings, **changes)
    mistakes += _impossible(settings)
    if mistakes:
        raise InputError("\n".join(mistakes))
    return settings


def _impossible(settings: Settings) -> Iterator[str]:
    """The mistakes that no table could put right."""
    if not 0 <= settings.threshold <= 1:
        yield f"threshold: {settings.threshold} is not a probability. Give a number from 0 to 1."
    for column, role in settings.roles.items():
        if role not in ROLES:
            yield f"roles: {role!r}, for the column {column!r}, is no role. There are {listed(ROLES)}."
    for attribute, alternatives in settings.attributes.items():
        if not alternatives or not all(alternatives):
            yield f"attributes: {attribute!r} has an empty list. Name at least one column in each."
    for source in settings.duplicates_in:
        if settings.one_to_one or source in settings.no_duplicates_in:
            other = "one-to-one" if settings.one_to_one else "no-duplicates-in"
            yield f"duplicates-in says that {source!r} has duplicates, and {other} says that it has none. Drop one."


def source_name(path: str) -> str:
    """What the rows of a file are said to come from: `crm` for `data/crm.csv.gz`."""
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".gz")
    return name.rpartition(".")[0] or name
