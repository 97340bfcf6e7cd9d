"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(*names: str, panel: str | None = None, **details: Any) -> Any:
    return typer.Option(*names, show_default=False, rich_help_panel=panel, **details)


INPUT, RULES, METHOD, STORE = "Input", "Rules", "Method", "Where it is stored"

Output = Annotated[Path | None, _option("--output", "-o", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")]
# What may be a URL or `-` is text, since a path would lose its `//`.
References = Annotated[
    list[str] | None,
    typer.Argument(help="Files, database URLs, folders of pages, or - for standard input.", show_default=False),
]
Result = Annotated[
    str | None,
    _option("--output", "-o", metavar="FILE|URL", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file, or a database."),
]
OutputTable = Annotated[
    str | None, _option("--output-table", metavar="NAME", help="In that database. Default: graphres_result.")
]
Quiet = Annotated[bool, _option("--quiet", "-q", help="Show no progress.")]
Yes = Annotated[bool, _option("--yes", "-y", help="Do not ask before discarding anything.")]
By = Annotated[str | None, _option("--by", metavar="NAME", help="Who decides. Default: your login.")]
Note = Annotated[str | None, _option("--note", help="Why.")]
Dataset = Annotated[
    str | None, _option("--dataset", metavar="NAME", panel=STORE, help="Needed when there are several.")
]
Uri = Annotated[
    str | None, _option("--uri", panel=STORE, help="Another Neo4j. Default: GRAPHRES_URI, else the local one.")
]

Table = Annotated[
    list[str] | None,
    _option("--table", metavar="NAME", panel=INPUT, help="A database's table, or a sheet. Repeatable."),
]
Sql = Annotated[
    str | None, _option("--sql", metavar="QUERY", panel=INPUT, help="In place of a table. It is read-only.")
]
Encoding = Annotated[
    str | None, _option("--encoding", metavar="NAME", panel=INPUT, help="Of text that is not UTF-8, such as cp1252.")
]
Header = Annotated[
    bool | None, _option("--header/--no-header", panel=INPUT, help="Whether the first row names the columns.")
]
Id = Annotated[str | None, _option("--id", metavar="COLUMN", panel=INPUT, help="Or `none`. Default: `id`.")]
Block = Annotated[
    str | None, _option("--block", metavar="COLUMN", panel=INPUT, help="Only equal values here can match.")
]
Source = Annotated[str | None, _option("--source", metavar="COLUMN", panel=INPUT, help="Where each record came from.")]
Ignore = Annotated[
    list[str] | None, _option("--ignore", metavar="COLUMN", panel=INPUT, help="Carry it along as no evidence.")
]
Identity = Annotated[
    list[str] | None,
    _option("--identity", metavar="COLUMN", panel=INPUT, help="It says which entity a row is about."),
]
JobName = Annotated[
    str | None,
    _option("--job", metavar="JOB", panel=INPUT, help="tables, pages or papers, in place of the inferred job."),
]
Mentions = Annotated[
    str | None, _option("--mentions", metavar="COLUMN", panel=INPUT, help="A reference for each name in this list.")
]
Systems = Annotated[list[Path] | None, _option("--system", panel=INPUT, help="Another tool's result. Repeatable.")]
Labels = Annotated[Path | None, _option("--labels", panel=INPUT, help="Known entities, or known pairs.")]
Topics = Annotated[Path | None, _option("--topics", panel=INPUT, help="Texts with categories, for the topic models.")]
Config = Annotated[Path | None, _option("--config", panel=INPUT, help="Settings as TOML. Flags override them.")]

OneToOne = Annotated[bool | None, _option("--one-to-one", panel=RULES, help="No source has duplicates.")]
NoDuplicatesIn = Annotated[
    list[str] | None, _option("--no-duplicates-in", metavar="SOURCE", panel=RULES, help="This source has none.")
]
DuplicatesIn = Annotated[
    list[str] | None, _option("--duplicates-in", metavar="SOURCE", panel=RULES, help="This source does have some.")
]
MustMatch = Annotated[
    list[str] | None, _option("--must-match", metavar="COLUMN", panel=RULES, help="Equal values are one entity.")
]
MustDiffer = Annotated[
    list[str] | None, _option("--must-differ", metavar="COLUMN", panel=RULES, help="Unequal values never are.")
]
Threshold = Annotated[
    float | None, _option("--threshold", metavar="P", panel=RULES, help="Higher for fewer false merges. Default: 0.5.")
]

Method = Annotated[str | None, _option("--method", metavar="NAME", panel=METHOD, help="Default: auto.")]
BaseSystems = Annotated[
    list[str] | None,
    _option("--base-system", metavar="NAME", panel=METHOD, help="Use only this built-in one, or `none`. Repeatable."),
]


def base_systems(names: list[str] | None) -> list[str] | None:
    return [name for name in names if name != "none"] if names else None
