"""Places, and tables of no particular kind."""

from datetime import datetime, timedelta

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import Words, log_uniform, pattern, stock


class Places(Domain):
    """Settlements and landmarks: one name recurs far away, and neighbours have like names."""

    core = ("name", "lat", "lon")

    def family(self) -> list[dict]:
        name, home = self.surnames(self.rng.choice([1, 1, 1, 2])), self.place()
        places = [home | {"name": name, "type": self.types()}]
        for _ in self.members()[1:]:
            near = (
                home
                | {axis: home[axis] + self.rng.gauss(0, 0.08) for axis in ("lat", "lon")}
                | {"name": f"{self.common()} {name}"}
            )
            places.append((near if self.maybe(0.4) else self.place() | {"name": name}) | {"type": self.types()})
        return places

    def write(self, place: dict, manner: Manner) -> dict:
        style = manner("name")
        name = place["name"] + (
            f", {place['region']}"
            if style < 0.2
            else f" ({place['town']})"
            if style < 0.3
            else f" {place['type']}"
            if style < 0.4
            else ""
        )
        return {"name": name, "type": place["type"], "region": place["region"]} | self.point(place, manner)


class Anything(Domain):
    """Columns of any kind, each shared by a family or not, and each more or less stable."""

    def prepare(self) -> None:
        rng = self.rng
        makers = [
            self.surnames, self.given, self.towns, self.types, self.regions, lambda: self.phrase(2, 6),
            lambda: self.phrase(10, 40), lambda: pattern("AA99999", rng), lambda: f"{log_uniform(rng, 1, 5000):.1f}",
            lambda: f"{rng.randint(1, 28)}/{rng.randint(1, 12)}/{rng.randint(2010, 2020)}",
            lambda: rng.choice(["yes", "no"]),
            lambda: "; ".join(self.surnames() for _ in range(rng.randint(1, 6))), lambda: str(rng.randint(1, 99)),
        ]  # fmt: skip
        self.columns = [(lambda: self.surnames(2), 0.1, 0), (self.rng.choice(makers[5:8]), 0.3, 0)]
        self.columns += [
            (rng.choice(makers), rng.choice([0, 0.5, 1]), rng.choice([0, 0, 0, 0.2, 0.7]))
            for _ in range(rng.choice([2, 5, 9, 20]))
        ]
        self.core = ("c0", "c1")

    def family(self) -> list[dict]:
        base = [make() for make, _, _ in self.columns]
        return [
            {f"c{at}": base[at] if self.maybe(shared) else make() for at, (make, shared, _) in enumerate(self.columns)}
            for _ in self.members()
        ]

    def write(self, thing: dict, manner: Manner) -> dict:
        return {
            f"c{at}": make() if self.maybe(drift) else thing[f"c{at}"]
            for at, (make, _, drift) in enumerate(self.columns)
        }


class Numbered(Domain):
    """Rooms, units and issues: a few words that many share, and a number that tells them apart."""

    core = ("name",)
    stable = {"name": 0}

    def prepare(self) -> None:
        self.kin, self.label = self.rng.choice([0.8, 0.95]), self.rng.choice([self.common, self.types, self.surnames])
        self.count = 0

    def family(self) -> list[dict]:
        label, home = self.label(), self.place()
        numbers = [self.count + nth for nth in self.members()]
        self.count += len(numbers) * self.maybe(0.7)
        return [(home if self.maybe(0.5) else self.place()) | {"name": f"{label} {number}"} for number in numbers]

    def write(self, thing: dict, manner: Manner) -> dict:
        area = self.fixed(("area", thing["region"]), lambda: f"{self.common.word(0)} {self.rng.randrange(9)}")
        return {"name": thing["name"], "area": area, "town": thing["town"], "zip": thing["zip"]}


class Seasons(Domain):
    """Titles of an encyclopedia: a year, a team and a sport in every combination. A source renames teams."""

    core = ("title",)
    stable = {"title": 0}
    slips = 0.1
    shapes = ("listed", "listed", "pairs")

    def prepare(self) -> None:
        rng = self.rng
        self.kin, self.renamed = rng.uniform(0.5, 0.95), rng.choice([0.1, 0.5, 0.9])
        self.sports = Words(rng, rng.randint(2, 8), 1.0, 1.0)

    def family(self) -> list[dict]:
        rng = self.rng
        place = self.fixed(("last place",), self.surnames) if self.maybe(0.1) else self.surnames()
        team = [place, *[rng.choice(["north", "state", self.types()])] * self.maybe(0.4), self.words()]
        other = rng.choice([team[:-1], [*team[:-1], self.words()], [*team, self.types()], [place[:3], *team[1:]]])
        start, sports = rng.randint(1950, 2010), [self.sports() for _ in range(rng.choice([1, 1, 2]))]
        return [
            {"year": start + rng.randrange(14), "teams": (team, other), "sport": rng.choice(sports)}
            | {"side": rng.choice(["", "", "", "women's"])}
            for _ in self.members()
        ]

    def write(self, season: dict, manner: Manner) -> dict:
        team = season["teams"][manner("team") < 0.5 and self.maybe(self.renamed)]
        ending = self.common.word(9 + (manner("ending") < 0.2))
        return {"title": " ".join([str(season["year"]), *team, season["side"], season["sport"], ending])}


class Premises(Domain):
    """Addresses alone: the flats of one house, and the houses of one street."""

    core = ("address", "street_number", "street")
    stable = dict.fromkeys(core, 0)

    def family(self) -> list[dict]:
        rng, home = self.rng, self.place()
        flats = rng.choice([None, "ABCDEFGH", ["1", "2", "3", "11", "12", "14A", "14B", "21"]])
        changes = [
            {"flat": rng.choice(flats)} if flats else {"number": str(rng.randint(1, 40))} for _ in self.members()
        ]
        return [home | change for change in changes]

    def write(self, home: dict, manner: Manner) -> dict:
        street = home["street"].rsplit(" ", 1)[0] if manner("bare street") < 0.1 else home["street"]
        flat = f"Flat {home['flat']}, " * bool(home["flat"])
        return {"address": f"{flat}{home['number']} {street}", "town": home["town"], "zip": home["zip"]}


class Events(Domain):
    """Talks and shows, which recur under one title on other days, or at another hour."""

    core = ("title", "start")
    stable = {"title": 0, "start": 0}
    slips = 0.2

    def family(self) -> list[dict]:
        rng = self.rng
        base = {"title": self.phrase(2, 5), "hall": self.types(2), "town": self.towns(), "host": self.person()}
        day, gap = datetime(2020, 1, 1, 10) + timedelta(rng.randrange(1500)), rng.choice([0.125, 1, 7, 30, 365])
        return [base | {"start": day + timedelta(nth * gap)} for nth in self.members()]

    def write(self, event: dict, manner: Manner) -> dict:
        timed = self.fixed(("timed",), self.rng.random) < 0.6 and manner("time") < 0.85
        return event | {"start": event["start"].strftime("%Y-%m-%d %H:%M" if timed else "%Y-%m-%d")}


class Terms(Domain):
    """Countries, skills and ingredients: a word or two, among real words that begin as they do."""

    core = ("name",)
    stable = {"name": 0}

    def prepare(self) -> None:
        self.kin = min(self.kin, 0.4)
        self.terms = sorted(stock(self.rng.choice(["places", "words", "everyday"]))[:20_000])

    def family(self) -> list[dict]:
        rng, at = self.rng, self.rng.randrange(len(self.terms) - 50)
        head, kind = f" {self.types()}" * self.maybe(0.25), self.types.word(rng.randrange(4))
        names = [self.terms[at + 2 * nth] + head for nth in self.members()]
        if len(names) > 1 and self.maybe(0.3):
            names[1] = f"{rng.choice(['south', self.types()])} {names[0]}"
        return [{"name": name, "type": kind} for name in names]

    def write(self, term: dict, manner: Manner) -> dict:
        return term | {"name": term["name"] + "s" * self.maybe(0.03)}


class Landmarks(Domain):
    """Halls, prizes and lines in two catalogues: a name of its own and words for its type, which each words its way."""

    core = ("title",)
    stable = {"title": 0}
    slips = 0.2
    shapes = ("listed", "listed", "linked", "pairs")

    def prepare(self) -> None:
        self.kin *= 0.6
        self.reworded = self.rng.choice([0.3, 0.7, 1]) if self.linked else 0.05
        self.kinds = Words(self.rng, self.rng.randint(3, 60), 1.3, 1.0).stocked("everyday", self.real)

    def family(self) -> list[dict]:
        rng = self.rng
        own = rng.choice([self.surnames(), self.surnames(2), self.person(), f"{self.towns()} {self.words()}"]).split()
        return [
            {"own": own, "kind": self.kinds(rng.choice([1, 1, 2, 3])).split(), "town": self.towns()}
            | {"qualifier": rng.choice([f"({self.towns()})", self.types(), ""]) * bool(nth)}
            for nth in self.members()
        ]

    def write(self, landmark: dict, manner: Manner) -> dict:
        rng, own, kind, more = self.rng, landmark["own"], landmark["kind"], ""
        if self.maybe(self.reworded * (manner("wording") < 0.6)):
            own, kind, more = rng.choice(
                [
                    (own, kind, rng.choice(["({})", ", {}"]).format(landmark["town"])),
                    (own, [*kind[:-1], self.kinds()], ""),
                    (own, [self.kinds(), *kind], ""),
                    (own, kind[1:], ""),
                    ([self.words(), *own], kind, ""),
                    (own[-1:], kind, ""),
                    ([*kind, "of"], own, ""),
                ]
            )
        return {"title": " ".join([*own, *kind, landmark["qualifier"], more])}
