"""A table's attributes: which columns each is read from, its kind, and its role. It is a part of the model."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from graphres.core.arrays import Plain
from graphres.core.errors import InputError
from graphres.tables.headers import DESCRIBES
from graphres.tables.kinds import KINDS, Comparison

#: What a table's rows are about.
SUBJECTS = ("person", "organisation", "site", "premises", "product", "work", "other")
#: The first two fields of a table of people.
GIVEN_NAME, SURNAME = range(2)
#: The second field of a table of premises.
HOUSE_NUMBER = 1


@dataclass(frozen=True)
class Part:
    """One column, as an attribute reads it."""

    column: str
    kind: str
    #: Whether a value is a list of alternatives, such as aliases or phone numbers.
    several: bool = False
    day_first: bool = True
    #: Hashes of the values that stand for "unknown" here.
    dummies: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    #: Each way that the attribute is written, as parts to join. A row may fill several, and the likest two count.
    spellings: list[list[Part]]
    role: str
    #: Whether it names the entity.
    naming: bool = False
    #: What its header suggested, or nothing.
    meaning: str = ""

    @property
    def columns(self) -> list[str]:
        return [part.column for spelling in self.spellings for part in spelling]

    @property
    def comparison(self) -> Comparison:
        return KINDS[self.kind].comparison


class Field(NamedTuple):
    """What is compared: an attribute, or one of the two parts of a person's name or of an address."""

    attribute: int
    part: int
    label: str


@dataclass(frozen=True)
class Layout:
    #: Those that name the entity come first, so that a word which several attributes repeat counts for them.
    attributes: list[Attribute]
    subject: str
    #: Of every column, also of those that no attribute reads.
    kinds: dict[str, str]
    #: The columns that are one attribute for a golden record.
    golden: dict[str, list[list[str]]]
    #: Whether the user said which columns name the entity, so that the others only support.
    told_identity: bool = False
    #: The columns that proved to describe only the row.
    set_aside: list[str] = field(default_factory=list)

    @cached_property
    def fields(self) -> list[Field]:
        fields = []
        for at, attribute in enumerate(self.attributes):
            labels = [attribute.name]
            if attribute.comparison == Comparison.PERSON:
                labels = [
                    part if attribute.naming else f"{part} in {attribute.name}" for part in ("given name", "surname")
                ]
            elif attribute.comparison == Comparison.ADDRESS:
                labels.append("house number" if attribute.name == "address" else f"number in {attribute.name}")
            fields += [Field(at, part, label) for part, label in enumerate(labels)]
        return fields

    @property
    def roles(self) -> dict[str, str]:
        roles = {column: attribute.role for attribute in self.attributes for column in attribute.columns}
        roles |= dict.fromkeys(self.set_aside, DESCRIBES)
        return {column: roles[column] for column in self.kinds if column in roles}

    def without(self, places: set[int]) -> "Layout":
        """These attributes describe only the row, and are not compared."""
        kept = [attribute for at, attribute in enumerate(self.attributes) if at not in places]
        columns = [column for at in sorted(places) for column in self.attributes[at].columns]
        return replace(self, attributes=kept, set_aside=self.set_aside + columns)

    def plain(self) -> Plain:
        return asdict(self)

    @classmethod
    def restored(cls, plain: Plain) -> "Layout":
        try:
            attributes = [
                Attribute(**(one | {"spellings": [[Part(**part) for part in parts] for parts in one["spellings"]]}))
                for one in plain["attributes"]
            ]
            layout = replace(cls(**plain), attributes=attributes)
            kinds = {part.kind for one in attributes for parts in one.spellings for part in parts}
            if layout.subject in SUBJECTS and kinds | {one.kind for one in attributes} <= KINDS.keys():
                return layout
        except (KeyError, TypeError):
            pass
        raise InputError("The model's description of its columns is damaged. Train it again.")
