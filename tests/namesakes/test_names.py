import polars as pl
import pytest

from graphres.inputs.document_columns import paper_kinds
from graphres.inputs.names import parse_name, split_list
from graphres.namesakes.retrieval import regions
from graphres.namesakes.retrieval.pages import Listing, read_page
from graphres.namesakes.retrieval.words import keys_of


@pytest.mark.parametrize(
    "text",
    ["Jae Lee", "Lee, J.", "LEE, JAE", "Lee JH", "J.-H. Lee", "Dr. Jae H. Lee Jr.", "Jáe Lée (Editor)", "JH Lee"],
)
def test_spellings_of_a_name_share_a_block(text):
    assert parse_name(text).short == "lee j"


@pytest.mark.parametrize(
    "text", ["Zhou Meiling", "ZHOU Meiling", "Meiling Zhou", "Meiling ZHOU", "Zhou, Meiling et al."]
)
def test_a_surname_may_come_first(text):
    assert parse_name(text) == (("meiling",), "zhou")


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ("DUPONT Marie", "dupont m"),
        ("LI Haoran", "li h"),
        ("Zhang Xiao-Hu", "zhang x"),
        ("Xiao Ming Li", "li x"),
        ("Wei Wang", "wang w"),
        ("Kim Novak", "novak k"),
        ("Dan Sato", "sato d"),
        ("Dan Fine", "fine d"),
        ("Yu Mori", "mori y"),
        ("JRR Tolkien", "tolkien j"),
        ("Ann Etal", "etal a"),
    ],
)
def test_only_a_sure_surname_is_taken_from_the_front(text, block):
    assert parse_name(text).short == block


def test_particles_do_not_part_a_name():
    assert parse_name("van der Berg, Jan") == parse_name("Jan van der Berg")


@pytest.mark.parametrize(
    "cell",
    [
        "Jae Lee; Ann Roy",
        "Jae Lee|Ann Roy",
        "Jae Lee, Ann Roy",
        "Lee, Jae and Roy, Ann",
        "Lee, J., Roy, A.",
        "Lee J, Roy A",
        "Jae Lee, Jr., and Ann Roy",
        '["Lee, Jae", "Ann Roy"]',
        "['Jae Lee', 'Ann Roy']",
    ],
)
def test_a_list_in_a_cell_is_split(cell):
    assert [parse_name(name).short for name in split_list(cell)] == ["lee j", "roy a"]


def test_words_match_across_case_and_accents():
    assert keys_of(["MÜLLER Привет"]).tolist() == keys_of(["muller привет"]).tolist()
    assert len(keys_of(["北京大学"])) == 4


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("met Jane Doe today", regions.NAME),
        ("met JANE Q. DOE today", regions.MIDDLE),
        ("met J. Doe today", regions.NAME),
        ("see Doe, Jane today", regions.NAME),
        ("met Dr. Doe today", regions.SURNAME),
        ("met Mark Doe today", regions.RELATIVE),
        ("met Jane today", 0),
    ],
)
def test_the_name_is_found_in_every_spelling(text, part):
    assert read_page(Listing(None, None, text, "", "", ""), regions.Target.of("Jane Doe")).parts.max() == part


def test_columns_are_told_by_their_values(make_papers):
    papers = make_papers().select(a="authors", b="title", c="venue", d=pl.lit("2004"), e=pl.lit("Kelby University"))
    assert paper_kinds(papers, "a", {}) == {"a": "authors", "b": "title", "c": "venue", "d": "year", "e": "affiliation"}


def test_a_name_without_a_surname_stands_for_nobody():
    assert not parse_name("Jae Lee").stands_for(parse_name("??, J.")) and not parse_name("??, J.").stands_for(
        parse_name("Lee")
    )
