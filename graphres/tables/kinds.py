"""What a column holds, judged from its values alone: the header is never read."""

import polars as pl

from graphres.tables import spelling

KINDS = (
    "name", "firm", "address", "date", "phone", "email", "code", "number", "coordinate", "list", "text", "category",
    "year", "ignore",
)  # fmt: skip
NUMERIC = ("number", "year", "coordinate")
LEGAL_FORM = (
    r"\b(inc|llc|llp|ltd|limited|corp|corporation|co|company|plc|gmbh|ag|kg|s\.?a|sarl|sas|s\.?r\.?l|s\.?p\.?a|s\.?l"
    r"|b\.?v|n\.?v|oy|ab|pty|ltda|ooo|group|holdings?)\.?$"
)
UUID = r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"


def kind_of(values: pl.Series, is_list: bool) -> str:
    """The kind of a sample of folded values, none of them null."""

    def share(pattern: str) -> float:
        return _mean(values.str.contains(pattern))

    if values.is_empty() or (share(UUID) > 0.9 and values.is_unique().all()):
        return "ignore"
    if is_list or (share(r"\w ?(;|\||\*\*) ?\w") > 0.3 and share(spelling.POINT) < 0.3):
        return "list"
    if share(r"^\S+@\S+\.\w+$") > 0.6:
        return "email"
    if share(spelling.POINT) > 0.6 or _are_degrees(values):
        return "coordinate"
    if _mean(spelling.dates(values, True).str.contains(r"^(1[5-9]|20)?\d\d(0\d|1[0-2])[0-3]\d$")) > 0.6:
        return "date"
    if (
        share(r"^\+?[\s().\-/]*(\d[\s().\-/]*){7,15}((x|ext)\W*\d+)?$") > 0.7
        and share(r"^[+(]|\d[ \-/.]\d+[ \-.]\d") > 0.2
    ):
        return "phone"
    if _mean(spelling.numbers(values).is_between(1500, 2100)) > 0.7 and share(r"\d[.,]\d*[1-9]") < 0.1:
        return "year"
    if _mean(spelling.numbers(values).is_not_null()) > 0.8 and share(r"^[a-z]+-?\d+[a-z]*$") < 0.3:
        return "code" if _are_serials(values) else "number"
    if values.n_unique() <= min(30, len(values) / 8):
        return "category"
    if share(r"\d") > 0.6 and share(r"^\S+( \S{1,4})?$") > 0.8 and share(r"(^| )[a-z]{4,}( |$)") < 0.3:
        return "code"
    return _kind_of_words(values)


def _kind_of_words(values: pl.Series) -> str:
    words = values.str.count_matches(r"\w+")
    if _mean(values.str.contains(r"^\d+\w?,? +\D|^\D+ \d{1,4} ?\w?(,|$)")) > 0.6 and _mean(words) < 10:
        return "address"
    if _mean(values.str.contains(LEGAL_FORM)) > 0.2 and 1.5 < _mean(words) < 7:
        return "firm"
    items = values.str.count_matches(r"[;|,]|\*\*") + 1
    if _mean(items > 1) > 0.5 and _mean(items > 2) > 0.2 and _mean(words) / _mean(items) < 2.7:
        return "list"
    return "name" if _mean((words <= 4) & ~values.str.contains(r"\d")) > 0.85 else "text"


def _are_degrees(values: pl.Series) -> bool:
    known = values.filter(~values.str.contains(r"^0([.,]0*)?$"))
    degrees = known.str.extract(r"^-?(?:1[0-7]\d|\d\d?)[.,](\d+)$").str.len_bytes()
    return _mean(degrees > 0) > 0.7 and _mean(degrees >= 4) > 0.25


def _are_serials(values: pl.Series) -> bool:
    """Whole numbers that name a thing: long ones of one width, unlike amounts. Near is not alike there."""
    whole = values.str.extract(r"^(\d+)(\.0)?$").drop_nulls()
    if len(whole) < 0.8 * len(values):
        return False
    widths = whole.str.len_bytes()
    usual = widths.mode().max()
    return _mean(widths >= 7) > 0.8 or _mean((widths == usual) & (widths >= 4)) > 0.85


def is_counter(values: pl.Series) -> bool:
    """Whether the values only count rows, as 1, 2, 3 or C0001, C0002 do, perhaps with gaps."""
    if len(values) < 5 or not values.head(1000).is_unique().all():
        return False
    counts = values.str.extract(r"^[^\d\s]{0,12}(\d{1,15})$").cast(pl.Int64)
    if counts.has_nulls() or not values.is_unique().all():
        return False
    return _mean(counts.sort().diff().drop_nulls() <= 2) > 0.7


def _mean(values: pl.Series) -> float:
    return float(values.cast(pl.Float64).fill_null(0).sum()) / max(len(values), 1)
