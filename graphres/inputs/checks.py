"""Settings against the table that they describe. Every mistake is reported at once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.inputs.headers import find, listed

ONE_COLUMN = ("id", "block", "source", "mentions", "newest")
MANY_COLUMNS = ("ignore", "identity", "must_match", "must_differ")
MANY_SOURCES = ("no_duplicates_in", "prefer_sources")


def named_columns(settings: Settings) -> list[str]:
    """Every column that the settings mention."""
    single = [name for setting in ONE_COLUMN if (name := getattr(settings, setting)) is not None]
    return [*single, *(name for setting in MANY_COLUMNS for name in getattr(settings, setting)), *settings.columns]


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
        if (name := getattr(settings, setting)) is not None:
            changes[setting] = spelled(setting, name, columns)
    for setting in MANY_COLUMNS:
        changes[setting] = tuple(spelled(setting, name, columns) for name in getattr(settings, setting))
    changes["columns"] = {spelled("columns", name, columns): kind for name, kind in settings.columns.items()}
    for setting in MANY_SOURCES if sources else ():
        changes[setting] = tuple(spelled(setting, name, sources or (), "source") for name in getattr(settings, setting))
    if settings.source is None and not sources:
        mistakes += [
            f"{setting.replace('_', '-')} needs sources. Give several files, or name the column with --source."
            for setting in ("one_to_one", *MANY_SOURCES)
            if getattr(settings, setting)
        ]
    if not 0 <= settings.threshold <= 1:
        mistakes.append(f"threshold: {settings.threshold} is not a probability. Give a number from 0 to 1.")
    if mistakes:
        raise InputError("\n".join(mistakes))
    return replace(settings, **changes)


def source_name(path: str) -> str:
    """What the rows of a file are said to come from: `crm` for `data/crm.csv.gz`."""
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".gz")
    return name.rpartition(".")[0] or name
