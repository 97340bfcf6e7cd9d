"""Which attribute names the entity, where the user has not said."""

from graphres.tables.attributes import Group
from graphres.tables.kinds import text
from graphres.tables.vocabulary import given_names_of_all_countries

#: Two merits that round to one multiple of this are as good, and the first of the two columns is taken.
MERIT_STEP = 0.4
#: A column of words only sorts the rows if it has less than this share of the values of one that could name them.
SORTING = 0.6
#: Names are people's if more than this share begin or end with a given name, or are a few Han characters.
PERSONAL = 0.55
_HAN_NAME = r"^\p{Han}( ?\p{Han}){1,3}$"
#: Only a person, an organisation or a site has these.
_CONTACTS = {"address", "phone", "email", "postcode"}
_WORDED = ("person", "firm", "text", "name")
#: Without a name, a row goes by one of these kinds or meanings.
_NAMING_KINDS, _NAMING_MEANINGS = ("email", "url", "phone", "address"), ("description", "identifier", "account")


def naming_group(groups: list[Group]) -> Group:
    candidates = _fitting_topic(groups) or [group for group in groups if not _only_sorts(group, groups)]
    return max(candidates or groups, key=lambda group: round(group.naming_merit / MERIT_STEP))


def are_people(naming: Group, groups: list[Group]) -> bool:
    """Whether short names that are no English people's are people's all the same."""
    if any(group.meaning in ("born", "sex") for group in groups):
        return True
    if not any(group.kind in _CONTACTS for group in groups):
        return False
    names = text.plain_words(naming.lead.sample).str.strip_chars()
    first, last = (names.str.extract(pattern) for pattern in (r"^([a-z]+) ", r" ([a-z]+)$"))
    given = max(text.mean(word.is_in(given_names_of_all_countries().implode())) for word in (first, last))
    return max(given, text.share(names, _HAN_NAME)) > PERSONAL


def _fitting_topic(groups: list[Group]) -> list[Group]:
    """Where no header says "name", the other columns can show what the rows are: homes, branches, jobs or parts.

    A firm beside a job title or a part number is then a party to the row, and not its subject.
    """
    meanings, kinds = {group.meaning for group in groups}, {group.kind for group in groups}
    if any(group.lead.hint.naming and group.lead.hint.kind != "firm" and group.meaning == "name" for group in groups):
        return []
    if "rooms" in meanings and "name" not in meanings:
        return [group for group in groups if group.kind == "address"]
    if "address" in kinds and all(group.meaning == "brand" for group in groups if group.kind in _WORDED):
        return [group for group in groups if group.meaning == "brand"]
    if kinds & _CONTACTS or "person" in kinds:
        return []
    if "position" in meanings:
        return [group for group in groups if group.meaning == "position"]
    if meanings & {"model", "article"}:
        return [one for one in groups if one.meaning in ("description", "product") and one.kind in ("text", "name")]
    return []


def _only_sorts(group: Group, groups: list[Group]) -> bool:
    """As a plan does beside an email address, a unit beside a description, or a clinic beside its doctors."""
    if group.lead.hint.naming:
        return False
    if group.kind in ("name", "category"):
        rivals = [one for one in groups if one.kind in _NAMING_KINDS or one.meaning in _NAMING_MEANINGS]
    else:
        rivals = [one for one in groups if (group.kind, one.kind, one.meaning) == ("firm", "person", "associate")]
    return any(group.distinct < SORTING * one.distinct * one.filled for one in rivals if one.kind != "prose")
