"""Sites, firms and institutions."""

from functools import partial

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import Words, log_uniform, numeral, pattern, rhyme

TRADES = ["Group", "Holdings", "Services", "Consulting", "Systems", "Press", "Partners", "Association", "Foundation"]
LEGAL_FORMS = [["Inc", "Inc.", "Incorporated"], ["Ltd", "Limited"], ["LLC", "L.L.C."], ["Co", "Company"], ["GmbH"]]


class Sites(Domain):
    """Shops and schools: branches of one chain, neighbours in one building, and sites that one office answers for."""

    core = ("name", "address", "street_number", "street")

    def prepare(self) -> None:
        rng = self.rng
        self.chains = Words(rng, max(5, self.entities // 15), 1.0).stocked("surnames", self.real / 2)
        self.chained = rng.choice([0, 0.1, 0.5, 0.7])
        self.legal = rng.choice([[""], ["", "ltd", "inc", "limited", "gmbh", "llc"]])
        self.central, self.lines = rng.choice([0, 0.2, 0.6]), rng.choice([0, 0.1, 0.25])
        self.stable = dict.fromkeys(self.core, 0.1) if self.maybe(0.8) else {}
        self.taken_over = rng.choice([0, 0, 0.05, 0.2])
        self.branches, self.neighbours = rng.choice([0.3, 0.85]), rng.choice([0.1, 0.3, 0.7])
        self.programmes = rng.choice([0, 0, 0.1, 0.4])
        if self.maybe(0.3):  # places on a map
            self.core = ("name", "lat", "lon")

    def family(self) -> list[dict]:
        rng, sites = self.rng, []
        chain = self.chains() if self.maybe(self.chained) else ""
        chain = chain and self.fixed(
            ("chain", chain), lambda: f"{chain} {self.words()} {self.types(rng.randint(0, 2))}"
        )
        for _ in self.members():
            site = self.place() | {"chain": chain, "type": self.types(rng.randint(1, 2)), "boss": self.person()}
            site["name"] = " ".join(
                rng.choice([self.surnames, self.words])() for _ in range(rng.choice([1, 1, 2, 2, 3]))
            )
            if chain and self.maybe(self.central):
                office = self.fixed(("office", chain), site.copy)
                site |= {name: office[name] for name in ("phone", "boss", "type", "town")}
            if sites and self.maybe(self.branches):
                site |= {
                    name: sites[0][name]
                    for name in ("name", "type", "boss", "phone", "town", "zip")[: rng.randint(1, 6)]
                }
                site["name"] += f" {rng.choice([self.words(), len(sites) + 1, 'north'])}" * self.maybe(0.3)
                if site["town"] == sites[0]["town"]:
                    site |= {axis: sites[0][axis] + rng.gauss(0, self.sprawl) for axis in ("lat", "lon")}
            elif sites:
                site |= {name: sites[0][name] for name in ("street", "town", "zip", "region")}
                site |= {axis: sites[0][axis] + rng.gauss(0, 0.0004) for axis in ("lat", "lon")}
                if self.maybe(self.neighbours):  # in one building
                    site["number"], host = sites[0]["number"], sites[0]["name"]
                    site["name"] = rng.choice(
                        [site["name"]] * 4
                        + [f"{site['name']} ({rng.choice(['at', 'inside'])} {host})", f"{host} {site['name']}"]
                    )
            sites.append(site)
        return sites

    def write(self, site: dict, manner: Manner) -> dict:
        name = [site["chain"] * (manner("chain") < 0.6), site["name"], site["type"] * (manner("type") < 0.7)]
        if self.maybe(self.taken_over) and "lat" not in self.core:  # listed under whoever runs it
            name[self.rng.randrange(2)] = self.fixed(("operator", site["phone"]), partial(self.words, 2))
        if self.maybe(self.programmes):  # listed under one thing that it offers
            name[2] = self.types(self.rng.randint(1, 2))
        name += [site["town"] * (manner("town") < 0.1), self.rng.choice(self.legal)]
        row = {"name": " ".join(name), "type": site["type"] if manner("kind") < 0.6 else self.types()}
        row |= self.located(site, manner) | {"website": f"www.{(site['chain'] or site['name']).replace(' ', '')}.com"}
        if self.maybe(self.lines):
            row["phone"] = (site["phone"][: -self.rng.choice([1, 2, 8, 8])] + pattern("999-9999", self.rng))[:12]
        row |= {"boss": site["boss"] if self.maybe(1 - self.lines) else self.person(), "chain": site["chain"]}
        return row | self.point(site, manner)


class Tenants(Sites):
    """A map of one district. Towers and malls hold many tenants, who share all but their names."""

    shapes = ("pairs", "pairs", "pooled", "rare", "some", "linked")

    def prepare(self) -> None:
        super().prepare()
        rng = self.rng
        self.kin, self.branches, self.neighbours = rng.uniform(0.6, 0.93), 0.03, rng.choice([0.6, 0.95])
        self.taken_over, self.programmes, self.towns = 0, self.programmes / 4, Words(rng, rng.randint(1, 5))
        self.alike, self.stable = rng.choice([0.2, 0.7]), {"name": 0}

    def family(self) -> list[dict]:
        sites, building = super().family(), f" {self.words()} {self.types()}" * self.maybe(0.6)
        for site in sites:
            site |= {"street": site["street"] + building, "flat": str(self.rng.randint(1, 30)) * self.maybe(0.3)}
            shared = ["type"] * self.maybe(self.alike) + ["phone"] * self.maybe(self.alike / 5)
            site |= {name: sites[0][name] for name in shared}
            if site["number"] == sites[0]["number"]:
                site |= {axis: sites[0][axis] for axis in ("lat", "lon")}
        return sites


class Filings(Domain):
    """Filings: a firm's name, and the place, people and subjects of whichever of its divisions filed."""

    core = ("name",)
    shapes = ("skewed", "few", "many")

    def prepare(self) -> None:
        self.stable, self.slips = {"name": 0.02}, self.rng.choice([1, 2])
        self.subjects, self.unplaced = Words(self.rng, 500, 0.8, 10, (2,)), self.rng.choice([0, 0.5])
        self.sorts, self.affixes = self.maybe(0.3), self.rng.choice([0.05, 0.15, 0.4])
        self.forms = self.rng.choice([["b.v.", "n.v.", "nv", ""], ["ltd", "limited", "inc", "corp", ""], [""]])

    def family(self) -> list[dict]:
        rng, stem = self.rng, self.surnames(self.rng.choice([1, 1, 2]))
        return [
            {"stem": stem, "trade": self.types(rng.randint(nth > 0, 2)), "epithet": self.words(), "home": self.place()}
            | {"divisions": Words(rng, rng.choice([1, 3, 30, 200]), 0.7), "key": rng.random()}
            for nth in self.members()
        ]

    def division(self, firm: dict) -> dict:
        rng = self.rng
        return {
            "place": firm["home"] if self.maybe(0.6) else self.fixed(("hub", rng.randrange(30)), self.place),
            "authors": [self.person() for _ in range(rng.randint(3, 25))],
            "trade": self.fixed((firm["key"], "trade", rng.randrange(4)), lambda: self.types(rng.randint(1, 2))),
            "subjects": self.subjects(rng.randint(2, 20)).split(),
        }

    def write(self, firm: dict, manner: Manner) -> dict:
        rng = self.rng
        division = self.fixed((firm["key"], firm["divisions"]()), lambda: self.division(firm))
        name = [firm["epithet"] * (manner("epithet") < 0.3), firm["stem"], firm["trade"] * self.maybe(0.9)]
        name += [rng.choice(self.forms), firm["home"]["town"] * self.maybe(0.08)]
        name = " ".join([*name, division["trade"] * self.maybe(self.affixes)]).split()
        name = self.shortened(name) if self.maybe(self.affixes) else name
        row = {"name": " ".join(sorted(name) if self.sorts else name), "town": division["place"]["town"]}
        for key in ("authors", "subjects"):
            row[key] = "; ".join(dict.fromkeys(rng.choices(division[key], k=int(log_uniform(rng, 1, 20)))))
        return row | (
            {"lat": "0.0", "lon": "0.0"} if self.maybe(self.unplaced) else self.point(division["place"], manner)
        )


class Firms(Domain):
    """Registers and vendor lists: subsidiaries, numbered funds, and bodies whose names follow one pattern."""

    core = ("name",)
    shapes = ("some", "some", "rare", "listed", "linked", "pairs", "skewed")

    def prepare(self) -> None:
        rng = self.rng
        self.stable, self.slips = {"name": 0, "reg": 0.2}, rng.choice([0.3, 1, 2, 4])
        self.formal, self.loose = rng.choice([0, 0.5, 0.9]), rng.choice([0.02, 0.1, 0.3])
        self.moves, self.cut = rng.choice([0, 0.05, 0.3]), rng.choice([0, 0, 0.2])
        self.types.known |= {rank: trade for rank, trade in enumerate(TRADES) if self.maybe(0.7)}
        self.patterns, self.patterned = Words(rng, rng.randint(2, 30), 1.2, 1.0), rng.choice([0, 0.1, 0.5, 0.9])
        self.kinship = rng.sample(
            ["subsidiary", "numbered", "rhyming", "regional", "national", "sister", "neighbour"], rng.randint(1, 4)
        )
        self.bare, self.renamed = self.maybe(0.5), rng.choice([0, 0.1, 0.6]) * self.linked
        self.programmes = rng.choice([0, 0, 0.05, 0.2])

    def own_name(self) -> list[str]:
        rng = self.rng
        if self.maybe(self.patterned):
            form = self.fixed(("pattern", self.patterns()), lambda: self.types(rng.randint(1, 3)))
            own = rng.choice([self.surnames, self.words])()
            return f"{form} of {own}".split() if len(form) % 2 else f"{own} {form}".split()
        stem = rng.choice(
            [self.surnames(), self.surnames(), self.surnames(2), self.words(2), self.person(), self.phrase(2, 4)]
        )
        return f"{stem} {self.types(rng.choice([0, 1, 1, 2]))}".split()

    def family(self) -> list[dict]:
        rng, firms, kinship = self.rng, [], self.rng.choice(self.kinship)
        words, home, style, legal = self.own_name(), self.place(), rng.random(), rng.choice(LEGAL_FORMS)
        members = self.members()
        for nth in members:
            name = words
            if kinship == "national" and len(members) > 1:
                name = [*words, rng.choice(["({})", "of {}", "{}"]).format(self.regions())]
            elif kinship == "numbered" and len(members) > 1:
                name = words + [numeral(nth + 1, style)] * (nth > 0 or self.maybe(0.7))
            elif nth and kinship == "subsidiary":
                name, legal = (
                    [*words[: rng.randint(1, len(words))], *self.types(rng.randint(1, 2)).split()],
                    rng.choice(LEGAL_FORMS),
                )
            elif nth and kinship == "sister" and len(words) > 1:
                name = [*words[:-1], self.types()]
            elif nth and kinship == "rhyming":
                name = [rhyme(words[0], rng) if len(words[0]) > 4 else self.surnames(), *words[1:]]
            elif nth and kinship == "regional":
                name = [*words, rng.choice([self.towns(), f"({self.towns()})", f"of {self.towns()}", "north", "south"])]
            elif nth:
                name = self.own_name()
            place = home if kinship in ("numbered", "subsidiary", "neighbour") and self.maybe(0.85) else self.place()
            firm = {
                "words": name,
                "legal": legal if self.maybe(self.formal) else [""],
                "reg": pattern("999999999", rng),
            }
            firms.append(place | firm | {"moved": self.place(), "boss": self.person(), "trade": self.types()})
        return firms

    def write(self, firm: dict, manner: Manner) -> dict:
        rng, words = self.rng, firm["words"]
        if self.maybe(self.loose):
            lettered = [word for word in words if len(word) > 3]
            words = rng.choice(
                [
                    ["The", *words],
                    [words[0], "and", *words[1:]],
                    [*words, self.types.word(rng.randrange(6))],
                    [*words, rng.choice(["Group", "Press", "Associates", "Association"])],
                    [*words, f"({rng.choice([firm['town'], ''.join(word[0] for word in words)])})"],
                    self.shortened(words),
                    self.shortened(words),
                    [*words, f"({firm['region']})"],
                    ["".join(word[0] for word in lettered)] if len(lettered) == len(words) > 2 else words,
                    words[:-1] if len(words) > 2 and words[-1] in TRADES else words,
                    [word for word in [*words[1:], words[0]] if word != "of"],
                ]
            )
        if self.maybe(self.renamed):
            at, word = rng.randrange(len(words)), rng.choice([self.types(), self.types(), self.words()])
            common = words[at] in self.types.known.values()
            words = [*words[:at], *[word] * self.maybe(0.7), *words[at + common :]]
        if self.maybe(self.programmes):
            words = [*words, "-", self.phrase(1, 3)]
        legal = rng.choice(firm["legal"]) * (manner("legal") < 0.75)
        name = " ".join([*words, rng.choice(rng.choice(LEGAL_FORMS)) if self.maybe(self.loose / 8) else legal])
        row = {"name": name[: -rng.randint(1, 4)] if len(name) > 20 and self.maybe(self.cut) else name}
        if self.bare:
            return row
        row |= self.located(firm["moved"] if self.maybe(self.moves) else firm, manner)
        return row | {"reg": firm["reg"], "boss": firm["boss"], "industry": firm["trade"]}


class Bodies(Domain):
    """Institutions as people write them: a short name among departments, towns and countries that come and go."""

    core = ("name",)
    shapes = ("many", "skewed")

    def prepare(self) -> None:
        rng = self.rng
        self.kin *= 0.4
        self.forms, self.units = (
            Words(rng, rng.randint(3, 20), 1.6, 1.0, (3,)),
            Words(rng, rng.randint(5, 80), 1.4, 1.0, (2, 3)),
        )
        self.forms.stocked("everyday", self.real)
        self.units.stocked("everyday", self.real)
        self.forms.known = dict(enumerate(["University", "Institute", "Center", "College"][: rng.randint(0, 4)]))
        self.towns, self.extra = Words(rng, self.entities * 2 + 10, 0.6), rng.uniform(0.15, 0.8)
        self.towns.stocked("places", self.real / 2)

    def family(self) -> list[dict]:
        bodies = []
        for _ in self.members():
            body = self.place()
            own = body["town"] if self.maybe(0.4) else self.surnames(self.rng.choice([1, 1, 2]))
            name = self.rng.choice(
                [f"{self.forms()} of {own}", f"{own} {self.forms()}", f"{own} {self.units()} {self.forms()}"]
            )
            if bodies:
                name, body = (f"{bodies[0]['name']} {body['town']}", body) if self.maybe(0.5) else (name, bodies[0])
            bodies.append(body | {"name": name, "unit": f"{self.units.word(3)} of {self.units(2)}", "own": own})
        return bodies

    def write(self, body: dict, manner: Manner) -> dict:
        name, style = body["name"], self.rng.random()
        if style < 0.15:
            name = " ".join(word if word in body["own"] else word[:4] for word in name.split())
        elif style < 0.2:
            name = "".join(word[0] for word in name.split()) if name.count(" ") > 1 else body["own"]
        unit = (
            body["unit"]
            if self.maybe(0.3)
            else f"{self.units(self.rng.randint(1, 3))} {self.words() * self.maybe(0.3)}"
        )
        country = self.fixed(("country", body["region"]), self.common)
        tail = [
            (f"{body['number']} {body['street']}", 0.2),
            (body["town"], 1.2),
            (body["region"], 0.7),
            (body["zip"], 0.3),
            (country, 0.9),
        ]
        tail.append((f"email {self.given()}@{body['own']}.edu", 0.12))
        parts = (
            [unit] * self.maybe(self.extra * 0.8)
            + [name]
            + [part for part, rate in tail if self.maybe(rate * self.extra)]
        )
        return {"name": ", ".join(parts)} | (
            {"country": country} if self.fixed(("wide",), self.rng.random) < 0.25 else {}
        )
