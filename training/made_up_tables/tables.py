"""From a seed to a table: a domain, its columns, how many references each entity has, and what goes wrong in them."""

import random
import re
from dataclasses import dataclass
from functools import partial

import polars as pl

from made_up_tables.domain import Domain
from made_up_tables.language import Words, in_han, log_uniform, mistype, pattern
from made_up_tables.organisations import Bodies, Filings, Firms, Sites, Tenants
from made_up_tables.others import Anything, Events, Landmarks, Numbered, Places, Premises, Seasons, Terms
from made_up_tables.people import Contacts, People, Register, Staff
from made_up_tables.products import Goods, Products
from made_up_tables.works import Papers, Works

#: How often each domain comes.
DOMAINS = {
    People: 7, Register: 2.5, Contacts: 3.5, Sites: 3.5, Tenants: 2, Firms: 5.5, Filings: 2, Bodies: 2.2,
    Products: 3.5, Goods: 2.5, Papers: 3.5, Works: 3, Places: 1, Anything: 1.5, Numbered: 0.7, Seasons: 1, Premises: 1,
    Events: 0.8, Staff: 1.5, Terms: 1, Landmarks: 2,
}  # fmt: skip
#: How often each shape of table comes. `pairs` and `linked` are sources without duplicates, untold and told.
#: In `pooled` sources a few duplicates lie within a source, and in `listed` ones only the first is said to have none.
SHAPES = {
    "unique": 2, "rare": 4, "some": 6, "many": 3, "skewed": 2.5, "few": 0.7, "pairs": 3.5, "linked": 3.5, "pooled": 1.5,
    "listed": 1,
}  # fmt: skip
SOURCED = ("pairs", "linked", "pooled", "listed")
#: Columns that two sources may well understand differently.
UNRELIABLE = ("job", "type", "boss", "genre", "category", "director", "starring", "industry", "album", "price", "venue")
#: Headers of columns that describe a row. Half of them are known for that.
DETAILS = ["status", "order", "channel", "amount", "created", "note", "item", "desk", "grade", "slot", "mode", "when"]


@dataclass(frozen=True)
class MadeUp:
    #: The fields, with `source` and `entity`.
    rows: pl.DataFrame
    domain: str
    shape: str


def made_up(
    seed: int, size: int | None = None, domain: type[Domain] | None = None, shape: str | None = None, faults: int = 0
) -> MadeUp:
    """With `faults`, every duplicate has up to that many wrong or mistyped values beyond the usual."""
    rng = random.Random(seed)
    size = size or int(log_uniform(rng, 100, 4000))
    domain = domain or rng.choices(list(DOMAINS), list(DOMAINS.values()))[0]
    usual = domain.shapes and rng.random() < 0.5
    shape = shape or (rng.choice(domain.shapes) if usual else rng.choices(list(SHAPES), list(SHAPES.values()))[0])
    plan = _sources_of_entities(rng, shape, size)
    world = domain(rng, len(plan), shape in SOURCED and size > 100)
    names = list(world.write(world.family()[0], lambda _: 0.5))
    share = rng.choice([0.3, 0.5, 0.7, 0.9])
    columns = [name for name in names if name in world.core or rng.random() < share]
    scribe = Scribe(
        rng, world, columns, steady=rng.choice([0.7, 0.95, 1.0] if shape in SOURCED else [0, 0.5, 0.9, 1.0])
    )
    rows = []
    for entity, (thing, sources) in enumerate(zip(_things(world, columns), plan, strict=False)):
        rows += [
            row | {"source": str(source), "entity": entity}
            for row, source in zip(scribe.copies(thing, sources, faults), sources, strict=True)
        ]
    rng.shuffle(rows)
    frame = pl.DataFrame(rows, schema=dict.fromkeys([*columns, "source"], pl.String) | {"entity": pl.Int64})
    if rng.random() < 0.05:
        frame = frame.select("source", "entity", record=pl.concat_str(columns, separator=" ", ignore_nulls=True))
    elif rng.random() < 0.2:
        frame = frame.with_columns(_details(rng, world, len(rows)))
    if rng.random() < 0.15 and domain in (Sites, Tenants, Firms):
        worded = [name for name in ("name", "address", "street", "type") if name in frame.columns]
        frame = frame.with_columns(pl.col(worded).map_elements(in_han, pl.String))
    if rng.random() < 0.22:  # headers that say nothing
        frame = frame.rename(
            {name: f"x{at}" for at, name in enumerate(frame.columns) if name not in ("source", "entity")}
        )
    return MadeUp(frame, type(world).__name__, shape)


def _details(rng: random.Random, world: Domain, size: int) -> list[pl.Series]:
    """Columns that describe the row and not the entity. Some are those of a batch, and follow from each other."""
    batches = [rng.randrange(max(2, size // rng.choice([3, 10, 50]))) for _ in range(size)]
    batched, columns = rng.choice([0, 0, 0.8]), []
    for header in rng.sample(DETAILS, rng.choice([1, 2, 3, 6, 12])):
        few = Words(rng, int(log_uniform(rng, 2, 200)), 0.5)
        shape = rng.choice(["A99A999", "2021-09-19", "99.99"])
        make = few if rng.random() < 0.6 else partial(pattern, shape, rng)
        in_batch = rng.random() < batched
        columns.append(pl.Series(header, [world.fixed((header, one), make) if in_batch else make() for one in batches]))
    return columns


def _sources_of_entities(rng: random.Random, shape: str, size: int) -> list[list[int]]:
    """For each entity, the source of each of its references."""
    sources = rng.choice([2, 2, 2, 3, 5]) if shape in SOURCED else rng.choice([1, 1, 1, 1, 2, 4])
    overlap = rng.choice([0, 0.03, 0.1, 0.2, 0.5, 0.7, 0.9, 1, 1] if shape == "linked" else [0.05, 0.3, 0.7, 1])
    rate, more, mean = log_uniform(rng, 0.005, 0.12), rng.uniform(0.2, 0.7), log_uniform(rng, 3, 30)
    tail, lopsided, whole, plan = rng.uniform(0.6, 1.6), rng.choice([0, 0, 0, 0.9, 1]), size, []
    while size > 0:
        if shape in SOURCED:
            held = [source for source in range(sources) if sources == 2 or rng.random() < 0.75]
            held = (
                held if held and rng.random() < overlap else [0 if rng.random() < lopsided else rng.randrange(sources)]
            )
            if shape in ("pooled", "listed") and rng.random() < 2 * rate and (shape == "pooled" or held[-1]):
                held = [*held, held[-1]]
        else:
            count = 1 + (shape == "rare" and rng.random() < rate)
            while count < 12 and rng.random() < (more if shape == "some" else 0.1 * (count > 1)):
                count += 1
            if shape == "many":
                count = max(1, int(rng.gammavariate(3, mean / 3)))
            elif shape == "few":
                count = min(1 + int(whole * rng.random() ** 2 / 3), 400)
            elif shape == "skewed":
                count = min(int(1 + mean / 4 * (rng.paretovariate(tail) - 1)), 1 + size // 3, 600)
            held = [rng.randrange(sources) for _ in range(count)]
        plan.append(held)
        size -= len(held)
    rng.shuffle(plan)
    return plan


def _things(world: Domain, columns: list[str]):
    """Entities without end. Those that the table's columns could not tell apart are left out."""
    seen = set()
    while True:
        for thing in world.family():
            row = world.plainly(thing)
            if (key := tuple(row[name] for name in columns if name not in ("price", "lat", "lon"))) not in seen:
                seen.add(key)
                yield thing


class Scribe:
    """Writes references, with faults at rates of its own for each column."""

    def __init__(self, rng: random.Random, world: Domain, columns: list[str], steady: float) -> None:
        self.rng, self.world, self.columns, self.steady = rng, world, columns, steady
        level = log_uniform(rng, 0.012, 0.3)
        typos, wrong, wording = (
            level * rng.choice(odds) for odds in ([0.1, 0.5, 1, 1.3], [0, 0, 0, 0.03, 0.2, 0.5], [0.05, 0.3, 1])
        )
        blanks = rng.choice([0, 0.05, 0.2, 0.5])
        self.rates = {}
        for name in columns:
            core = name in world.core
            blank = (
                blanks * rng.random() * 0.15 if core else rng.choice([blanks * rng.random(), blanks, rng.random() ** 3])
            )
            short = name not in ("title", "name", "description", "authors", "lat", "lon")
            faults = typos * world.slips, wrong * world.stable.get(name, 1 if short else 0.1), wording
            self.rates[name] = (blank, *(rate * rng.uniform(0.2, 1.6) for rate in faults))
            if name in UNRELIABLE and rng.random() < 0.25:
                self.rates[name] = (blank, faults[0], rng.uniform(0.2, 0.8), faults[2])
        patchy = rng.choice([0, 0, 0.5]) * (steady > 0.5)
        self.absent = {
            (at, name) for at in range(8) for name in columns if name not in world.core and rng.random() < patchy
        }
        #: A source may lack the names of many of its rows.
        self.unnamed = rng.uniform(0.1, 0.4) * (
            world.linked and "title" in columns and len(columns) > 2 and rng.random() < 0.15
        )
        self.shifts, self.copying = rng.choice([0, 0, 0, 0, 0, 0.02, 0.05, 0.4]), rng.choice([0, 0.2, 0.6])
        #: Exact copies have often been removed already.
        self.no_copies = rng.random() < 0.2
        self.manners: dict = {}
        self.earlier: list[dict] = []

    def copies(self, thing: dict, sources: list[int], faults: int) -> list[dict]:
        """A reference may copy an earlier one of its entity, faults and all."""
        rng, rows = self.rng, []
        for source in sources:

            def manner(name: str, source: int = source) -> float:
                return (
                    self.manners.setdefault((source, name), rng.random())
                    if rng.random() < self.steady
                    else rng.random()
                )

            row = self.world.write(thing, manner)
            self.earlier = [*self.earlier[-60:], row]
            if rows and self.steady < 0.7 and rng.random() < self.copying:
                model = rng.choice(rows)
                row = {name: model[name] if model[name] and rng.random() < 0.8 else row[name] for name in self.columns}
            clean, row = row, {name: self.spoiled(name, row[name]) for name in self.columns}
            for _ in range(30 * self.no_copies):
                if row not in rows:
                    break
                row = {name: self.spoiled(name, clean[name]) for name in self.columns}
            for name in rng.choices(self.columns, k=rng.randint(1, faults)) if faults and rows else ():
                replaced = name not in ("name", "title") and rng.random() < 0.5
                row[name] = rng.choice(self.earlier)[name] if replaced else mistype(row[name] or "", rng)
            if source and rng.random() < self.unnamed:
                row["title"] = None
            rows.append(self.shifted({name: None if (source, name) in self.absent else row[name] for name in row}))
        return rows

    def spoiled(self, name: str, value: str) -> str | None:
        rng, (blank, typo, wrong, wording) = self.rng, self.rates[name]
        if rng.random() < blank or not value:
            return None
        if rng.random() < wrong:
            value = rng.choice(self.earlier)[name]
        words = value.split()
        if len(words) > 1 and rng.random() < wording:
            at, fault = rng.randrange(len(words)), rng.randrange(6)
            fault = 2 if name in ("name", "title") and (len(words[at]) < 4 or words[at].isdigit()) else fault
            words[at : at + 2] = [
                words[at + 1 : at + 2], [words[at][: rng.randint(1, 4)], *words[at + 1 : at + 2]],
                words[at : at + 2][::-1], ["".join(words[at : at + 2])],
                [self.world.words(), *words[at : at + 2]], words[at : at + 1],
            ][fault]  # fmt: skip
        value = " ".join(words)
        while (
            rng.random() < min(typo, 0.95)
            and name not in ("lat", "lon", "price")
            and (name != "year" or rng.random() < 0.2)
        ):
            typed = mistype(value, rng)
            # A number inside a name or a title is seldom mistyped: another one means another thing.
            kept = name not in ("name", "title", "model", "size", "address") or re.sub(r"\D", "", typed) == re.sub(
                r"\D", "", value
            )
            value = typed if kept or rng.random() < (0.3 if name == "address" else 0.04) else value
        return value or None

    def shifted(self, row: dict) -> dict:
        if len(row) > 1 and self.rng.random() < self.shifts:
            at = self.rng.randrange(1, len(row))
            a, b = self.columns[self.rng.choice([0, at - 1])], self.columns[at]
            swap = self.shifts < 0.4 and self.rng.random() < 0.5
            row[a], row[b] = (row[b], row[a]) if swap else (f"{row[a] or ''} {row[b] or ''}".strip() or None, None)
        return row
