"""How large an input may be. Each limit is far above real use, and is checked before the memory is spent."""

import polars as pl

from graphres.core.errors import InputError

MIB = 2**20
CELL_BYTES = 16 * MIB
LINE_BYTES = 64 * MIB
FILE_BYTES = 4096 * MIB
COLUMNS = 2_000
CELLS = 500_000_000
#: A table is held as a full rectangle, however few of its cells are filled. So a small file may not span too many.
CELLS_IN_ANY_FILE = 30_000_000
CELLS_PER_BYTE = 5
NESTING = 32
#: Real tables shrink 3 to 30 times. Up to `ALWAYS_UNPACKED`, any ratio is harmless.
EXPANSION = 100
ALWAYS_UNPACKED = 128 * MIB


def check_unpacked(size: int, packed: int, origin: str) -> None:
    """Refuse a file of `packed` bytes that holds `size` bytes or more."""
    if size > FILE_BYTES:
        raise InputError(f"{origin} holds more than {FILE_BYTES // MIB:,} MiB, the limit for one file. Split it.")
    if size > max(ALWAYS_UNPACKED, EXPANSION * packed):
        raise InputError(
            f"{origin} unpacks to more than {EXPANSION} times its size, the limit for a compressed file. "
            "If it is a real table, give it as plain CSV."
        )


def check_lines(data: bytes, origin: str) -> None:
    for start in range(0, len(data) - LINE_BYTES, LINE_BYTES // 4):
        if all(data.find(end, start, start + LINE_BYTES) < 0 for end in (b"\n", b"\r")):
            raise InputError(f"{origin} has a line longer than the limit of {LINE_BYTES // MIB} MiB.")


def most_cells(file_bytes: int) -> int:
    return min(CELLS, max(CELLS_IN_ANY_FILE, CELLS_PER_BYTE * file_bytes))


def check_shape(rows: int, columns: int, origin: str, file_bytes: int = FILE_BYTES) -> None:
    cells = most_cells(file_bytes)
    if columns > COLUMNS:
        raise InputError(f"{origin} has {columns:,} columns, and the limit is {COLUMNS:,}.")
    if rows * columns > cells:
        raise InputError(
            f"{origin} spans {rows:,} rows of {columns:,} columns, and the limit for its size is {cells:,} cells."
        )


def check_nesting(depth: int, origin: str) -> None:
    if depth > NESTING:
        raise too_deep(origin)


def too_deep(origin: str) -> InputError:
    return InputError(f"{origin} has values nested deeper than the limit of {NESTING} levels.")


def cell_bytes(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.len_bytes().cast(pl.Int64)
    return column.list.eval(pl.element().str.len_bytes().cast(pl.Int64)).list.sum()


def check_cells(table: pl.DataFrame, origin: str) -> None:
    for column in (column for column in table if column.estimated_size() > CELL_BYTES):
        if len(over := (cell_bytes(column) > CELL_BYTES).arg_true()):
            raise InputError(
                f"{origin}, record {over[0] + 1:,}: the cell in column {column.name!r} is larger than the limit of "
                f"{CELL_BYTES // MIB} MiB."
            )
