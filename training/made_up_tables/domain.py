"""Kinds of thing that tables list. Each comes in families of distinct entities that look alike.

`family` makes related entities, and `write` spells one as a row, in the manner of a source. `manner(name)` is a
number from 0 to 1 that is mostly the same within a source.
"""

import random
from collections.abc import Callable

from made_up_tables.language import Words, log_uniform, pattern

Manner = Callable[[str], float]


class Domain:
    #: Columns that every table of this domain has.
    core: tuple[str, ...] = ()
    #: How prone its rows are to typing errors, and some columns to hold another entity's value, against the usual.
    slips = 1.0
    stable: dict[str, float] = {}

    def __init__(self, rng: random.Random, entities: int) -> None:
        self.rng, self.entities = rng, entities
        #: The chance that a family has one more member.
        self.kin = rng.choice([0.0, 0.05, 0.15, 0.3, 0.45, 0.6])
        self.words = Words(rng, int(log_uniform(rng, 1500, 30000)), rng.uniform(0.9, 1.15), rng.uniform(2, 15))
        self.given = Words(rng, int(log_uniform(rng, 300, 5000)), rng.uniform(0.9, 1.5), rng.uniform(1, 12), (1, 2, 2))
        self.surnames = Words(rng, int(log_uniform(rng, 1500, 50000)), rng.uniform(0.6, 1.05), rng.uniform(2, 20))
        self.towns = Words(rng, int(log_uniform(rng, 5, 4000)), rng.uniform(0.7, 1.3))
        self.streets = Words(rng, int(log_uniform(rng, 100, 10000)), 0.8)
        self.types = Words(rng, rng.randint(8, 300), 1.1)
        self.common = Words(rng, 25, 1.0, 1.0, (1,))
        self.regions = Words(rng, rng.randint(3, 40), 1.0, 1.0, (1,))
        self.postcode, self.numbers = rng.choice(["9999", "99999", "99999", "AA9 9AA"]), rng.choice([60, 300, 9000])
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

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def phrase(self, low: int, high: int) -> str:
        return " ".join(self.common() if self.maybe(0.2) else self.words() for _ in range(self.rng.randint(low, high)))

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
            "street": f"{self.streets()} {rng.choice(['street', 'street', 'road', 'avenue', 'lane', 'close'])}",
            "town": town,
            "zip": area[:-3] + pattern("9AA", rng) if " " in area else area,
            "region": self.fixed(("region", town), self.regions),
            "phone": self.phone(town),
            "lat": lat + rng.gauss(0, 0.05),
            "lon": lon + rng.gauss(0, 0.05),
        }

    def located(self, thing: dict, manner: Manner) -> dict:
        street = thing["street"].rsplit(" ", 1)[0] if manner("bare street") < 0.15 else thing["street"]
        row = {
            "address": f"{thing['number']} {street}" + (f" suite {self.rng.randint(1, 30)}" if self.maybe(0.03) else "")
        }
        if self.fixed(("split address",), self.rng.random) < 0.25:
            row = {"number": thing["number"], "street": street}
        return row | {name: thing[name] for name in ("town", "zip", "region", "phone")}

    def point(self, thing: dict, manner: Manner) -> dict:
        blur = self.fixed(("blur",), lambda: log_uniform(self.rng, 0.0002, 0.02)) * (manner("blur") < 0.7)
        return {name: f"{thing[name] + self.rng.gauss(0, blur):.5f}" for name in ("lat", "lon")}
