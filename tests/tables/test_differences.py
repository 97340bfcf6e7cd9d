"""Rows that are merely alike stay apart, and rows that are only written differently join, in a table of any size."""

import random
from functools import cache

import numpy as np
import polars as pl
import pytest
from made_up import pairwise_f1, people, truth
from small_tables import GIVEN, mistyped, partition, table

import graphres

CASES = {
    "people": {
        "twins": """a|Daniel Quarrie|1991-06-02|7 Heron Close|555-310-2210
                    b|David Quarrie|1991-06-02|7 Heron Close|555-310-2210""",
        "spouses": """a|Martin Oyelaran|1968-02-14|41 Weir Walk|555-311-8841
                      b|Martha Oyelaran|1970-10-03|41 Weir Walk|555-311-8841""",
        "Jr. and Sr.": """a|Walter Szabo Jr.||3 Fennel Row|555-312-6034
                          b|Walter Szabo Sr.||3 Fennel Row|555-312-6034""",
        "father and son": """a|Henry Tamblyn|1949-11-20|88 Cinder Hill|555-313-7755
                             b|Henry Tamblyn|1978-04-07|88 Cinder Hill|555-313-7755""",
        "a vague row": """a|James Ferreira|1980-01-09|19 Sloe Bank|555-314-1902
                          b|Julia Ferreira|1982-08-27|19 Sloe Bank|555-314-1902
                          c|J. Ferreira||19 Sloe Bank|555-314-1902""",
        "twins of near names": """a|Julian Okpara|1993-02-11|9 Wren Yard|555-318-1123
                                  b|Julia Okpara|1993-02-11|9 Wren Yard|555-318-1123""",
        "double names": "a|Juan Carlos Mena||1 Bay Road|\nb|Juan Pablo Mena||1 Bay Road|",
        "born months apart": "a|Jean Lefort|1965-03-02|12 Lilac Row|\nb|Jeanne Lefort|1964-09-21|12 Lilac Row|",
        "Mr and Mrs": "a|Mr T Haldane||16 Osier Way|555-319-7001\nb|Mrs T Haldane||16 Osier Way|555-319-7001",
        "a title": "a|Mrs Nadia Crewe||2 Moss End|555-319-8002\na|Nadia Crewe||2 Moss End|555-319-8002",
        "a transliteration": "a|Yevgeny Talgat|1970-07-30|8 Lime Side|\na|Evgeni Talgat|1970-07-30|8 Lime Side|",
        "a slip": """a|Margaret Ilunga|1975-05-18|5 Tern Quay|555-315-4420
                     a|Margret Ilunga|18/05/1975|5 Tern Quay|(555) 315 4420""",
        "a nickname": """a|William Pashley|1961-12-01|62 Rook Yard|555-316-0087
                         a|Pashley, Bill|1961-12-01|62 Rook Yard|""",
        "a move": """a|Zenobia Vantongeren|1987-03-23|14 Kiln Path|555-317-5561
                     a|Zenobia Vantongeren|1987-03-23|230 Abbey Gate|555-902-1174""",
    },
    "firms": {
        "numerals": """a|Corvane Growth Fund II LP|1 Exchange Square|555-320-1000
                       b|Corvane Growth Fund III LP|1 Exchange Square|555-320-1000""",
        "a numeral in words": """a|Ostrava Yield Fund IV Ltd|9 Mint Street|555-321-2000
                                 a|Ostrava Yield Fund 4 Limited|9 Mint St|555-321-2000""",
        "directions": """a|Tessaly Water North Ltd|30 Sluice Road|555-322-3000
                         b|Tessaly Water South Ltd|30 Sluice Road|555-322-3000""",
        "sisters": """a|Pellow Marine Leasing Ltd|5 Slip Lane|555-324-5000
                      b|Pellow Marine Insurance Ltd|5 Slip Lane|555-324-5000""",
        "a holding company": """a|Marlowe Foods Ltd|3 Canal Wharf|555-327-8000
                                b|Marlowe Foods Holdings Ltd|3 Canal Wharf|555-327-8000
                                c|Marlowe Foods Pension Trustees Ltd|3 Canal Wharf|555-327-8000""",
        "a general partner": """a|Lindner Getriebe GmbH|12 Werk Allee|555-328-9000
                                b|Lindner Getriebe Verwaltungs GmbH|12 Werk Allee|555-328-9000""",
        "near surnames": "a|Hanley Roofing Ltd|7 Elm Court|\nb|Henley Roofing Ltd|1290 Ferry Road|",
        "countries": "a|Zentrik Optics (Norway)||\nb|Zentrik Optics (Poland)||",
        "branches": "a|Crumbles Cafe|12 Fore Hill|555-325-6000\nb|Crumbles Cafe|340 Station Parade|555-325-6000",
        "short forms": """a|Ravel Manufacturing International|71 Forge Way|
                          a|Ravel Mfg Intl|71 Forge Way|555-326-7000""",
        "one office": """a|Quillon Surveying Ltd|2 Agents Court|555-323-4000
                         b|Brackwold Catering Ltd|2 Agents Court|555-323-4000""",
    },
    "products": {
        "sizes": "a|Vireo spring water 1.5 L|1.99\nb|Vireo spring water 15 L|1.99",
        "units": "a|Juniper lemon cordial 1.5 L|3.49\na|Juniper Lemon Cordial 1500ml|3.49",
        "models": "a|Kestrel cordless drill KD-410|59.99\nb|Kestrel cordless drill KD-420|59.99",
        "flavours": "a|Tamarack cherry yoghurt 450 g|1.79\nb|Tamarack banana yoghurt 450 g|1.79",
        "a fruit and a colour": "a|Dunlin lemon drizzle cake|2.49\nb|Dunlin orange drizzle cake|2.49",
        "unlisted words": "a|Falk riesling feinherb|9.99\nb|Falk riesling kabinett|9.99",
        "versions": "a|Fulmar ginger beer 330 ml|0.99\nb|Fulmar diet ginger beer 330 ml|0.99",
        "an accessory": "a|Shrike travel kettle TK-90|24.99\nb|Filter for Shrike travel kettle TK-90|3.99",
        "colours": "a|Osprey enamel mug blue|6.99\nb|Osprey enamel mug red|6.99",
    },
    "papers": {
        "years": """a|Wader counts on the Solway in 2018|Ines Okoro|Shore Notes|2019|1-9
                    b|Wader counts on the Solway in 2019|Ines Okoro|Shore Notes|2020|1-9""",
        "parts": """a|Basalt weathering in cold climates, part I|Tom Vesely|Rock Letters|2011|10-21
                    b|Basalt weathering in cold climates, part II|Tom Vesely|Rock Letters|2011|22-35""",
        "a long title": """a|How a late thaw of old peat can slow the flow of a rill, part 1|Ada Roe|||
                           b|How a late thaw of old peat can slow the flow of a rill, part 2|Ada Roe|||""",
        "an erratum": """a|Moss cover on slate roofs|Eli Vance|Roof Notes|2008|
                         b|Erratum: Moss cover on slate roofs|Eli Vance|Roof Notes|2008|""",
        "a sequel": "a|Notes from a cold shore|Ib Lund|Fjord|1999|\nb|Notes from a cold shore II|Ib Lund|Fjord|2000|",
        "one issue": """a|Editorial|Una Brandvold|Marsh Review|2015|1-2
                        b|Reed beds after fire|Una Brandvold|Marsh Review|2015|3-17""",
        "a citation": """a|Frost heave beneath gravel roads|Ola Nyhus; Per Aune|Cold Ground|2003|55-70
                         a|Frost heave beneath gravel roads.|Nyhus, O.; Aune, P.|Cold Gr.|2003|55""",
    },
}


def resolved(rows, **settings):
    numbered = rows.drop("entity", strict=False).with_columns(id=pl.int_range(pl.len()).cast(str).str.zfill(6))
    return graphres.resolve(numbered, in_memory=True, quiet=True, **settings).table["entity"]


@cache
def with_cases(subject, size):
    """Each row's `case`, true `entity`, and the one that is `found`."""
    lines = [(case, line.strip()) for case, text in CASES[subject].items() for line in text.splitlines()]
    rows = table(subject, size, "\n".join(f"{case} {line}" for case, line in lines))
    cases = [case for case, _ in lines] + [None] * (len(rows) - len(lines))
    return rows.select("entity", case=pl.Series(cases), found=resolved(rows))


@pytest.mark.parametrize("size", [8, 600])
@pytest.mark.parametrize(
    ("subject", "case"),
    [(subject, case) for subject in CASES for case in CASES[subject]],
)
def test_a_difference_parts_and_a_variant_does_not(subject, case, size):
    rows = with_cases(subject, size).filter(case=case)
    assert partition(rows["found"]) == partition(rows["entity"])


@pytest.mark.parametrize("size", [8, 600])
@pytest.mark.parametrize("subject", CASES)
def test_the_rows_around_them_are_right_too(subject, size):
    rows = with_cases(subject, size)
    assert pairwise_f1(rows["found"], rows["entity"]) > 0.95


@pytest.mark.parametrize("size", [12, 300])
@pytest.mark.parametrize(("subject", "case"), [("products", "flavours"), ("firms", "a general partner")])
def test_another_word_parts_two_files_that_word_the_rest_alike(subject, case, size):
    first, second = (
        table(subject, size, own, duplicates=0).drop("entity") for own in CASES[subject][case].splitlines()
    )
    found = graphres.resolve([first, second], in_memory=True, quiet=True).table["entity"]
    assert partition(found) == [*range(len(first) + 1), *range(1, len(first))]


def test_another_identifier_parts_namesakes_unless_the_duplicates_often_have_one():
    def outcome(reissued):
        rng, rows = random.Random(0), table("people", 400, duplicates=0.6)
        numbers = {entity: f"P{rng.randrange(10**7):07}" for entity in rows["entity"]}
        passports = [f"P{rng.randrange(10**7):07}" if rng.random() < reissued else numbers[e] for e in rows["entity"]]
        pair = pl.DataFrame({"name": "Ada Quill", "born": "1971-03-09", "passport": ["P4410273", "P9083516"]})
        found = resolved(pl.concat([pair, rows.with_columns(passport=pl.Series(passports))], how="diagonal"))
        return found[0] == found[1]

    assert (outcome(0), outcome(0.3)) == (False, True)


@pytest.mark.parametrize(
    "columns",
    [
        {"country": ["Austria", "Australia", "Niger", "Nigeria", "Iran", "Iraq", "Gambia", "Zambia"]},
        {"address": ["4 Larch Road", "4 Larch Avenue", "9 Quay Street", "9 Quay Lane"], "town": "Leeds"},
        {"hostname": ["mx-01.example.org", "mx-02.example.org", "db-01.example.org"], "os": "Debian 12"},
        {"model": "Corsa", "make": "Opel", "vin": ["W0L0XCF0814000117", "W0L0XCF0814000118", "W0L0XCF0814000119"]},
        {"title": ["Mr", "Mrs", "Mr", "Ms"], "initial": list("KKPP"), "surname": ["Imrie", "Imrie", "Udo", "Udo"]},
        {"course": ["Organic Chemistry", "Inorganic Chemistry", "Microeconomics", "Macroeconomics"], "term": "Autumn"},
        {"substance": ["Sodium chlorite", "Sodium chlorate"], "code": ["7758-19-2", "7775-09-9"]},
        {"wine": "Clos du Merle Rouge", "vintage": ["2018", "2019", "2020"], "producer": "Domaine Arnaud"},
        {"product": "Ibuprofen 400 mg tablets", "pack": ["24", "84"], "brand": "Altura"},
        {"会社名": ["株式会社青葉製作所", "株式会社青葉商事"], "住所": "東京都大田区蒲田5-13-14"},
        {"first": ["Jaylen", "Jaylene"], "last": "Tate", "born": "2012-11-02", "sex": ["M", "F"]},
        {"name": ["Luna", "Milo"], "born": "2021-06-01", "phone": "555-201-3344"},
        {"name": ["Springfield", "Springfield", "Portland", "Portland"], "state": ["IL", "MO", "OR", "ME"]},
        {"product": "Oslo table", "material": ["Oak", "Elm", "Oak"], "length": ["180", "180", "220"], "price": "599"},
    ],
    ids=[
        "countries", "street types", "hosts", "serial numbers", "a column of titles", "prefixes", "near words",
        "vintages", "packs", "Han script", "twins of two sexes", "single names", "towns of one name", "dimensions",
    ],
)  # fmt: skip
def test_neighbours_in_a_short_list_stay_apart(columns):
    assert resolved(pl.DataFrame(columns)).is_unique().all()


def test_flats_of_one_house_stay_apart():
    flats = [f"Flat {flat}, {house} Weir Walk" for house in range(1, 9) for flat in range(1, 6)]
    found = resolved(pl.DataFrame({"address": [*flats, "3 Weir Walk, Apt 2"], "postcode": "ZR9 4QT"}))
    assert partition(found) == [*range(40), flats.index("Flat 2, 3 Weir Walk")]


def test_columns_about_the_order_change_nothing():
    rng, rows = random.Random(0), table("people", 300, duplicates=0.5)
    orders = {
        f"x{at}": pl.Series([rng.choice(choices) for _ in range(len(rows))])
        for at, choices in enumerate([["web", "shop", "post"], list(map(str, range(5, 900))), GIVEN] * 4)
    }
    assert pairwise_f1(resolved(rows.with_columns(**orders)), rows["entity"]) > 0.98


@pytest.mark.parametrize("count", [2, 15, 5000])
def test_identical_rows_are_one_entity(count):
    assert resolved(table("people", 1)[[0] * count]).n_unique() == 1


def test_a_catalogue_of_common_words_finds_its_duplicates():
    titles = [
        f"{colour} {cloth} {garment} {size}"
        for colour in ("red", "blue", "green", "black", "white")
        for cloth in ("cotton", "wool", "linen", "silk")
        for garment in ("shirt", "scarf", "jacket", "dress", "socks")
        for size in ("small", "medium", "large")
    ]
    again = [" ".join(reversed(title.split())).upper() for title in titles[::10]]
    assert partition(resolved(pl.DataFrame({"title": titles + again}))) == [*range(300), *range(0, 300, 10)]


def test_an_entity_of_hundreds_of_varied_rows_comes_out_whole():
    rng, rows = random.Random(0), table("firms", 300)
    names = ["Falkenrath Freight Ltd", "FALKENRATH FREIGHT LIMITED", "Falkenrath Freight"]
    varied = [
        {
            "entity": "large",
            "company": mistyped(name, rng) if rng.random() < 0.3 else name,
            "address": rng.choice(["4 Dock Road", "4 Dock Rd", "Unit 2, 4 Dock Road", None]),
            "phone": rng.choice(["555-330-9000", f"555-330-90{rng.randint(10, 99)}", None]),
        }
        for name in rng.choices(names, k=400)
    ]
    rows = pl.concat([rows, pl.DataFrame(varied)])
    assert pairwise_f1(resolved(rows), rows["entity"]) > 0.98


def test_a_huge_entity_with_faults_comes_out_whole_though_its_values_are_common():
    entities = truth(10_000, 1, largest=2_000)
    assert pairwise_f1(resolved(people(entities, 1)), entities) > 0.97


@pytest.mark.parametrize("subject", CASES)
def test_nothing_is_found_where_there_is_nothing(subject):
    assert np.mean(resolved(table(subject, 500, duplicates=0)).is_unique().to_numpy()) >= 0.99
