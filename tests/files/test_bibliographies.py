"""Exports of the same papers from several databases give the same columns."""

import pytest

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.inputs.tables import read_table

EXPORTS = {
    "a.ris": """Provider: A library

TY  - JOUR
AU  - Núñez, Inés
AU  - Reed, Tom
AU  - Fen Survey Group,
TI  - Moths & lamps: 50% of a
  long night
T2  - Night Studies
PY  - 2021/03//
SP  - 1123
EP  - 1129
DO  - https://doi.org/10.5555/ns_21
KW  - moths
lamps
ER  -

TY  - JOUR
A1  - Reed, Tom
T1  - Herons
Y1  - 2019
""",
    "savedrecs.txt": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Nunez, I
   Reed, T
AF Núñez, Inés
   Reed, Tom
CA Fen Survey Group
TI Moths & lamps: 50% of a
   long night
SO Night Studies
DE moths;
   lamps
ID LIGHT; INSECTS
CR Reed T, 2019, HERONS
   Fenn I, 2001, OWLS
PY 2021
BP 1123
EP 1129
DI 10.5555/ns_21
UT WOS:001
ER

PT J
AU Reed, Tom
TI Herons
PY 2019
UT WOS:002
ER

EF
""",
    "tabs.txt": """PT\tAU\tAF\tCA\tTI\tSO\tDE\tID\tPY\tBP\tEP\tDI\tUT
J\tNunez, I; Reed, T\tNúñez, Inés; Reed, Tom\tFen Survey Group\tMoths & lamps: 50% of a long night\tNight Studies\t\
moths; lamps\tLIGHT\t2021\t1123\t1129\t10.5555/ns_21\tWOS:001\t
J\tReed, Tom\t\t\tHerons\t\t\t\t2019\t\t\t\tWOS:002\t
""",
    "pubmed-set.txt": """
PMID- 101
DP  - 2021 Mar 4
TI  - Moths & lamps: 50% of a
      long night
PG  - 1123-9
LID - S0001 [pii]
LID - 10.5555/ns_21 [doi]
FAU - Núñez, Inés
AU  - Núñez I
FAU - Reed, Tom
AU  - Reed T
CN  - Fen Survey
      Group
PT  - Journal Article
JT  - Night Studies
OT  - moths
OT  - lamps

PMID- 102
DP  - 2019
TI  - Herons
FAU - Reed, Tom
""",
    "a.bib": r"""% Encoding: UTF-8
@string{night = "Night"}
@Article{reed,
  Author = {N{\'u}\~{n}ez, In\'es and
            Reed, Tom and {Fen Survey Group} and others},
  title = {{Moths} \& lamps: 50% of a
           \emph{long} night},
  journal = night # " Studies", year = 2021, pages = "1123--1129",
  doi = {10.5555/ns\_21}, keywords = {moths, lamps},
}
@comment{nothing}
@misc{reed, author = "Reed, Tom", title = {Herons}, date = {2019-05}, title = {Herons}}
""",
}
EXPECTED = {
    "title": ["Moths & lamps: 50% of a long night", "Herons"],
    "authors": [["Núñez, Inés", "Reed, Tom", "{Fen Survey Group}"], ["Reed, Tom"]],
    "year": ["2021", "2019"],
    "journal": ["Night Studies", None],
    "pages": ["1123-1129", None],
    "doi": ["10.5555/ns_21", None],
    "keywords": [["moths", "lamps"], None],
}


def saved(folder, name, text=None, encoding="utf-8", end="\n"):
    (folder / name).write_text(text or EXPORTS[name], encoding, newline=end)
    return folder / name


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_every_export_gives_the_same_papers(tmp_path, name, encoding, end):
    table = read_table(saved(tmp_path, name, None, encoding, end))
    assert table.drop("id", "pmid", strict=False).to_dict(as_series=False) == EXPECTED


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_that_were_joined_under_any_name_lose_no_paper(tmp_path, name):
    table = read_table(saved(tmp_path, "joined.txt", "\ufeff".join([EXPORTS[name]] * 2)))
    assert table["title"].to_list() == EXPECTED["title"] * 2 and "id" not in table.columns


def test_exports_are_read_together_and_as_mentions(tmp_path):
    paths = [saved(tmp_path, name) for name in ("savedrecs.txt", "pubmed-set.txt")]
    assert read_references(paths, Settings()).keys.to_list() == ["101", "102", "WOS:001", "WOS:002"]
    mentions = read_references(paths, Settings(mentions="authors"))
    assert mentions.fields["mention"].to_list().count("Reed, Tom") == 4


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.bib", "@misc{a, title = {Owls}}\n@misc{b, title = {Bats}\n@misc{c, title = {Eels}}", "line 2"),
        ("a.ris", "id,name\n1,Al\n", "holds no references"),
    ],
)
def test_a_broken_export_is_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(tmp_path, name, text))


def test_a_table_that_quotes_a_citation_is_a_table(tmp_path):
    assert read_table(saved(tmp_path, "a.csv", 'id,note\n1,"See\n@misc{a, title={Owls}}"\n')).columns == ["id", "note"]
