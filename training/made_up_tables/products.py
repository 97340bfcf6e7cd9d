"""Products in shops."""

import random

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import COLOURS, Words, log_uniform, pattern, stock


class Products(Domain):
    """Ranges of products that differ in a model number, a size, a colour or an edition.

    A shop words a whole range alike, so two of its products are often closer than one product in two shops.
    """

    core = ("name",)
    slips = 0.2
    shapes = ("linked", "pairs", "pooled", "many", "skewed")

    def prepare(self) -> None:
        rng = self.rng
        self.kin = rng.uniform(0.15, 0.65)
        self.brands, self.colours = Words(rng, rng.randint(10, 400), 1.1), Words(rng, 14, 1.2, 1.0)
        self.colours.known = dict(enumerate(COLOURS)) if self.maybe(0.8) else {}
        self.coded, self.jargon = rng.choice([0, 0.5, 0.9, 1, 1, 1]), Words(rng, rng.randint(300, 3000), 1.0, 5)
        self.loose, self.copied = rng.uniform(0.02, 0.4), rng.choice([0.1, 0.4, 0.9])
        self.chatter, self.patter = rng.choice([0, 0, 2, 6]), Words(rng, 300, 0.9)
        self.stable = {"model": 0.1, "brand": 0.1, "name": 0}
        self.brands.stocked("surnames", self.real / 2)
        self.jargon.stocked("words", self.real)
        self.patter.stocked("everyday", self.real)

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
                product["size"] = (
                    f"{rng.randint(1, 64)}{'gb' * ('gb' in base['size'])}" if change < 0.7 else base["size"]
                )
                product["traits"] = [*base["traits"][1:], self.jargon()] if 0.65 < change < 0.9 else base["traits"]
            if nth and self.maybe(0.1):  # an accessory, which names what it fits
                product |= {"kind": f"{rng.choice(stock('variants'))} for {kind} {products[0]['code']}"}
                product |= {"code": pattern("AA-999", rng), "price": base["price"] / log_uniform(rng, 2, 20)}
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
        extras = [
            self.patter() if self.maybe(0.8) else str(self.rng.choice([2, 3, 4, 10, 90, 95]))
            for _ in range(self.chatter)
        ]
        name = " ".join([name, *extras[: self.rng.randint(0, self.chatter)]])
        length = manner("talk")
        writer = random.Random(product["range"]) if shop.random() < self.copied else shop
        talk = [
            writer.choice(product["talk"]) if writer.random() < 0.8 else self.words.word(writer.randrange(1500))
            for _ in range(int(3 + 40 * length))
        ]
        price = product["price"] * (1 if manner("list price") < 0.4 else self.rng.gauss(1, 0.12))
        row = {"name": name, "description": " ".join([name * (length > 0.5), *talk]), "brand": product["brand"]}
        return row | {"price": f"{abs(price):.2f}", "model": code, "category": kind}


class Goods(Domain):
    """Groceries and clothes: a few common words, in every size, colour and flavour, from several brands."""

    core = ("name",)
    slips = 0.4

    def prepare(self) -> None:
        rng = self.rng
        self.kin, self.stable = rng.uniform(0.2, 0.85), {"name": 0, "brand": 0.05, "size": 0, "colour": 0}
        self.brands = Words(rng, int(log_uniform(rng, 3, 300)), 0.6)
        self.goods, self.flavours = Words(rng, int(log_uniform(rng, 10, 500)), 0.5), Words(rng, rng.randint(5, 40), 0.5)
        self.brands.stocked("surnames", self.real / 2)
        self.goods.stocked("everyday", self.real)
        self.flavours.stocked("everyday", self.real)
        self.clothes, self.apart, self.drift = self.maybe(0.35), self.maybe(0.2), rng.choice([0, 0.03, 0.15])
        if self.apart:  # the size and the colour have columns of their own
            self.core = ("name", "size", "colour")

    def variant(self) -> dict:
        rng = self.rng
        if self.clothes:
            sizes = self.fixed(("sizes",), lambda: rng.choice([["XS", "S", "M", "L", "XL"], ["36", "38", "40", "42"]]))
            return {"size": rng.choice(sizes), "colour": rng.choice(COLOURS)}
        return {"size": str(rng.choice([100, 250, 330, 500, 750, 1000, 1500, 2000])), "colour": self.flavours()}

    def family(self) -> list[dict]:
        rng = self.rng
        kind = self.fixed(("goods", self.goods()), lambda: self.goods(rng.randint(1, 3)))
        base = {"brand": self.brands(), "kind": kind, "price": log_uniform(rng, 1, 60), **self.variant()}
        base["unit"] = "" if self.clothes else rng.choice(["g", "ml"])
        base["colour"] *= self.clothes or self.maybe(0.5)
        goods = []
        for nth in self.members():
            change = rng.choice(["size", "size", "size", "colour", "colour", "brand", "brand", "kind"])
            other = rng.choice(goods) if goods else base
            changed = self.variant() | {"brand": self.brands(), "kind": f"{rng.choice(stock('variants'))} {kind}"}
            other = other | {change: changed[change]} if nth else other
            price = other["price"] * (
                1 if self.clothes or (change == "colour" and self.maybe(0.7)) else log_uniform(rng, 0.5, 2)
            )
            goods.append(other | {"price": price, "ean": pattern("9999999999999", rng)})
        return goods

    def write(self, good: dict, manner: Manner) -> dict:
        size = f"{good['size']} {good['unit']}"
        details = ["", ""] if self.apart else [good["colour"], size]
        words = [good["kind"], *details, self.flavours.word(50 + self.rng.randrange(3)) * (manner("extra") < 0.1)]
        words = [*words, good["brand"]] if manner("order") < 0.2 else [good["brand"], *words]
        row = {"name": " ".join(words), "brand": good["brand"], "ean": good["ean"]}
        row["price"] = f"{good['price'] * self.rng.lognormvariate(0, self.drift):.2f}"
        return row | ({"size": size, "colour": good["colour"]} if self.apart else {})
