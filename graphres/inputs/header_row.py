"""Which row of a CSV file or a sheet names the columns. A record that was taken for it would be lost."""

import re
from collections.abc import Sequence
from statistics import median_low

from graphres.core import progress
from graphres.core.errors import InputError
from graphres.core.missing import NULLS
from graphres.inputs.headers import Row, is_filled, listed

#: The header is among this many rows from the top, empty ones not counted.
TOP_ROWS = 30
#: An e-mail address, a date and a long number.
NEVER_NAMES = (r"[^@\s]{1,64}@[\w-]+\.[\w.-]+", r"\d{1,4}[-./]\d\d?[-./]\d{1,4}", r"\d{5,}")
#: Words that column names are made of.
NAME_WORDS = frozenset(
    re.findall(
        r"\w+",
        """id key no nr number code ref name names first last middle given family full surname forename title
        e mail email phone telephone tel mobile address street line city town state county country region zip postcode
        postal date year born birth of dob age sex gender company organisation organization employer business customer
        client contact vendor supplier account person product item brand model manufacturer category type description
        text notes note url website author authors journal venue artist album price amount status source label value
        job role department school location place nom prénom prenom adresse ville pays société vorname nachname firma
        straße strasse ort stadt land nombre apellido apellidos dirección ciudad país empresa nome cognome cidade città
        naam plaats navn namn nazwa imię nazwisko miasto jméno město имя фамилия название город адрес
        姓名 名称 地址 城市 氏名 名前 住所 이름 주소""",
    )
)
#: A name that is all of such words outweighs two cells that only resemble the values below them.
SURE_NAME = 3


def header_row(top: Sequence[Row], origin: str, stated: bool = False) -> int:
    """The first of these non-empty rows that names more than half of the columns. Rows above it are a title.

    Unless it is `stated` that there is a header, one that looks like a record is refused.
    """
    if not top:
        raise InputError(f"{origin} is empty.")
    filled = [[at for at, cell in enumerate(row) if is_filled(cell)] for row in top]
    margin = min(cells[0] for cells in filled)
    width = median_low(cells[-1] + 1 - margin for cells in filled[len(top) // 2 :])
    # The first column counts as named even when it is not: pandas and R put their row numbers there.
    counts = [len({margin, *cells}) for cells in filled]
    header = next((row for row, count in enumerate(counts) if 2 * count > width), 0)
    if header + 2 < len(top) and counts[header] < counts[header + 1]:
        # Names of groups of columns, or a line such as "Printed, 2 May", with the real names below.
        below_is_header = not _has_number(top[header + 1]) and all(map(_has_number, top[header + 2 :]))
        header += below_is_header and _votes(top, header + 1) > 0
    if header and not _has_number(top[header - 1]) and _votes(top, header) <= 0 < _votes(top, header - 1):
        # A header that leaves most columns unnamed. One name alone is a title, unless it is surely a column's.
        header -= len(filled[header - 1]) > 1 or _is_made_of_name_words(top[header - 1][filled[header - 1][0]] or "")
    if not stated and header + 1 < len(top):
        _refuse_record(top, header, origin)
    if header:
        progress.say(f"{origin}: skipped the title {listed([top[0][filled[0][0]] or ''])} above the header.")
    return header


def _has_number(row: Row) -> bool:
    return any((cell or "").strip()[:1].isdigit() for cell in row)


def _refuse_record(top: Sequence[Row], header: int, origin: str) -> None:
    names, votes = [(cell or "").strip() for cell in top[header]], _votes(top, header)
    shown = listed(filter(None, names), 4)
    has_value = any(
        re.fullmatch(shape, name) and re.fullmatch(shape, (value or "").strip())
        for name, value in zip(names, top[header + 1], strict=False)
        for shape in NEVER_NAMES
    )
    if has_value or votes < 0:
        raise InputError(
            f"{origin} seems to have no header: {shown} looks like a record. "
            "If it is one, pass --no-header. If it names the columns, pass --header."
        )
    if votes == 0:
        progress.say(f"{origin}: took {shown} for the header. If that is a record, pass --no-header.")


def _votes(top: Sequence[Row], row: int) -> int:
    """Above 0 if the row differs from those below it as names do, and below 0 if it is like them."""
    names = [(cell or "").strip() for cell in top[row]]
    if len(names) > 1 and names == [str(number) for number in range(len(names))]:
        return SURE_NAME  # pandas numbers columns that have no names
    below = [other for other in top[row + 1 :] if other != top[row]]
    columns = (
        [value for other in below if at < len(other) and (value := (other[at] or "").strip()) not in ("", *NULLS)]
        for at in range(len(names))
    )
    return sum(_vote(name, values) for name, values in zip(names, columns, strict=True) if name not in ("", *NULLS))


def _vote(cell: str, values: list[str]) -> int:
    def share(pattern: str) -> float:
        return sum(re.search(pattern, value[:200]) is not None for value in values) / len(values)

    cell = cell[:200]
    if cell in values:
        return -1
    if _is_made_of_name_words(cell):
        return SURE_NAME
    if not values:
        return 0
    if re.fullmatch(r"(19|20)\d\d", cell):
        return -int(share(r"^(19|20)\d\d$") > 0.5)  # a table may have a column for each year
    if re.search(r"\d", cell):
        is_alike = _shape(cell) in map(_shape, values) or (not cell[0].isalpha() and share(r"\d") > 0.5)
        return -1 if is_alike else 0
    if share(r"\d") == 1 or (share("@") == 1 and "@" not in cell) or ("_" in cell and share("_") == 0):
        return 1
    if any(is_cased(cell) and not any(map(is_cased, values)) for is_cased in (str.islower, str.isupper)):
        return 1
    words = _words(cell)
    return -int(" " in cell and share(" ") > 0.5 and 2 * sum(word in NAME_WORDS for word in words) < len(words))


def _is_made_of_name_words(cell: str) -> bool:
    """`Last Name`, `customerID` and `address2` are. `Kansas City` is not."""
    words = _words(cell)
    if not words or cell.strip()[0].isdigit():
        return False
    return NAME_WORDS.issuperset(words) and words not in (["no"], ["e"]) or words[-1] in ("id", "name")


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:200]).lower())


def _shape(cell: str) -> str:
    """`a9-9` for `AB12-345`."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell[:200]))
