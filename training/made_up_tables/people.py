"""People and their households."""

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import Words, log_uniform, pattern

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


class People(Domain):
    core = ("first", "last", "name")

    def prepare(self) -> None:
        rng = self.rng
        self.kin *= rng.choice([0, 0.5, 1])
        self.style, self.years = rng.choice(["parts", "parts", "parts", "whole", "both"]), rng.choice([10, 60, 90])
        self.moves, self.vague = rng.choice([0, 0, 0.03, 0.15]), rng.choice([0, 0, 0, 0.3])
        self.middles, self.titles = rng.choice([0, 0, 0.5]), rng.choice([0, 0, 0.05])
        self.short, self.renamed = rng.choice([0, 0.03, 0.15, 0.3]), rng.choice([0, 0.02, 0.1])
        self.split_date = self.maybe(0.15)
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
            user = f"{first[: self.rng.choice([1, 20])]}.{last}{pattern(self.rng.choice(['', '99']), self.rng)}"
            person["email"] = f"{user}@{self.regions()}.com"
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
        if self.split_date:
            row |= {"born": str(year), "month": str(month), "day": str(day)}
        row |= {"sex": sex, "licence": person["licence"], "job": person["job"], "email": person["email"]}
        row |= self.located(person["moved"] if self.maybe(self.moves) else person, manner)
        if self.maybe(self.drifts):
            row["zip"] = row["zip"][:-2] + pattern(self.postcode[-2:], self.rng)
        return row


class Register(People):
    """Names and dates of birth with little else, as a census or a hospital keeps them."""

    def prepare(self) -> None:
        super().prepare()
        self.kin, self.style, self.split_date, self.slips = self.kin * 0.2, "parts", self.maybe(0.6), 0.3
        self.core = ("first", "last", "born", "month", "day")
        self.kept = {*self.core, *self.rng.sample(["sex", "town", "zip", "region", "job"], self.rng.randint(0, 3))}
        self.surnames = Words(self.rng, int(log_uniform(self.rng, 300, 10000)), self.rng.uniform(0.8, 1.2))

    def write(self, person: dict, manner: Manner) -> dict:
        return {name: value for name, value in super().write(person, manner).items() if name in self.kept}
