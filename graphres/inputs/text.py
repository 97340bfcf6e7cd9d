"""Text as UTF-8. A code page is never guessed: a few names fit several of them equally well."""

import codecs

from graphres.core import progress
from graphres.core.errors import InputError

#: In order of trust: the first that fits all the bytes is taken. UTF-16 and UTF-32 fit only with their BOM.
UNICODE = ["utf_8", "utf_16", "utf_32"]
#: For files of settings and of ids. There, a wrong letter names a column or an id that does not exist, and is caught.
WESTERN = "cp1252"
NO_TEXT = "is no text, unless it is UTF-16 without a BOM. Then pass --encoding utf-16-le."
ADVICE = (
    "Save it as UTF-8, or name its encoding: --encoding cp1252 for Excel in western Europe and the Americas, "
    "or cp1250, iso8859-2, cp1251, gbk, shift_jis and so on."
)


def as_utf8(data: bytes, origin: str, encoding: str | None = None) -> bytes:
    """The text with no BOM. `encoding` is for bytes that are not Unicode. Those that are UTF-8 are not copied."""
    from charset_normalizer import from_bytes

    # A sample of one byte turns off the guessing by language, which takes a table of foreign names for noise.
    found = from_bytes(data, steps=1, chunk_size=1, cp_isolation=_allowed(encoding), preemptive_behaviour=False).best()
    if found is None:
        raise InputError(_refusal(data, origin, encoding))
    if not found.encoding.startswith("utf"):
        progress.say(f"{origin} is not UTF-8, so it was read as {encoding}.")
    text = data if found.encoding == "utf_8" else str(found).encode()
    if is_binary(text):
        raise InputError(f"{origin} {NO_TEXT}")
    return text.removeprefix(codecs.BOM_UTF8)


def is_binary(data: bytes) -> bool:
    """Fixed-width exports leave a NUL here and there. UTF-16 without its BOM has one in every other byte."""
    return 5 * data[:4096].count(0) > len(data[:4096])


def _allowed(encoding: str | None) -> list[str]:
    if encoding is None:
        return UNICODE
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252, cp1251, gbk or shift_jis.") from None
    # The bytes of these can pass for UTF-8.
    return [name] if name.endswith(("-le", "-be")) or name.startswith("iso2022") else [*UNICODE, name]


def _refusal(data: bytes, origin: str, encoding: str | None) -> str:
    """Names the first line that does not fit."""
    try:
        data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if is_binary(data):
            return f"{origin} {NO_TEXT}"
        lines = data[: error.start + 1].splitlines()
        place = f"{origin}, line {len(lines):,}"
        if encoding is None and not all(map(bytes.isascii, lines[:-1])):
            return f"{place} is not UTF-8, though lines above it are. No --encoding fits both: save it all as UTF-8."
        return f"{place} is not {encoding or 'UTF-8'}. {ADVICE}"
    return f"{origin} cannot be read as {encoding or 'UTF-8'}. {ADVICE}"
