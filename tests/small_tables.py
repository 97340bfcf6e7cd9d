"""Small made-up tables with ordinary names, into which a test puts its own rows. They owe nothing to the training."""

import random

import polars as pl

GIVEN = str.split("""
Alice Brian Carla Derek Elena Felix Grace Hugo Irene Jonas Karen Leon Maya Nigel Olive Pablo Rosa Simon Tessa
Victor Wendy Yusuf Amara Chen Dmitri Farah Ingrid Kwame Lucia Priya
""")
STARTS = str.split("""
Ash Black Brad Cald Dun Elm Fair Gar Hal Kings Lang Mar Nor Oak Pen Red Stan Thorn Wake Win
""")
ENDS = str.split("""
bourne by croft dale field ford grove ham hurst ley more ridge shaw stead ton well wick wood worth
""")
TRADES = str.split("""
Bakery Joinery Logistics Dental Motors Plumbing Textiles Brewing Printing Roofing
""")
GOODS = ["olive oil", "tomato soup", "green tea", "hand soap", "oat milk", "apple juice", "floor polish"]
TOPICS = str.split("""
tidal sediment lichen estuary moraine pollen aquifer dune peat glacial coastal alpine boreal karst delta erosion
transport growth decline recovery mapping dating salinity drainage nesting
""")


def _word(rng):
    return rng.choice(STARTS) + rng.choice(ENDS)


def _address(rng):
    return f"{rng.randint(1, 180)} {_word(rng)} {rng.choice(['Road', 'Street', 'Lane'])}"


def _phone(rng):
    return f"555-{rng.randint(200, 999)}-{rng.randint(1000, 9999)}"


def _person(rng):
    born = f"{rng.randint(1940, 2004)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    return {"name": f"{rng.choice(GIVEN)} {_word(rng)}", "born": born, "address": _address(rng), "phone": _phone(rng)}


def _firm(rng):
    name = f"{_word(rng)} {rng.choice(TRADES)} {rng.choice(['Ltd', 'LLC', 'Inc'])}"
    return {"company": name, "address": _address(rng), "phone": _phone(rng)}


def _product(rng):
    title = f"{_word(rng)} {rng.choice(GOODS)} {rng.choice(['250 ml', '500 ml', '1 L', '2 L'])}"
    return {"title": title, "price": f"{rng.randint(1, 30)}.{rng.choice([49, 99])}"}


def _paper(rng):
    page = rng.randint(1, 400)
    return {
        "title": "{} {} and {} {} near {}".format(*rng.sample(TOPICS, 4), _word(rng)).capitalize(),
        "authors": "; ".join(f"{rng.choice(GIVEN)} {_word(rng)}" for _ in range(rng.randint(1, 3))),
        "journal": f"Journal of {rng.choice(TOPICS[:6]).title()} Studies",
        "year": str(rng.randint(1995, 2022)),
        "pages": f"{page}-{page + rng.randint(4, 20)}",
    }


ROWS = {"people": _person, "firms": _firm, "products": _product, "papers": _paper}


def mistyped(text, rng):
    """With two neighbouring letters of its longest word swapped."""
    word = max(text.split(), key=len)
    at = rng.randint(1, len(word) - 2)
    return text.replace(word, word[:at] + word[at + 1] + word[at] + word[at + 2 :])


def table(subject, size, own="", duplicates=0.2, seed=0):
    """About `size` rows, with their `entity`. `own` come first: lines of an entity and its values, between bars."""
    rng, rows, names = random.Random(seed), [], set()
    while len(rows) < size:
        row = ROWS[subject](rng)
        name, *others = row
        if (stem := tuple(row[name].split()[: 9 if subject == "papers" else 2])) in names:
            continue
        names.add(stem)
        rows.append({"entity": f"e{len(rows)}"} | row)
        if rng.random() < duplicates:
            rows.append(rows[-1] | rng.choice([{name: mistyped(row[name], rng)}, {rng.choice(others): None}]))
    lines = [[value.strip() or None for value in line.split("|")] for line in own.strip().splitlines()]
    return pl.DataFrame([dict(zip(rows[0], line, strict=True)) for line in lines] + rows, infer_schema_length=None)


def partition(labels):
    """Each row's first row with its label, so that two clusterings can be compared."""
    first = {}
    return [first.setdefault(label, at) for at, label in enumerate(labels)]
