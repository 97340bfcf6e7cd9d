"""Products in shops."""

import random

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import Words, log_uniform, pattern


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
        self.stable = {"model": 0.1, "brand": 0.1, "name": 0}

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
