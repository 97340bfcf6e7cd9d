"""Kinds of thing that tables list. Each comes in families of distinct entities that look alike.

`family` makes related entities, and `write` spells one as a row, in the manner of a source. `manner(name)` is a
number from 0 to 1 that is mostly the same within a source.
"""

import random
from collections.abc import Callable

from nicknames import NickNamer

from made_up_tables.language import FILLERS, Words, abbreviated, log_uniform, pattern

Manner = Callable[[str], float]
NICKNAMES = {name: sorted(shorts) for name, shorts in sorted(NickNamer().nickname_lookup.items())}
STREETS = ["street", "street", "road", "avenue", "lane", "close", "drive", "court"]


class _Steady(random.Random):
    def random(self) -> float:
        return 0.55

    def getrandbits(self, bits: int) -> int:
        return 0


class Domain:
    #: Columns that every table of this domain has.
    core: tuple[str, ...] = ()
    #: How prone its rows are to typing errors, and some columns to hold another entity's value, against the usual.
    slips = 1.0
    stable: dict[str, float] = {}
    #: The shapes that half of its tables have.
    shapes: tuple[str, ...] = ()

    def __init__(self, rng: random.Random, entities: int, linked: bool) -> None:
        #: Two sources of a linked table may differ more than the rows of one list do.
        self.rng, self.entities, self.linked = rng, entities, linked
        #: The chance that a family has one more member.
        self.kin = rng.choice([0.0, 0.05, 0.15, 0.3, 0.45, 0.6])
        self.words = Words(rng, int(log_uniform(rng, 1500, 30000)), rng.uniform(0.9, 1.15), rng.uniform(2, 15))
        self.given = Words(rng, int(log_uniform(rng, 300, 5000)), rng.uniform(0.9, 1.5), rng.uniform(1, 12), (1, 2, 2))
        #: The share of words that the vocabulary knows. It is low in a language that the vocabulary lacks.
        self.real = rng.choice([0.05, 0.5, 0.85, 0.95, 0.95, 0.95])
        if self.maybe(0.5 * self.real):  # many given names have nicknames
            names = rng.sample(list(NICKNAMES), len(NICKNAMES))
            self.given.known = {rank: name for rank, name in enumerate(names) if rng.random() < 0.5}
        self.surnames = Words(rng, int(log_uniform(rng, 1500, 50000)), rng.uniform(0.6, 1.05), rng.uniform(2, 20))
        self.towns = Words(rng, int(log_uniform(rng, 1, 4000)), rng.uniform(0.7, 1.3))
        self.streets = Words(rng, int(log_uniform(rng, 100, 10000)), 0.8)
        self.types = Words(rng, rng.randint(8, 300), 1.1)
        self.common = Words(rng, 25, 1.0, 1.0, (1,))
        self.common.known = dict(enumerate(FILLERS[:5])) if rng.random() < 0.8 else {}
        if entities < 80 and rng.random() < 0.55:  # a short list from one place, in which strangers share much
            self.kin = rng.choice([self.kin, 0.4, 0.6])
            self.towns, self.streets = Words(rng, rng.randint(1, 8), 0.7), Words(rng, rng.randint(4, 40), 0.7)
            self.types, self.words = Words(rng, rng.randint(3, 20), 0.7), Words(rng, rng.randint(60, 600), 0.6)
            self.given.weights, self.given.ranks = self.given.weights[:80], range(80)
            self.surnames = Words(rng, rng.randint(60, 600), 0.6)
        self.regions = Words(rng, rng.randint(3, 40), 1.0, 1.0, (1,)).stocked("places", self.real)
        self.words.stocked("words", self.real)
        self.types.stocked("everyday", self.real)
        self.given.stocked("given", self.real**0.5)
        self.towns.stocked("places", self.real * rng.random())
        self.surnames.stocked("surnames", self.real * rng.uniform(0.3, 0.9))
        self.postcode, self.numbers = rng.choice(["9999", "99999", "99999", "AA9 9AA"]), rng.choice([60, 300, 9000])
        self.flats = rng.choice([0, 0, 0.1, 0.4])
        self.sprawl = log_uniform(rng, 0.005, 0.1)
        self.memory: dict = {}
        self.prepare()

    def prepare(self) -> None:
        """Draw whatever else is the same throughout a table."""

    def members(self) -> range:
        count = 1
        while count < 25 and self.rng.random() < self.kin:
            count += 1
        return range(count)

    def fixed(self, key: tuple, make: Callable):
        if key not in self.memory:
            self.memory[key] = make()
        return self.memory[key]

    def plainly(self, thing: dict) -> dict:
        """The row with nothing left to chance."""
        rng, self.rng = self.rng, _Steady(0)
        row, self.rng = self.write(thing, lambda _: 0.5), rng
        return row

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def phrase(self, low: int, high: int) -> str:
        return " ".join(self.common() if self.maybe(0.2) else self.words() for _ in range(self.rng.randint(low, high)))

    def shortened(self, words: list[str]) -> list[str]:
        """As a clerk would: cut off, without their vowels, or two neighbours by their initials."""
        rng = self.rng
        if len(words) > 2 and self.maybe(0.3):
            at = rng.randrange(len(words) - 1)
            if all(len(word) > 2 and word.isalpha() for word in words[at : at + 2]):
                return [*words[:at], words[at][0] + words[at + 1][0], *words[at + 2 :]]
        share = rng.choice([0.4, 1])
        return [abbreviated(word, rng) if at and self.maybe(share) else word for at, word in enumerate(words)]

    def person(self) -> str:
        return f"{self.given()} {self.surnames()}"

    def phone(self, town: str) -> str:
        return self.fixed(("area", town), lambda: pattern("299-", self.rng)) + pattern("999-9999", self.rng)

    def place(self) -> dict:
        rng, town = self.rng, self.towns()
        area = self.fixed(("zip", town, rng.randrange(3)), lambda: pattern(self.postcode, rng))
        lat, lon = self.fixed(("at", town), lambda: (rng.uniform(35, 60), rng.uniform(-10, 30)))
        return {
            "number": str(rng.randint(1, self.numbers)),
            "street": f"{self.streets()} {rng.choice(STREETS)}",
            "flat": rng.choice(["A", "B", "C", *map(str, range(1, 20))]) * self.maybe(self.flats),
            "town": town,
            "zip": area[:-3] + pattern("9AA", rng) if " " in area else area,
            "region": self.fixed(("region", town), self.regions),
            "phone": self.phone(town),
            "lat": lat + rng.gauss(0, self.sprawl),
            "lon": lon + rng.gauss(0, self.sprawl),
        }

    def located(self, thing: dict, manner: Manner) -> dict:
        street = thing["street"].rsplit(" ", 1)[0] if manner("bare street") < 0.15 else thing["street"]
        flat = f", suite {thing['flat']}" * bool(thing["flat"] and self.maybe(0.7))
        locality = f", {thing['town']} {thing['zip']}" * (self.fixed(("whole address",), self.rng.random) < 0.12)
        row = {"address": f"{thing['number']} {street}{flat}{locality * (manner('locality') < 0.8)}"}
        if self.fixed(("split address",), self.rng.random) < 0.25:
            row = {"street_number": thing["number"], "street": street}
        return row | {name: thing[name] for name in ("town", "zip", "region", "phone")}

    def point(self, thing: dict, manner: Manner) -> dict:
        blur = self.fixed(("blur",), lambda: log_uniform(self.rng, 0.00003, 0.005)) * (manner("blur") < 0.8)
        blur *= self.rng.lognormvariate(0, 1.2)
        return {name: f"{thing[name] + self.rng.gauss(0, blur):.5f}" for name in ("lat", "lon")}
