"""Which attribute names the entity, where the user has not said."""

from graphres.tables.attributes import Group
from graphres.tables.kinds import text
from graphres.tables.vocabulary import all_given_names

#: Two merits that round to one multiple of this are as good, and the first of the two columns is taken.
MERIT_STEP = 0.4
#: Where no header says anything, people or firms that come first have this much more merit.
LEADING = 0.5
#: A column of words only sorts the rows if it has less than this share of the values of one that could name them.
SORTING = 0.6
#: Names are people's if more than this share begin or end with a given name, or are a few Han characters.
PERSONAL = 0.55
_HAN_NAME = r"^\p{Han}( ?\p{Han}){1,3}$"
_CHINESE_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余張劉陳楊黃趙吳"
_CHINESE_NAME = rf"^[{_CHINESE_SURNAMES}]( ?\p{{Han}}){{1,2}}$"
#: Only a person, an organisation or a site has these.
_CONTACTS = {"address", "phone", "email", "postcode"}
_WORDED = ("person", "firm", "text", "name")
#: Without a name, a row goes by one of these kinds or meanings.
_NAMING_KINDS, _NAMING_MEANINGS = ("email", "url", "phone", "address"), ("description", "identifier", "account")


def naming_group(groups: list[Group]) -> Group:
    candidates = _fitting_topic(groups) or [group for group in groups if not _only_sorts(group, groups)]
    first = next((group for group in groups if group.kind in _WORDED), groups[0])
    leads = first.kind in ("person", "firm") and not any(group.meaning for group in groups)

    def merit(group: Group) -> int:
        return round((group.naming_merit + LEADING * (leads and group is first)) / MERIT_STEP)

    return max(candidates or groups, key=merit)


def are_people(naming: Group, groups: list[Group]) -> bool:
    """Whether short names that are no English people's are people's all the same."""
    names = text.plain_words(naming.lead.sample).str.strip_chars()
    if any(group.meaning in ("born", "sex") for group in groups) or text.share(names, _CHINESE_NAME) > PERSONAL:
        return True
    if not any(group.kind in _CONTACTS for group in groups):
        return False
    first, last = (names.str.extract(pattern) for pattern in (r"^([a-z]+) ", r" ([a-z]+)$"))
    given = max(text.mean(word.is_in(all_given_names().implode())) for word in (first, last))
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
