"""From a table's columns to the fields that are compared: their kinds, their dummies, and which columns are one."""

from dataclasses import asdict, dataclass, replace
from itertools import combinations

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Plain, numbered, text_hashes
from graphres.core.errors import InputError
from graphres.core.missing import NA
from graphres.core.references import References
from graphres.tables import spelling
from graphres.tables.kinds import KINDS, is_counter, kind_of

SAMPLE = 3000
#: A wider table is compared on its most informative fields.
MOST_FIELDS = 40


@dataclass(frozen=True)
class Field:
    #: Several columns where sources name one thing differently. A reference has a value in one of them at most.
    columns: list[str]
    kind: str
    #: Minus the log of the chance that two references share a value.
    information: float
    #: Hashes of the values that stand for "unknown" here.
    dummies: list[str]
    day_first: bool = True
    #: Which number of a "latitude, longitude" value this field holds.
    part: int = 0


@dataclass(frozen=True)
class Layout:
    #: Shortest values first, so that a word which several fields repeat counts for the most specific one.
    fields: list[Field]
    kinds: dict[str, str]

    def without(self, columns: set[str]) -> "Layout":
        fields = [field for field in self.fields if not columns & set(field.columns)]
        return Layout(fields, self.kinds | dict.fromkeys(sorted(columns), "ignore"))

    def plain(self) -> Plain:
        return asdict(self)

    @classmethod
    def restored(cls, plain: Plain, references: References) -> "Layout":
        fields = [Field(**field) for field in plain["fields"]]
        absent = [field.columns[0] for field in fields if not set(field.columns) & set(references.evidence)]
        if absent:
            raise InputError(
                f"The model compares columns that the input lacks: {', '.join(absent)}. "
                "Give the input those columns, or train a model on it."
            )
        return cls(fields, dict(plain["kinds"]))


def values_of(references: References, columns: list[str]) -> pl.Series:
    present = [spelling.as_text(references.fields[name]) for name in columns if name in references.evidence]
    return pl.select(pl.coalesce(present)).to_series()


def dummy_hashes(values: pl.Series) -> pl.Series:
    return pl.Series(text_hashes(values)).cast(pl.String)


def infer_layout(references: References, told: dict[str, str]) -> Layout:
    _check(told, references)
    samples = {name: _sample(references, [name]) for name in references.evidence}
    kinds = {name: told.get(name) or _kind(references, name, sample) for name, sample in samples.items()}
    groups = _aligned(references, {name: samples[name] for name, kind in kinds.items() if kind != "ignore"})
    columns_with_na = sum((values_of(references, [name]) == NA).any() for name in references.evidence)
    ranked = []
    for columns in groups:
        kind = next((told[name] for name in columns if name in told), kinds[columns[0]])
        sample = samples[columns[0]] if len(columns) == 1 else _sample(references, columns)
        field = _field(references, columns, kind, sample, columns_with_na)
        filled = 1 - values_of(references, columns).null_count() / len(references)
        parts = 2 if kind == "coordinate" and sample.str.contains(spelling.POINT).any() else 1
        length = sample.str.len_bytes().sum() / max(len(sample), 1)
        ranked += [(-filled * field.information, length, replace(field, part=part)) for part in range(parts)]
    kept = sorted(ranked, key=lambda entry: entry[0])[:MOST_FIELDS]
    fields = [field for _, _, field in sorted(kept, key=lambda entry: entry[1])]
    used = {name: field.kind for field in fields for name in field.columns}
    return Layout(fields, {name: used.get(name, "ignore") for name in kinds})


def _check(told: dict[str, str], references: References) -> None:
    mistakes = [f"there is no column {name!r}" for name in told if name not in references.fields.columns]
    mistakes += [f"{kind!r}, given for {name!r}, is no kind" for name, kind in told.items() if kind not in KINDS]
    if mistakes:
        raise InputError(f"In the settings' columns, {'; '.join(mistakes)}. The kinds are {', '.join(KINDS)}.")


def _spaced(values: pl.Series) -> pl.Series:
    if len(values) <= SAMPLE:
        return values
    return values.gather(np.random.default_rng(0).choice(len(values), SAMPLE, replace=False))


def _sample(references: References, columns: list[str]) -> pl.Series:
    values = values_of(references, columns)
    return spelling.folded(_spaced(values.filter(values != NA))).drop_nulls()


def _kind(references: References, name: str, sample: pl.Series) -> str:
    column = references.fields[name]
    values = spelling.as_text(column)
    if not values.has_nulls() and is_counter(values):
        return "ignore"
    if references.sources is not None and len(sample) >= 20 and _follows_source(values, references.sources):
        return "ignore"
    return kind_of(sample, column.dtype == pl.List)


def _follows_source(values: pl.Series, sources: pl.Series) -> bool:
    """Whether the column only names each source, or counts its rows."""
    parts = [part["value"] for part in pl.DataFrame({"value": values, "source": sources}).partition_by("source")]
    parts = [part.drop_nulls() for part in parts if part.null_count() < len(part)]
    return len(parts) > 1 and (all(map(is_counter, parts)) or all((part == part[0]).all() for part in parts))


def _field(references: References, columns: list[str], kind: str, sample: pl.Series, columns_with_na: int) -> Field:
    counts = sample.rename("value").value_counts(sort=True)
    dummies = (
        _dummies(references, columns, counts)
        if kind not in ("category", "number", "year")
        else pl.Series([], dtype=pl.String)
    )
    tally = counts.filter(~pl.col("value").is_in(dummies.implode()))["count"].to_numpy().astype(float)
    collision = ((tally * (tally - 1)).sum() + 1) / (tally.sum() * (tally.sum() - 1) + 100)
    day_first = True
    if kind == "date":
        parts = spelling.date_parts(sample).cast(pl.Int32).filter(pl.col("a") < 32)
        day_first = (parts["a"] > 12).sum() >= (parts["b"] > 12).sum()
    # Where one column of names or categories alone has it, NA is a surname or a country.
    if columns_with_na >= (2 if kind in ("name", "category") else 1):
        dummies = pl.concat([dummies, pl.Series([NA.lower()])])
    hashes = sorted(dummy_hashes(dummies)) if len(dummies) else []
    return Field(columns, kind, float(-np.log(collision)), hashes, day_first)


def _dummies(references: References, columns: list[str], counts: pl.DataFrame) -> pl.Series:
    """Values far more common than any other in a column of rare ones, on rows that have little else in common."""
    tally = counts["count"].to_numpy()
    usual = tally[min(3, len(tally) - 1)] if len(tally) else 0
    suspects = counts.filter(pl.col("count") >= 8 * usual)["value"]
    if suspects.is_empty() or len(tally) < (tally.sum() - tally[: len(suspects)].sum()) / 4:
        return suspects.clear()
    rows = _spaced(pl.Series(values_of(references, columns).is_not_null().arg_true()))
    values = spelling.folded(values_of(references, columns).gather(rows))
    others = references.fields.select(name for name in references.evidence if name not in columns)
    if not others.width:
        return suspects.clear()

    def unrelated(value: str) -> bool:
        """The rows with this value vary as much as any others do. Those of one large entity would not."""
        held = others[rows.filter(values == value)]
        rest = others[rows.filter(values != value).head(len(held))]
        return sum(c.n_unique() for c in held.head(len(rest))) >= 0.8 * sum(c.n_unique() for c in rest)

    return suspects.filter([unrelated(value) for value in suspects])


def _aligned(references: References, samples: dict[str, pl.Series]) -> list[list[str]]:
    """Join columns that no source fills both of and whose values look alike, the likeliest first."""
    groups = {name: [name] for name in samples}
    if references.sources is None:
        return list(groups.values())
    sources = numbered(references.sources)
    homes = {name: set(np.unique(sources[references.fields[name].is_not_null().to_numpy()])) for name in samples}
    pairs = [(a, b) for a, b in combinations(samples, 2) if not homes[a] & homes[b]]
    profiles = {name: _profile(samples[name]) for name in {name for pair in pairs for name in pair}}
    likeness = {(a, b): float(np.sqrt(profiles[a] * profiles[b]).sum()) for a, b in pairs}
    for a, b in sorted(pairs, key=lambda pair: -likeness[pair]):
        if likeness[a, b] > 0.3 and not any(homes[x] & homes[y] for x in groups[a] for y in groups[b]):
            joined = groups[a] + groups[b]
            groups.update(dict.fromkeys(joined, joined))
    return [columns for name, columns in groups.items() if name == columns[0]]


def _profile(sample: pl.Series) -> Floats:
    """How a column's words, and their trigrams, are distributed over hash buckets. It sums to 1."""
    buckets = 1 << 18
    words = spelling.normal_form(sample, kind_of(sample, False)).str.extract_all(r"\w+").explode().drop_nulls()
    if words.is_empty():
        return np.zeros(buckets)
    pieces = pl.concat([("<" + words + ">").str.slice(start, 3) for start in range(8)])
    pieces = pieces.filter(pieces.str.len_chars() == 3)
    tallies = [np.bincount((text_hashes(part) % buckets).astype(int), minlength=buckets) for part in (words, pieces)]
    return (tallies[0] / tallies[0].sum() + tallies[1] / tallies[1].sum()) / 2
