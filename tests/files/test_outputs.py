"""Output files appear whole, replace no input, and keep text as text."""

import csv
import gzip
import os
import subprocess
import sys
import zipfile

import polars as pl
import pytest

from graphres.core import progress
from graphres.core.errors import InputError
from graphres.inputs.tables import read_table
from graphres.inputs.writers import check_output, check_table, whole_file, write_table

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and resource limits")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


FULL_DISK = """
import resource, sys, polars as pl
from graphres.core.errors import GraphresError
from graphres.inputs.writers import write_table
frame = pl.select(id=pl.int_range(20_000).hash().cast(pl.String))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for path in sys.argv[1:]:
    try:
        write_table(frame, path)
    except GraphresError as error:
        print(error)
"""


@posix
def test_a_disk_that_fills_up_is_reported_and_leaves_no_file(tmp_path):
    names = [f"out.{extension}" for extension in ("csv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "xlsx")]
    paths = [tmp_path / name for name in names]
    said = subprocess.check_output(
        [sys.executable, "-c", FULL_DISK, *paths], text=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    assert [line.partition(":")[0] for line in said.splitlines()] == [f"Cannot write {path}" for path in paths]
    assert not list(tmp_path.iterdir())


@posix
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_table(pl.DataFrame({"id": ["a"]}), tmp_path / "link.csv")
    assert (tmp_path / "real.csv").read_text() == "id\na\n"
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


@posix
def test_an_input_is_never_the_output_under_any_name(tmp_path):
    given = tmp_path / "in.csv"
    given.write_text("id\n")
    (tmp_path / "soft.csv").symlink_to(given)
    (tmp_path / "hard.csv").hardlink_to(given)
    for name in ("in.csv", "soft.csv", "hard.csv", f"../{tmp_path.name}/in.csv"):
        with pytest.raises(InputError, match="also an input"):
            check_output(tmp_path / name, [pl.DataFrame(), None, str(given)])
    check_output(tmp_path / "out.csv", [given, tmp_path])
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent/out.csv", "does not exist"),
        ("pages", "is a folder"),
        ("pages/Al/1.html", "among the pages"),
        ("x" * 300 + ".csv", "Cannot write"),
    ],
)
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name, cause):
    (tmp_path / "pages" / "Al").mkdir(parents=True)
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name, [tmp_path / "pages"] if "Al" in name else [])


@pytest.mark.parametrize("name", ["out", "out.txt", "out.gz", "out.xlsx.gz"])
def test_a_name_without_a_format_is_refused(name):
    with pytest.raises(InputError, match="Cannot tell a format"):
        check_table(name)


def test_gzip_is_really_gzip(tmp_path):
    write_table(pl.DataFrame({"id": ["a"], "tags": [["é", "b"]]}), tmp_path / "OUT.TSV.GZ")
    assert gzip.decompress((tmp_path / "OUT.TSV.GZ").read_bytes()).decode() == 'id\ttags\na\t"[""é"",""b""]"\n'


def test_a_sheet_holds_strings_and_no_formula_link_or_markup(tmp_path):
    values = ["=1+1", "{=A1}", "+1", "007", "https://example.org", "<r><t>x</t></r>", "<r></c><f>1</f></r>", "_x0041_"]
    write_table(pl.DataFrame({"=name": values, "confidence": 0.5}), tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx").to_dict(as_series=False) == {"=name": values, "confidence": ["0.5"] * 8}
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet and "hyperlink" not in sheet and "<v>0.5</v>" in sheet


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(pl.DataFrame({"a": ["x" * 32_768]}), "32,768 characters"), (pl.select(a=pl.int_range(2**20)), "1,048,576 rows")],
)
def test_what_excel_would_cut_off_is_refused(tmp_path, frame, cause):
    with pytest.raises(InputError, match=cause):
        write_table(frame, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


RUN = [
    "=1+1",
    " \t=A1",
    "+SUM(A1:A9)",
    '-HYPERLINK ("http://example.org")',
    "@SUM(1+1)*cmd|' /C calc'!A0",
    "-2+3+cmd|' /C calc'!A0",
    "+'C:\\[book.xlsx]Sheet1'!A1",
    "'=already",
]
SAFE = [
    "+44 (0)20 7946 0000",
    "+1 555 0100 ext (2)",
    "-12.5",
    "-",
    "@ada",
    "@ada (work)",
    "- a note!",
    "a=b",
    "'t Hart",
]


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
def test_csv_runs_no_formula_and_is_read_back_exactly(tmp_path, name, separator):
    frame = pl.DataFrame({"name": "x", "=note": [*RUN, *SAFE, None]})
    with progress.journal(quiet=True) as journal:
        write_table(frame, tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        written = [row[1] for row in csv.reader(file, delimiter=separator)]
    assert written == ["'=note", *("'" + value for value in RUN), *SAFE, ""]
    assert journal.notices[0].startswith(f"{len(RUN) + 1} values")
    assert read_table(tmp_path / name).equals(frame)


def test_other_formats_stay_exact(tmp_path):
    write_table(pl.DataFrame({"note": RUN}), tmp_path / "out.jsonl")
    assert pl.read_ndjson(tmp_path / "out.jsonl")["note"].to_list() == RUN
    assert read_table(tmp_path / "out.jsonl")["note"].to_list() == RUN
