"""Tables read the same however they were saved."""

import csv
import datetime
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from graphres.core.errors import InputError
from graphres.core.settings import SourceSettings
from graphres.inputs import delimited
from graphres.inputs.tables import read_table
from graphres.inputs.writers import write_table

HEADER = ["id", "name", "street", "price"]
ROWS = [
    ["007", "José Müller", "12 Elm St, Flat 2", "12,50"],
    ["NA", "null", 'The "Old" Mill; rear', "1,00"],
    ["1e3", "Šárka O’Neil", "4 Harbour Rd\nLeeds", None],
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def saved(rows, separator=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return text.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def read(folder, content, name="table.csv", **how):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, SourceSettings(**how))


def cells(table):
    return [table.columns, *map(list, table.rows())]


CLEAN = saved([HEADER, *ROWS])
FORMS = {
    "semicolons": saved([HEADER, *ROWS], ";"),
    "tabs": saved([HEADER, *ROWS], "\t"),
    "bars": saved([HEADER, *ROWS], "|"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": saved([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "crlf": saved([HEADER, *ROWS], end="\r\n"),
    "cr": saved([HEADER, *ROWS], end="\r", quoting=csv.QUOTE_ALL),
    "crlf written twice": saved([HEADER, *ROWS], end="\r\r\n"),
    "title": "Customers\n" + CLEAN,
    "title with a comma": "Customers, May 2024\n\n" + saved([HEADER, *ROWS], ";"),
    "padded title": "Customers,,,\nPrinted,2 May,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + saved([HEADER, *ROWS], ";"),
    "group names": "Who,,,Money\n" + CLEAN,
    "empty rows": "\n\n" + saved([HEADER, [], ROWS[0], [""] * 4, [" "], *ROWS[1:], []]),
    "spaces in the header": saved([[f" {name} " for name in HEADER], *ROWS]),
    "trailing separators": saved([HEADER, *(row + ["", ""] for row in ROWS)]),
    "empty columns": saved([["", *row, ""] for row in [HEADER, *ROWS]]),
    "spaces around quotes": CLEAN.replace('"12 Elm St, Flat 2"', ' "12 Elm St, Flat 2" '),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "zip": zipped({"export/people.csv": CLEAN, "README.txt": "Notes", "__MACOSX/export/._people.csv": "x"}),
    "header again": saved([HEADER, ROWS[0], ["\ufeffid", *HEADER[1:]], *ROWS[1:]]),
    "totals": CLEAN + 'Total,,,"13,50"\n',
    "units": saved([HEADER, ["", "", "", "€"], *ROWS]),
    "code fence": f"```csv\n{CLEAN}```\n",
    "grand total": CLEAN + ",Grand Total,,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells(tmp_path, form):
    assert cells(read(tmp_path, FORMS[form])) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'id,item\n1,5" disk\n2,cable\n3,7" disk\n',
            [["id", "item"], ["1", '5" disk'], ["2", "cable"], ["3", '7" disk']],
        ),
        ('id,name\n1,"Bob" or "Al"\n', [["id", "name"], ["1", '"Bob" or "Al"']]),
        ('id\tname\n1\t"Bob\n2\tAl\n', [["id", "name"], ["1", '"Bob'], ["2", "Al"]]),
        ("name\nSmith, John\nDoe, Ann\n", [["name"], ["Smith, John"], ["Doe, Ann"]]),
        ('name\nBob\n"Doe, Ann"\na;b\nAl\n', [["name"], ["Bob"], ["Doe, Ann"], ["a;b"], ["Al"]]),
        ("id,tags\n1,a|b|c|d|e|f\n2,g|h|i|j|k|l\n", [["id", "tags"], ["1", "a|b|c|d|e|f"], ["2", "g|h|i|j|k|l"]]),
        (",name\n0,Bob\n", [["column_1", "name"], ["0", "Bob"]]),
        ("a,a,a_2\n1,2,3\n", [["a", "a_3", "a_2"], ["1", "2", "3"]]),
        ('"first\nname",^.*$,*\nx,y\n', [["first\nname", "^.*$", "*"], ["x", "y", None]]),
        ("id,name\n1, Bob\0 \n", [["id", "name"], ["1", " Bob\0 "]]),
        ('id,tags\n1,"[""a"",""b""]"\n2,\n', [["id", "tags"], ["1", ["a", "b"]], ["2", None]]),
        ("id,note\n1,[draft]\n", [["id", "note"], ["1", "[draft]"]]),
        ("id,name\n", [["id", "name"]]),
        ("x^2,name\n1,Bob\n", [["x^2", "name"], ["1", "Bob"]]),
        ("name,2019,2020\nAl,4,1\nBo,2,7\n", [["name", "2019", "2020"], ["Al", "4", "1"], ["Bo", "2", "7"]]),
        ("0,1\n7,4\n8,1\n", [["0", "1"], ["7", "4"], ["8", "1"]]),
        ("Hersteller,Job Title\nAcme,Head Cook\n", [["Hersteller", "Job Title"], ["Acme", "Head Cook"]]),
        ("firm,staff\nAcme,4\nBolt,9\nTotal,90\n", [["firm", "staff"], ["Acme", "4"], ["Bolt", "9"], ["Total", "90"]]),
        (
            "name,,,,city\nAl Li,a,b,c,Cork\nBo Wu,d,e,f,Hull\n",
            [
                ["name", "column_2", "column_3", "column_4", "city"],
                ["Al Li", *"abc", "Cork"],
                ["Bo Wu", *"def", "Hull"],
            ],
        ),
    ],
)
def test_odd_tables_lose_nothing(tmp_path, text, expected):
    assert cells(read(tmp_path, text)) == expected


CODE_PAGES = {"cp1252": "Zoë O’Neil", "gbk": "赵小兰", "cp1251": "Ольга", "iso8859-2": "Řehoř", "shift_jis": "鈴木"}


@pytest.mark.parametrize("encoding", CODE_PAGES)
def test_a_code_page_is_named_and_never_guessed(tmp_path, encoding):
    text = "id,name\n" + "1,Bob\n" * 20_000 + f"2,{CODE_PAGES[encoding]}\n"
    with pytest.raises(InputError, match="line 20,002 is not UTF-8.*--encoding"):
        read(tmp_path, text.encode(encoding))
    for saved_as in (encoding, "utf-8", "utf-16"):
        assert read(tmp_path, text.encode(saved_as), encoding=encoding)["name"][-1] == CODE_PAGES[encoding]


def test_encodings_that_are_mixed_unknown_wrong_or_without_a_bom(tmp_path):
    with pytest.raises(InputError, match="line 3 is not UTF-8, though lines above it are"):
        read(tmp_path, "name\nZoë\n".encode() + "René\n".encode("cp1252"))
    with pytest.raises(InputError, match="no encoding 'hex'"):
        read(tmp_path, CLEAN, encoding="hex")
    with pytest.raises(InputError, match="line 2 is not gbk"):
        read(tmp_path, "name\nZoë\n".encode("cp1252"), encoding="gbk")
    assert cells(read(tmp_path, CLEAN.encode("utf-16-le"), encoding="UTF-16LE")) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    "rows",
    [
        [["Ida Fenn", "3 Mill Row", "Cork", "555-0101"], ["Tom Reed", "9 Quay St", "Hull", "555-0177"]],
        [["Ida Fenn", "Kansas City"], ["Tom Reed", "Hull"], ["Al Li", "Cork"]],
        [["1", "Ida", "No"], ["2", "Tom", "Yes"]],
        [["c01", "Acme", "N/A"], ["c02", "Bolt", "1990"]],
        [["Acme Tools Ltd"], ["Bolt and Sons"]],
        [["Ida", "Cork"], ["Tom", "Cork"]],
    ],
)
def test_a_first_record_is_never_taken_for_the_header(tmp_path, rows):
    with pytest.raises(InputError, match="--no-header"):
        read(tmp_path, saved(rows))
    names = [f"column_{number + 1}" for number in range(len(rows[0]))]
    assert cells(read(tmp_path, saved(rows), header=False)) == [names, *rows]
    assert cells(read(tmp_path, saved(rows), header=True)) == rows


@pytest.mark.parametrize(
    "text",
    [
        '{"people": [{"id": 1}, {"id": 2}]}',
        '{\n "count": 2,\n "data": {"items": [\n{"id": 1},\n{"id": 2}]}\n}',
        '{"people": [\n{"id": 1},\n{"id": 2}]}',
        '{\n "id": 1\n}\n{\n "id": 2\n}',
        '[{"id": 1}]\n[{"id": 2}]',
    ],
)
def test_json_in_its_usual_shapes(tmp_path, text):
    assert cells(read(tmp_path, text, "a.json")) == cells(read(tmp_path, text, "a.txt")) == [["id"], ["1"], ["2"]]


def test_an_object_with_an_id_is_a_record_whatever_it_holds(tmp_path):
    assert read(tmp_path, '{"id": 7, "orders": [{"n": 1}]}', "a.json")["id"].to_list() == ["7"]


def test_a_table_is_chosen_in_a_zip_file_and_in_json(tmp_path):
    assert read(tmp_path, zipped({"x/a.csv": "id\n1", "x/b.csv": "id\n2"}), "a.zip", table="b").item() == "2"
    assert read(tmp_path, '{"a": [{"id": 1}], "b": [{"id": 2}]}', "a.json", table="b").item() == "2"
    with pytest.raises(InputError, match="is one table"):
        read(tmp_path, CLEAN, table="b")


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "a.parquet", "a.xlsx"])
def test_standard_input_takes_any_format(tmp_path, monkeypatch, name):
    write_table(pl.DataFrame(ROWS, HEADER, orient="row"), tmp_path / name)
    with (tmp_path / name).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert cells(read_table("-")) == [HEADER, *ROWS]


def test_an_export_that_is_only_called_xls_is_read_as_the_text_that_it_is(tmp_path):
    assert cells(read(tmp_path, FORMS["tabs"], "a.xls")) == [HEADER, *ROWS]


def test_quotes_are_checked_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1)
    assert cells(read(tmp_path, CLEAN)) == [HEADER, *ROWS]
    assert read(tmp_path, CLEAN + '9,"a" b "c",x,1\n')["name"][-1] == '"a" b "c"'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,name\n1,Bob\n2,Doe, Ann\n3,Al\n", "line 3: 3 cells, but the header on line 1 has 2"),
        ("a.csv", 'id,name\n1,Bob\n2,"Doe, A', "line 3: the quote"),
        ("a.csv", "Bob,bob@example.org\nAl,al@example.org\n", "no header"),
        ("a.csv", CLEAN.encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "unfinished gzip"),
        ("a.jsonl", '{"id": 1}\n{"id": \n', "line 2"),
        ("a.jsonl", '{"id": 1}\n[1]\n', "line 2 is not an object"),
        ("a.jsonl", '{"id": "\\ud800"}\n', "surrogate"),
        ("a.jsonl", '{"\\ud800": "a"}\n', "surrogate"),
        ("a.jsonl", '{"id": ["\\ud800"]}\n', "surrogate"),
        ("a.jsonl", '{"a.b": 1, "a": {"b": 2}}\n', "Rename one"),
        ("a.parquet", CLEAN, "cannot be read as Parquet"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<a"}), "cannot be read as a workbook"),
        ("a.xlsx", zipped({"a.csv": CLEAN})[:-30], "unfinished zip"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        ("a.xls", "<html><table><tr><td>id", "is an HTML page"),
        ("a.csv", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "is a PDF document"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40), "Portable Network Graphics"),
        ("a.txt", '<?xml version="1.0"?>\n<people/>', "is an XML document"),
        ("a.docx", zipped({"word/document.xml": ""}), "is a Word document"),
        ("a.zip", zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "'a.csv', 'b.csv'. Choose with --table"),
        ("a.zip", zipped({"a.png": ""}), "holds no table"),
        ("a.json", '{"people": [{"a": 1}], "firms": [{"a": 2}]}', "'people', 'firms'. Choose with --table"),
        ("a.json", '{"name": {"0": "Al", "1": "Bo"}, "city": {"0": "Cork", "1": "Hull"}}', "orient='records'"),
        ("a.json", '{"id": [1, 2], "name": ["Al", "Bo"]}', "orient='records'"),
        ("a.json", '{"columns": ["name"], "data": [["Al"], ["Bo"]]}', "orient='records'"),
        ("a.json", '[\n{"id": 1},\n{"id": }\n]', "line 3"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path, content, name)
    assert name in str(refusal.value)


def test_a_missing_file_and_a_wrong_object_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="got dict"):
        read_table({"id": [1]})


@pytest.mark.parametrize(
    "text",
    [
        "zip,name\n---,----\n02134,Al\n00501,Bo\n\n(2 rows affected)\n",
        " zip | name\n-----+-----\n 02134 | Al\n 00501 | Bo\n(2 rows)\n",
        "| zip | name |\n|:--|--:|\n| 02134 | Al |\n| 00501 | Bo |\n",
        'zip,name\n="02134",Al\n"=""00501""",Bo\n',
    ],
)
def test_what_consoles_and_exporters_put_around_the_values_is_no_data(tmp_path, text):
    table = read(tmp_path, text).select(pl.all().str.strip_chars())
    assert cells(table) == [["zip", "name"], ["02134", "Al"], ["00501", "Bo"]]


def test_json_keeps_the_spelling_of_numbers_and_flattens_objects(tmp_path):
    lines = [
        '{"id": 12345678901234567890123, "price": 1.50, "at": {"city": "Cork"}, "tags": "a", "ok": true}',
        '{"id": "x", "price": null, "tags": ["b", 2, null], " late ": ""}',
    ]
    expected = [
        ["id", "price", "at.city", "tags", "ok", "late"],
        ["12345678901234567890123", "1.50", "Cork", ["a"], "true", None],
        ["x", None, None, ["b", "2"], None, None],
    ]
    assert cells(read(tmp_path, "\r\n\r\n".join(lines), "a.jsonl")) == expected
    assert cells(read(tmp_path, "[\n" + ",\n".join(lines) + "]", "a.json")) == expected


TYPED = {
    "whole": [1.0, float("nan")],
    "big": [2**62 + 1, 0],
    "price": [1.5, 2.0],
    "ok": [True, False],
    "born": [datetime.datetime(1980, 3, 14), None],
    "seen": [datetime.datetime(2020, 1, 2, 3, 4, 5), None],
    "tags": [["a", "b"], None],
    "codes": [[1, 2], []],
    "name": ["NA", None],
    "nothing": [None, None],
}
AS_TEXT = [
    (
        "1",
        "4611686018427387905",
        "1.5",
        "true",
        "1980-03-14",
        "2020-01-02 03:04:05",
        ["a", "b"],
        ["1", "2"],
        "NA",
        None,
    ),
    (None, "0", "2", "false", None, None, None, [], None, None),
]


def test_typed_tables_become_the_same_text(tmp_path):
    pl.DataFrame(TYPED).write_parquet(tmp_path / "a[1].parquet")
    for source in (pl.DataFrame(TYPED), pl.LazyFrame(TYPED), pd.DataFrame(TYPED), tmp_path / "a[1].parquet"):
        assert read_table(source).rows() == AS_TEXT


def test_pandas_keeps_a_named_index_and_nullable_types():
    frame = pd.DataFrame(
        {
            "id": ["a", "b"],
            "big": pd.array([2**62 + 1, None], dtype="Int64"),
            "kind": pd.Categorical(["x", None]),
            7: [1, "two"],
        }
    )
    expected = [["id", "big", "kind", "7"], ["a", "4611686018427387905", "x", "1"], ["b", None, None, "two"]]
    assert cells(read_table(frame.set_index("id"))) == expected


def test_structs_become_columns():
    assert cells(read_table(pl.DataFrame({"at": [{"city": "Cork", "n": 4}]}))) == [["at.city", "at.n"], ["Cork", "4"]]


def test_reading_a_file_imports_no_heavy_library(tmp_path):
    read(tmp_path, CLEAN)
    script = (
        "import sys; from graphres.inputs import config, labels, references, systems, tables;"
        "tables.read_table(sys.argv[1]); print({'pandas', 'sklearn', 'rispy', 'xlsxwriter'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "table.csv"], text=True) == "set()\n"


texts = st.text(st.sampled_from(list("ab 01,;|\t\"'\\\r\n=[]é中😀_x")), min_size=1, max_size=8)


@seeded
@given(
    rows=st.lists(st.tuples(texts | st.none(), texts, st.lists(texts, max_size=2)), min_size=1, max_size=6),
    extension=st.sampled_from(["csv", "tsv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "xlsx"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, rows, extension):
    schema = {"a": pl.String, "b": pl.String, "list": pl.List(pl.String)}
    frame = pl.DataFrame(rows, schema, orient="row").with_row_index("id").cast({"id": pl.String})
    path = tmp_path_factory.getbasetemp() / f"written.{extension}"
    write_table(frame, path)
    assert cells(read_table(path)) == cells(frame)


@seeded
@given(
    rows=st.lists(st.tuples(texts, texts), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_gives_back_the_values(tmp_path_factory, rows, separator, encoding):
    assume(not any(re.match(r"'+\s*=", cell) for row in rows for cell in row))
    table = [["id", "a", "b"], *([str(number), *row] for number, row in enumerate(rows))]
    assert cells(read(tmp_path_factory.getbasetemp(), saved(table, separator, "\r\n").encode(encoding))) == table


json_values = st.recursive(
    texts | st.none() | st.integers(), lambda x: st.lists(x) | st.dictionaries(texts, x), max_leaves=5
)


@seeded
@given(
    content=st.binary(max_size=40)
    | st.lists(texts, max_size=8).map("".join)
    | st.lists(st.dictionaries(texts, json_values).map(json.dumps), max_size=3).map("\n".join),
    extension=st.sampled_from(["csv", "jsonl"]),
)
def test_any_content_is_read_as_text_or_refused(tmp_path_factory, content, extension):
    try:
        table = read(tmp_path_factory.getbasetemp(), content, f"any.{extension}")
    except InputError as refusal:
        assert f"any.{extension}" in str(refusal)
    else:
        assert set(table.dtypes) <= {pl.String(), pl.List(pl.String)}
