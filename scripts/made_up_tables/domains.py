"""Kinds of thing that tables list. Each comes in families of distinct entities that look alike.

`family` makes related entities, and `write` spells one as a row, in the manner of a source. `manner(name)` is a
number from 0 to 1 that is mostly the same within a source.
"""

import random
from collections.abc import Callable

from made_up_tables.language import Words, log_uniform, pattern

Manner = Callable[[str], float]
MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]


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


class People(Domain):
    core = ("first", "last", "name")

    def prepare(self) -> None:
        rng = self.rng
        self.kin *= rng.choice([0, 0.5, 1])
        self.style, self.years = rng.choice(["parts", "parts", "parts", "whole", "both"]), rng.choice([10, 60, 90])
        self.moves, self.vague = rng.choice([0, 0, 0.03, 0.15]), rng.choice([0, 0, 0, 0.3])
        self.middles, self.titles = rng.choice([0, 0, 0.5]), rng.choice([0, 0, 0.05])
        self.short, self.renamed = rng.choice([0, 0.03, 0.15, 0.3]), rng.choice([0, 0.02, 0.1])
        self.drifts = rng.choice([0, 0, 0.3])
        if self.drifts:  # a register of people with no homes in common
            self.kin *= 0.2

    def birthday(self) -> tuple:
        rng = self.rng
        return (
            1925 + rng.randrange(self.years),
            *((1, 1) if self.maybe(self.vague) else (rng.randint(1, 12), rng.randint(1, 28))),
        )

    def family(self) -> list[dict]:
        home, surname, people = self.place(), self.surnames(), []
        for _ in self.members():
            first, last = self.given(), surname if self.maybe(0.8) else self.surnames()
            person = home | {
                "first": first,
                "last": last,
                "born": self.birthday(),
                "licence": pattern("99999999", self.rng),
            }
            person |= {
                "middle": self.given() if self.maybe(self.middles) else "",
                "job": self.types(),
                "moved": self.place(),
                "married": self.surnames(),
            }
            person["email"] = (
                f"{first[: self.rng.choice([1, 20])]}.{last}{pattern(self.rng.choice(['', '99']), self.rng)}@{self.regions()}.com"
            )
            if self.maybe(0.4):
                person["phone"] = self.phone(home["town"])
            if people and self.maybe(0.03):
                person |= self.rng.choice([{"born": people[0]["born"]}, {"first": people[0]["first"]}])
            people.append(person)
        return people

    def write(self, person: dict, manner: Manner) -> dict:
        first, last, (year, month, day) = person["first"], person["last"], person["born"]
        sex = self.fixed(("sex", first), lambda: self.rng.choice(["male", "female"]))
        if self.maybe(self.short):
            first = self.rng.choice([first[0], first[:3], first[:3] + "ie", self.fixed(("nick", first), self.given)])
        if self.maybe(self.renamed):
            last = self.rng.choice(["", person["married"], person["middle"] or f"{last}-{person['married']}"])
        if self.maybe(self.titles):
            first = self.common.word(self.rng.randrange(3)) + f" {first}" * self.maybe(0.5)
        middle = person["middle"][: self.rng.choice([0, 1, 20, 20])]
        whole = f"{last}, {first} {middle}" if manner("order") < 0.15 else f"{first} {middle} {last}"
        row = {} if self.style == "parts" else {"name": whole}
        row |= {} if self.style == "whole" else {"first": first, "last": last}
        row["born"] = f"{day} {MONTHS[month - 1]} {year}" if manner("date") < 0.1 else f"{year}-{month:02}-{day:02}"
        row |= {"sex": sex, "licence": person["licence"], "job": person["job"], "email": person["email"]}
        row |= self.located(person["moved"] if self.maybe(self.moves) else person, manner)
        if self.maybe(self.drifts):
            row["zip"] = row["zip"][:-2] + pattern(self.postcode[-2:], self.rng)
        return row


class Sites(Domain):
    """Shops and schools: branches of one chain, neighbours in one building, and sites that one office answers for."""

    core = ("name", "address", "number", "street")

    def prepare(self) -> None:
        rng = self.rng
        self.chains, self.chained = Words(rng, max(5, self.entities // 15), 1.0), rng.choice([0, 0.1, 0.5, 0.7])
        self.legal = rng.choice([[""], ["", "ltd", "inc", "limited", "gmbh", "llc"]])
        self.central, self.lines = rng.choice([0, 0.2, 0.6]), rng.choice([0, 0.1, 0.25])
        self.stable = {"address": 0.1, "number": 0.1, "street": 0.1} if self.maybe(0.8) else {}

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
            if sites and self.maybe(0.85):
                site |= {
                    name: sites[0][name]
                    for name in ("name", "type", "boss", "phone", "town", "zip")[: rng.randint(1, 6)]
                }
                site["name"] += f" {self.common()}" * self.maybe(0.4)
            elif sites:
                site |= {name: sites[0][name] for name in ("street", "town", "zip", "region", "lat", "lon")}
                site |= {"number": sites[0]["number"]} if self.maybe(0.3) else {}
            sites.append(site)
        return sites

    def write(self, site: dict, manner: Manner) -> dict:
        name = [site["chain"] * (manner("chain") < 0.6), site["name"], site["type"] * (manner("type") < 0.7)]
        name += [site["town"] * (manner("town") < 0.1), self.rng.choice(self.legal)]
        row = {"name": " ".join(name), "type": site["type"] if manner("kind") < 0.6 else self.types()}
        row |= self.located(site, manner) | {"site": f"www.{(site['chain'] or site['name']).replace(' ', '')}.com"}
        if self.maybe(self.lines):
            row["phone"] = (site["phone"][: -self.rng.choice([1, 2, 8, 8])] + pattern("999-9999", self.rng))[:12]
        row |= {"boss": site["boss"] if self.maybe(1 - self.lines) else self.person(), "chain": site["chain"]}
        return row | self.point(site, manner)


class Firms(Domain):
    """Filings: a firm's name, one of its places, and a few of the people and subjects that go with it."""

    core = ("name",)

    def family(self) -> list[dict]:
        rng, stem = self.rng, self.surnames(self.rng.choice([1, 1, 2]))
        return [
            {
                "name": f"{stem} {self.types(rng.randint(number > 0, 2))}",
                "places": [self.place() for _ in range(rng.choice([1, 1, 2, 3]))],
                "people": [self.person() for _ in range(rng.randint(2, 25))],
                "subjects": self.towns(rng.randint(1, 8)).split(),
            }
            for number in self.members()
        ]

    def write(self, firm: dict, manner: Manner) -> dict:
        rng, place = self.rng, self.rng.choice(firm["places"])
        name = f"{firm['name']} {self.common() * self.maybe(0.15)} {rng.choice(['', 'b.v.', 'n.v.', 'ltd', 'holding'])}"
        lists = {
            key: "; ".join(dict.fromkeys(rng.choices(firm[key], k=rng.randint(1, 5)))) for key in ("people", "subjects")
        }
        return {"name": name, "town": place["town"]} | lists | self.point(place, manner)


class Products(Domain):
    """Ranges of products that differ in a model number, a size, a colour or an edition.

    A shop words a whole range alike, so two of its products are often closer than one product in two shops.
    """

    core = ("name",)
    slips = 0.2

    def prepare(self) -> None:
        rng = self.rng
        self.kin = rng.uniform(0.15, 0.65)
        self.brands, self.colours = Words(rng, rng.randint(10, 400), 1.1), Words(rng, 14, 1.2, 1.0)
        self.coded, self.jargon = rng.choice([0, 0.5, 0.9, 1, 1, 1]), Words(rng, rng.randint(300, 3000), 1.0, 5)
        self.loose, self.copied = rng.uniform(0.02, 0.4), rng.choice([0.1, 0.4, 0.9])
        self.stable = {"model": 0.1, "brand": 0.1}

    def family(self) -> list[dict]:
        rng, brand, kind = self.rng, self.brands(), self.types()
        kind = self.fixed(("kind", kind), lambda: f"{kind} {self.jargon(rng.randint(0, 2))}")
        prefix = self.fixed(
            ("prefix", brand, kind), lambda: pattern(rng.choice(["AA-", "AAA-", "A", "AAA-A", "", "AA-AA"]), rng)
        )
        talk = self.fixed(("talk", kind), lambda: self.jargon(60).split())
        shape = rng.choice(["999", "9999", "99A9", "999A", "99AA999", "999AAA"]) if prefix else "999999"
        base = {
            "brand": brand,
            "kind": kind,
            "series": self.words(rng.randint(0, 2)),
            "talk": talk,
            "range": rng.random(),
        }
        base |= {
            "traits": rng.sample(talk, rng.randint(1, 4)),
            "colour": self.colours(),
            "price": log_uniform(rng, 5, 2000),
        }
        base |= {
            "size": f"{rng.choice([2, 4, 8, 16, 32, 40, 46, 500, 2007])}{rng.choice(['', 'gb'])}" * self.maybe(0.5)
        }
        number, colours, products = pattern(shape, rng), rng.sample(range(14), 14), []
        for nth in self.members():
            at, change = rng.randrange(len(shape)), rng.random()
            changed = pattern(shape[at : at + rng.choice([1, 2, 9])], rng)
            product = base | {"code": prefix + number[:at] + changed + number[at + len(changed) :]}
            if change < 0.45:
                product["colour"] = self.colours.word(colours[nth % 14])
                if change < 0.3:
                    product["code"] = prefix + number + rng.choice(["", "/"]) + product["colour"][: rng.choice([1, 2])]
            else:
                product["price"] *= log_uniform(rng, 0.5, 2)
                product["size"] = str(rng.randint(1, 64)) if change < 0.7 else base["size"]
                product["traits"] = [*base["traits"][1:], self.jargon()] if 0.65 < change < 0.9 else base["traits"]
            products.append(product | {"sku": pattern("9999A999", rng)})
        return products

    def write(self, product: dict, manner: Manner) -> dict:
        shop = random.Random(product["range"] + manner("wording"))
        code = product["code"].replace("-", "").replace("/", "") if manner("hyphen") < 0.5 else product["code"]
        if shop.random() < self.loose / 2:
            code = shop.choice([code[:-1], code + pattern("AA", shop), product["sku"], product["sku"]])
        code *= shop.random() < self.coded * (1 - self.loose / 3)
        parts = [part for part in (product["series"], *product["traits"]) if shop.random() > self.loose]
        parts += [part for part in (product["size"], product["colour"]) if shop.random() > self.loose / 2]
        parts += [shop.choice(product["talk"]) for _ in range(4) if shop.random() < self.loose]
        kind = " ".join(
            self.fixed(("synonym", word), self.jargon) if shop.random() < self.loose / 2 else word
            for word in product["kind"].split()
        )
        early = manner("code first") < 0.4
        name = " ".join([product["brand"], code * early, *parts, kind, code * (not early or shop.random() < 0.4)])
        length = manner("talk")
        writer = random.Random(product["range"]) if shop.random() < self.copied else shop
        talk = [
            writer.choice(product["talk"]) if writer.random() < 0.8 else self.words.word(writer.randrange(1500))
            for _ in range(int(3 + 40 * length))
        ]
        price = product["price"] * (1 if manner("list price") < 0.4 else self.rng.gauss(1, 0.12))
        row = {"name": name, "description": " ".join([name * (length > 0.5), *talk]), "brand": product["brand"]}
        return row | {"price": f"{abs(price):.2f}", "model": code, "kind": kind}


class Papers(Domain):
    """Citations. One group writes on one subject, and publishes a title again in a journal."""

    core = ("title", "authors", "year")
    stable = {"year": 0.1, "venue": 0.3, "pages": 0.2}

    def prepare(self) -> None:
        rng = self.rng
        self.kin = rng.uniform(0.05, 0.5)
        self.people = Words(rng, int(self.entities * log_uniform(rng, 0.3, 6)) + 10, rng.uniform(0.5, 1.2))
        self.venues, self.again = Words(rng, int(log_uniform(rng, 4, 300)), 0.8), rng.choice([0.03, 0.1, 0.3])
        self.loose, self.span = rng.choice([0, 0, 0.05, 0.2]), rng.choice([8, 15, 40])
        self.columns, self.slips = rng.choice([0, 0.005, 0.02]), rng.choice([0.1, 0.3, 1])

    def family(self) -> list[dict]:
        rng, papers = self.rng, []
        team, title = self.people(rng.choice([1, 2, 2, 3, 3, 4, 6])).split(), self.phrase(3, 10).split()
        if self.maybe(self.columns):
            return self.regular_column()
        year = 1980 + rng.randrange(self.span)
        for _ in self.members():
            paper = {
                "authors": team,
                "title": title,
                "venue": self.venues(),
                "year": year + len(papers) * rng.randint(0, 2),
            }
            if papers and not self.maybe(self.again):
                kept = rng.uniform(0.1, 0.8)
                paper["title"] = [word for word in title if self.maybe(kept)] + self.phrase(2, 5).split()
                paper["authors"] = [name for name in team if self.maybe(0.7)] + self.people(
                    rng.randint(0, 2)
                ).split() or team
            elif papers:
                paper["year"] = papers[-1]["year"] + rng.randint(1, 3)
            start = rng.randint(1, 900)
            papers.append(
                paper
                | {
                    "pages": f"{start}-{start + rng.randint(2, 30)}",
                    "volume": str(rng.randint(1, 60)),
                    "town": self.towns(),
                }
            )
        return papers

    def regular_column(self) -> list[dict]:
        """One title and editor, year after year."""
        rng, editor = self.rng, self.people()
        base = {"title": self.phrase(1, 4).split(), "venue": self.venues.word(0), "town": self.towns()}
        guests, years = rng.choice([0, 0, 3]), rng.sample(range(self.span), min(self.span, rng.randint(3, 14)))
        return [
            base
            | {"authors": [editor if self.maybe(0.8) else self.people(), *self.people(rng.randint(0, guests)).split()]}
            | {"year": 1980 + year, "pages": f"{rng.randint(1, 5)}-{rng.randint(6, 9)}", "volume": str(year + 1)}
            for year in years
        ]

    def write(self, paper: dict, manner: Manner) -> dict:
        rng, style = self.rng, manner("names")
        names = [(self.fixed(("given", name), self.given), name) for name in paper["authors"]]
        names = [f"{a} {b}" if style < 0.5 else f"{a[0]}. {b}" if style < 0.8 else f"{b}, {a[0]}." for a, b in names]
        if manner("shuffle") < 0.2:
            rng.shuffle(names)
        venue = self.fixed(
            ("venue", paper["venue"]),
            lambda: f"{self.types(rng.randint(1, 3))} {self.common()} {self.words(rng.randint(1, 3))}",
        )
        style, words = manner("venue"), venue.split()
        venue = (
            venue
            if style < 0.45
            else f"in proceedings of the {paper['year'] % 30}th {venue}"
            if style < 0.65
            else " ".join(w[:4] for w in words)
            if style < 0.8
            else "".join(w[0] for w in words)
            if style < 0.9
            else paper["venue"]
        )
        title = " ".join(paper["title"]) + (f" {self.phrase(1, 3)}" if self.maybe(0.02 + self.loose / 3) else "")
        row = {"title": title, "authors": ", ".join(names[: 2 if self.maybe(self.loose / 2) else 9]), "venue": venue}
        row["year"] = str(paper["year"] + rng.choice([-1, 1]) * self.maybe(self.loose / 3))
        row["pages"] = "pp. " * (manner("pp") < 0.5) + paper["pages"]
        return row | {
            "volume": paper["volume"],
            "town": paper["town"],
            "publisher": self.fixed(("press", paper["venue"]), self.regions),
        }


class Works(Domain):
    """Songs of an album, films of a series, beers of a brewery."""

    core = ("title", "maker")

    def prepare(self) -> None:
        self.kin = self.rng.uniform(0.1, 0.85)
        self.makers = Words(self.rng, int(self.entities * log_uniform(self.rng, 0.1, 4)) + 5, 0.7)

    def family(self) -> list[dict]:
        rng, maker = self.rng, self.makers()
        base = {
            "maker": self.fixed(("maker", maker), lambda: f"{self.given() * self.maybe(0.6)} {maker}"),
            "album": self.phrase(1, 4),
        }
        base |= {"year": rng.randint(1960, 2020), "genre": self.fixed(("genre", maker), self.regions)}
        works = []
        for number in self.members():
            title = (
                f"{works[0]['title']} {rng.choice([str(number + 1), self.words()])}"
                if works and self.maybe(0.06)
                else self.phrase(1, 5)
            )
            works.append(base | {"title": title, "number": rng.randint(1, 14), "length": rng.gauss(240, 60)})
        return works

    def write(self, work: dict, manner: Manner) -> dict:
        row = {name: str(work[name]) for name in ("title", "maker", "album", "year", "genre", "number")}
        style, seconds = manner("title"), abs(int(work["length"] + self.rng.gauss(0, 1)))
        if style < 0.12:
            row |= {"title": f"{work['maker']} - {work['title']}", "maker": ""}
        elif style < 0.3:
            row["title"] = self.rng.choice(
                [f"{work['number']:03}-{work['title']}", f"{work['title']} ({work['album']})"]
            )
        unit = manner("unit")
        row["length"] = (
            f"{seconds // 60}:{seconds % 60:02}" if unit < 0.6 else str(seconds * (1000 if unit > 0.85 else 1))
        )
        return row | {"year": row["year"][2 if manner("year") < 0.15 else 0 :]}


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


class Bodies(Domain):
    """Institutions as people write them: a short name among departments, towns and countries that come and go."""

    core = ("name",)

    def prepare(self) -> None:
        rng = self.rng
        self.kin *= 0.5
        self.forms, self.units = (
            Words(rng, rng.randint(3, 20), 1.6, 1.0, (3,)),
            Words(rng, rng.randint(5, 80), 1.4, 1.0, (2, 3)),
        )
        self.towns, self.extra = Words(rng, self.entities * 2 + 10, 0.6), rng.uniform(0.1, 0.7)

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
            if self.maybe(0.5)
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


class Anything(Domain):
    """Columns of any kind, each shared by a family or not, and each more or less stable."""

    def prepare(self) -> None:
        rng = self.rng
        makers = [
            self.surnames, self.given, self.towns, self.types, self.regions, lambda: self.phrase(2, 6),
            lambda: self.phrase(10, 40), lambda: pattern("AA99999", rng), lambda: f"{log_uniform(rng, 1, 5000):.1f}",
            lambda: f"{rng.randint(1, 28)}/{rng.randint(1, 12)}/{rng.randint(2010, 2020)}", lambda: rng.choice(["yes", "no"]),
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


DOMAINS = (
    People,
    People,
    People,
    Sites,
    Sites,
    Firms,
    Products,
    Products,
    Papers,
    Papers,
    Works,
    Places,
    Bodies,
    Anything,
)
