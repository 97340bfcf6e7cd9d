"""Files that hold no table that graphres reads. They are called by their name."""

import re
from contextlib import suppress

from graphres.core.errors import InputError
from graphres.inputs.content import Content

READ = "Give CSV, JSON, Parquet, a workbook (xlsx, xls, ods), a database (SQLite, DuckDB) or a bibliography."

BY_SUFFIX = {
    ".xlsb": "a binary Excel workbook",
    ".numbers": "an Apple Numbers document",
    ".docx": "a Word document",
    ".doc": "a Word document",
    ".pptx": "a PowerPoint presentation",
    ".odt": "an OpenDocument text",
    ".mdb": "an Access database",
    ".accdb": "an Access database",
    ".dbf": "a dBase table",
    ".sav": "an SPSS data set",
    ".dta": "a Stata data set",
    ".sas7bdat": "a SAS data set",
    ".rds": "an R object",
    ".rdata": "an R workspace",
    ".feather": "an Arrow file",
    ".arrow": "an Arrow file",
    ".pkl": "a Python pickle",
    ".pickle": "a Python pickle",
    ".sql": "an SQL script",
    ".yaml": "a YAML document",
    ".yml": "a YAML document",
    ".tar": "a tar archive",
    ".tgz": "a tar archive",
    ".zst": "a Zstandard archive",
}
#: Text that would otherwise be taken for a table of one column.
BY_START = {
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"(?i)\s*<(!doctype html|html|head|body|table|meta)\b": "an HTML page",
    rb"\s*<(\?xml|\w[\w:.-]*(\s[^<>]*)?>\s*<)": "an XML document",
    rb"(?i)BEGIN:VCARD": "a vCard address book",
    rb"%0 [A-Z]": "an EndNote tagged export, and EndNote can also export RIS",
    rb"version https://git-lfs": "a Git LFS pointer, whose file was not fetched",
}
#: Shorter signatures also begin ordinary text, as `BM` begins `BMI`.
SIGNATURE_BYTES = 3


def refuse_by_suffix(content: Content) -> None:
    if kind := BY_SUFFIX.get(content.suffix):
        raise _refusal(content.origin, kind)


def refuse_by_start(text: bytes, origin: str) -> None:
    for start, kind in BY_START.items():
        if re.match(start, text[:1000]):
            raise _refusal(origin, kind)


def refuse_binary(content: Content) -> None:
    """For bytes that are no text."""
    refuse_by_start(content.data, content.origin)
    if re.search(rb"[\x00-\x08]", content.data[:1000]):
        import puremagic

        with suppress(puremagic.PureError):
            for found in puremagic.magic_string(content.data):
                if len(found.byte_match.strip(b"\0")) >= SIGNATURE_BYTES and found.name:
                    raise _refusal(content.origin, f"of the type {found.name!r}")


def _refusal(origin: str, kind: str) -> InputError:
    return InputError(f"{origin} is {kind}. That is not read. {READ}")
