"""Past a limit, the refusal names it and comes before the memory is spent."""

import gzip
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import polars as pl
import pytest
import xlsxwriter

from graphres.inputs.limits import CELL_BYTES, COLUMNS, LINE_BYTES, MIB

READ_ALL = """
import sys
from graphres.core.errors import InputError
from graphres.inputs.tables import read_table
for path in sys.argv[1:]:
    try:
        print(read_table(path).shape)
    except InputError as error:
        print(error)
# Not ru_maxrss, which a process inherits from its parent.
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def write_oversized(folder):
    """Each file's name, and what its refusal must say."""
    names = [f"c{number}" for number in range(COLUMNS + 1)]
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"a,b\n" * MIB) * 500)
    (folder / "line.csv").write_bytes(b"id\n" + b"x" * (LINE_BYTES + 20 * MIB))
    (folder / "cell.csv").write_bytes(b"id,a\n1," + b"x" * (CELL_BYTES + 1))
    (folder / "cell.jsonl").write_text(json.dumps({"a": ["x" * (CELL_BYTES + 1)]}))
    (folder / "wide.csv").write_text(",".join(names))
    (folder / "wide.jsonl").write_text("\n".join(json.dumps({name: 1}) for name in names))
    (folder / "hollow.csv").write_text(",".join(names[:-1]) + "\n" * 240_000)
    (folder / "hollow.jsonl").write_text(json.dumps(dict.fromkeys(names[:-1], 1)) + "\n{}" * 240_000)
    (folder / "deep.jsonl").write_text('{"a":' * 40 + "1" + "}" * 40)
    (folder / "deeper.jsonl").write_text('{"a":' + "[" * 100_000 + "]" * 100_000 + "}")
    pl.LazyFrame().select(a=pl.repeat(True, 150_000_000)).sink_parquet(folder / "hollow.parquet", row_group_size=10**7)
    pl.select(a=pl.repeat("x" * MIB, 3000)).write_parquet(folder / "bomb.parquet")
    with xlsxwriter.Workbook(folder / "corner.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("ZZ1000000", "x")
    with zipfile.ZipFile(folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(130 * MIB))
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.csv", bytes(130 * MIB))
    (folder / "cell.ris").write_text("TY  - JOUR\nAB  - " + "x" * (CELL_BYTES + 1))
    with closing(sqlite3.connect(folder / "cell.db")) as database:
        database.execute(f"CREATE VIEW a AS SELECT hex(zeroblob({CELL_BYTES // 2 + 1})) AS a")
    return {
        "bomb.zip": "100 times its size",
        "cell.ris": "larger than the limit of 16 MiB",
        "cell.db": "larger than the limit of 16 MiB",
        "bomb.csv.gz": "100 times its size",
        "line.csv": "line longer than the limit",
        "cell.csv": "larger than the limit of 16 MiB",
        "cell.jsonl": "larger than the limit of 16 MiB",
        "wide.csv": "2,001 columns",
        "wide.jsonl": "2,001 columns",
        "hollow.csv": "cells",
        "hollow.jsonl": "cells",
        "hollow.parquet": "cells",
        "deep.jsonl": "32 levels",
        "deeper.jsonl": "32 levels",
        "bomb.parquet": "100 times its size",
        "corner.xlsx": "1,000,000 rows of 702 columns",
        "bomb.xlsx": "100 times its size",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux counts it")
def test_oversized_files_are_refused_in_little_memory(tmp_path):
    causes = write_oversized(tmp_path)
    *said, peak_kib = subprocess.check_output(
        [sys.executable, "-c", READ_ALL, *causes], cwd=tmp_path, text=True
    ).splitlines()
    for (name, cause), line in zip(causes.items(), said, strict=True):
        assert name in line and cause in line
    assert int(peak_kib) < 1024 * 1024
