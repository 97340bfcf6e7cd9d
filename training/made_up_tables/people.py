"""People and their households."""

from functools import partial

from made_up_tables.domain import NICKNAMES, Domain, Manner
from made_up_tables.language import Words, log_uniform, pattern, rhyme, sexes

HOME = ("number", "street", "flat", "town", "zip", "region")


class People(Domain):
    """Spouses, twins, fathers and sons, lodgers and namesakes. People move, marry, and go by short names."""

    core = ("first", "last", "name")

    def prepare(self) -> None:
        rng = self.rng
        self.kin *= rng.choice([0, 0.3, 1, 1])
        self.style, self.years = rng.choice(["parts", "parts", "whole", "whole", "both"]), rng.choice([10, 60, 90, 90])
        self.moves, self.vague = rng.choice([0, 0.03, 0.1, 0.3]), rng.choice([0, 0, 0, 0.3])
        self.middles, self.titles = rng.choice([0, 0.1, 0.5, 0.9]), rng.choice([0, 0, 0.05])
        self.short, self.renamed = rng.choice([0, 0.03, 0.15, 0.3]), rng.choice([0, 0.02, 0.05, 0.12])
        self.twins, self.juniors = rng.choice([0.02, 0.05, 0.1, 0.6]), rng.choice([0.02, 0.1, 0.1, 0.5])
        self.namesakes, self.second_email = rng.choice([0.005, 0.03, 0.08, 0.25]), rng.choice([0, 0.05, 0.3])
        self.family_email, self.suffixes = rng.choice([0, 0.1, 0.7]), rng.choice([0, 0.8, 1])
        self.split_date, self.wed = self.maybe(0.1), self.maybe(0.08)
        self.drifts, self.talk = rng.choice([0, 0, 0, 0.3]), self.maybe(0.08)
        self.last_person: dict = {}

    def birthday(self) -> tuple:
        rng = self.rng
        day = (1, 1) if self.maybe(self.vague) else (rng.randint(1, 12), rng.randint(1, 28))
        return 1925 + rng.randrange(self.years), *day

    def email(self, person: dict) -> str:
        user = f"{person['first'][: self.rng.choice([1, 20])]}.{person['last']}"
        return f"{user}{pattern(self.rng.choice(['', '99']), self.rng)}@{self.regions()}.com"

    def family(self) -> list[dict]:
        home, surname, people = self.place(), self.surnames(), []
        for _ in self.members():
            person = home | {
                "first": self.given(),
                "middle": self.given() * self.maybe(self.middles),
                "last": surname if self.maybe(0.85) else self.surnames(),
                "suffix": "",
                "born": self.birthday(),
                "licence": pattern("99999999", self.rng),
                "job": self.types(),
                "moved": self.place(),
                "married": self.surnames(),
                "spouse": self.person() * self.maybe(0.7),
                "herd": log_uniform(self.rng, 1, 2000),
                "story": [self.words() for _ in range(80 * self.talk)],
            }
            if self.maybe(0.3):
                person["phone"] = self.phone(home["town"])
            if people:
                self.relate(person, people[0])
            elif self.last_person and self.maybe(self.namesakes):
                person |= {name: self.last_person[name] for name in ("first", "last")}
            shares_email = people and self.maybe(self.family_email)
            person["email"] = people[0]["email"] if shares_email else self.email(person)
            people.append(person)
        self.last_person = people[0]
        return people

    def relate(self, person: dict, elder: dict) -> None:
        if self.maybe(self.twins):
            person["born"] = elder["born"]
            person["first"] = rhyme(elder["first"], self.rng) if self.maybe(0.1) else person["first"]
            if self.maybe(0.5):  # issued one after the other
                person["licence"] = elder["licence"][:-2] + pattern("99", self.rng)
        elif self.maybe(self.juniors) and not elder["suffix"]:
            person |= {name: elder[name] for name in ("first", "middle", "last")}
            person["born"] = (elder["born"][0] + self.rng.randint(18, 40), *person["born"][1:])
            if self.maybe(self.suffixes):
                person["suffix"], elder["suffix"] = "Jr.", "Sr." * self.maybe(0.7)

    def sex(self, person: dict) -> str:
        unknown = partial(self.rng.choice, ["male", "female"])
        return sexes().get(person["first"]) or self.fixed(("sex", person["first"]), unknown)

    def names(self, person: dict, manner: Manner) -> dict:
        first, last, rng = person["first"], person["last"], self.rng
        if self.maybe(self.short):
            nickname = rng.choice(NICKNAMES.get(first) or [first[:3] + "ie"])
            first = rng.choice([first[0], first[0], first[: rng.randint(3, 5)], nickname, nickname])
        if self.maybe(self.renamed):
            last = rng.choice(["", person["married"], person["married"], f"{last}-{person['married']}"])
        first = f"{self.common.word(8 + rng.randrange(3))} {first}" if self.maybe(self.titles) else first
        middle = person["middle"][: rng.choice([0, 1, 20, 20]) if manner("middle") < 0.6 else 20]
        suffix = person["suffix"] * self.maybe(0.9)
        whole = f"{last}, {first} {middle} {suffix}" if manner("order") < 0.15 else f"{first} {middle} {last} {suffix}"
        row = {} if self.style == "parts" else {"name": whole}
        return row | ({} if self.style == "whole" else {"first": f"{first} {middle}", "last": f"{last} {suffix}"})

    def write(self, person: dict, manner: Manner) -> dict:
        row, (year, month, day), rng = self.names(person, manner), person["born"], self.rng
        style = manner("date")
        row["born"] = f"{month}/{day}/{year}" if style < 0.08 else f"{year}-{month:02}-{day:02}"
        if style > 0.97 or self.fixed(("year only",), rng.random) < 0.08:
            row["born"] = str(year)
        if self.split_date:
            row |= {"born": str(year), "month": str(month), "day": str(day)}
        row["sex"] = self.sex(person)
        row |= {name: person[name] for name in ("licence", "job")}
        row["email"] = self.email(person) if self.maybe(self.second_email) else person["email"]
        moved = {name: person["moved"][name] for name in (*HOME, *["phone"] * self.maybe(0.4))}
        row |= self.located(person | moved if self.maybe(self.moves) else person, manner)
        if self.maybe(self.drifts):
            row["zip"] = row["zip"][:-2] + pattern(self.postcode[-2:], rng)
        if self.wed:
            row["partner"] = person["spouse"]
            row |= {f"count{at}": str(int(person["herd"] / 6**at * rng.lognormvariate(0, 0.4))) for at in range(4)}
        if self.talk:
            row["bio"] = " ".join(rng.sample(person["story"], rng.randint(50, 70)))
        return row


class Register(People):
    """Names and dates of birth with little else, as a census or a hospital keeps them."""

    def prepare(self) -> None:
        super().prepare()
        self.kin, self.slips = self.kin * 0.3, 0.5
        self.core = ("first", "last", "name", "born", "month", "day")
        self.kept = {*self.core, *self.rng.sample(["sex", "town", "zip", "region", "job"], self.rng.randint(0, 3))}
        self.surnames = Words(self.rng, int(log_uniform(self.rng, 300, 10000)), self.rng.uniform(0.8, 1.2))
        self.surnames.stocked("surnames", self.real * 0.7)

    def write(self, person: dict, manner: Manner) -> dict:
        return {name: value for name, value in super().write(person, manner).items() if name in self.kept}


class Contacts(People):
    """A name, and one or two other things."""

    def prepare(self) -> None:
        super().prepare()
        others = ["email", "phone", "town", "job", "address", "bio", "partner"]
        self.kept = {*self.core, *self.rng.sample(others, self.rng.randint(0, 2)), *["bio"] * self.maybe(0.1)}
        self.talk, self.wed = "bio" in self.kept, "partner" in self.kept
        if self.talk and self.maybe(0.5):
            self.style, self.kept = "parts", self.kept - {"first"}
        self.core, self.renamed, self.namesakes = tuple(self.kept), self.renamed / 4, self.namesakes / 4
        self.stable = dict.fromkeys(("first", "last", "name"), 0.05)

    def write(self, person: dict, manner: Manner) -> dict:
        return {name: value for name, value in super().write(person, manner).items() if name in self.kept}


class Staff(People):
    """Business contacts. Colleagues share an address, often a switchboard, and now and then a name or a mailbox."""

    def prepare(self) -> None:
        super().prepare()
        self.kin, self.renamed, self.moves = self.rng.uniform(0.2, 0.8), self.renamed / 4, self.moves / 3
        others = self.rng.sample(["email", "phone", "town", "job", "address"], self.rng.randint(1, 5))
        self.core = (*self.core, "company")
        self.kept, self.switchboard = {*self.core, *others}, self.rng.choice([0.2, 0.9])
        self.stable = dict.fromkeys(("first", "last", "name"), 0.05)

    def family(self) -> list[dict]:
        firm, people = self.surnames(), super().family()
        company = f"{firm} {self.types()} {self.rng.choice(['', 'ltd', 'inc'])}"
        for person in people[1:]:
            person |= {"last": self.surnames(), "first": people[0]["first"] if self.maybe(0.08) else self.given()}
            person |= {"phone": people[0]["phone"] if self.maybe(self.switchboard) else self.phone(person["town"])}
        for person in people:
            user = "info" if self.maybe(self.family_email / 2) else f"{person['first'][0]}{person['last']}"
            person |= {"company": company, "email": f"{user}@{firm}.com", "suffix": ""}
        return people

    def write(self, person: dict, manner: Manner) -> dict:
        row = super().write(person, manner) | {"company": person["company"]}
        return {name: value for name, value in row.items() if name in self.kept}
