"""What the API takes and gives, where that is not a result of the commands as it is."""

from typing import Annotated

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt

from graphres.commands.doubts import Doubt
from graphres.commands.entity import GoldenValue
from graphres.inputs.records import text_column
from graphres.stages.changes import Changes

MATCH_RECORDS, ADD_RECORDS, RECORD_FIELDS = 1_000, 10_000, 1_000

#: The constraints also make pydantic refuse halves of surrogate pairs, which nothing could store.
Text = Annotated[str, Field(min_length=0)]
Key = Annotated[str, Field(min_length=1, max_length=10_000)]
Record = Annotated[
    dict[Key, Text | StrictInt | StrictFloat | StrictBool | list[Text] | None],
    Field(min_length=1, max_length=RECORD_FIELDS),
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    detail: str = Field(description="The cause, and what to do.")


class MatchRequest(Request):
    records: list[Record] = Field(max_length=MATCH_RECORDS, examples=[[{"name": "Tobias Lindkvist"}]])


class Match(BaseModel):
    entity: str
    probability: float = Field(description="That the record belongs to the entity.")
    similarity: float | None = Field(None, description="How well the given fields agree, whatever the dataset's size.")
    agreed: list[str] | None = None
    reference: str = Field(description="The entity's reference that is most like the record.")
    name: str | None


class Matches(BaseModel):
    results: list[list[Match]] = Field(description="For each record, in order, its likely entities, best first.")


class AddRequest(Request):
    records: list[Record] = Field(
        min_length=1, max_length=ADD_RECORDS, examples=[[{"id": "c99", "name": "Ada Quill", "city": "Fenwick"}]]
    )
    into: Key | None = Field(None, description="The source that the records belong to.")
    yes: StrictBool = Field(False, description="Overwrite a reference even if its update is plainly another entity.")


class Placed(BaseModel):
    id: str
    entity: str
    confidence: float


class Changed(BaseModel):
    changes: dict[str, int]
    summary: str

    @classmethod
    def of(cls, changes: Changes) -> "Changed":
        return cls(changes=changes.counts(), summary=str(changes))


class Added(Changed):
    results: list[Placed]


class Signed(Request):
    by: str = Field(min_length=1, max_length=200, pattern=r"\S", description="Who decides.", examples=["Ada"])
    note: str | None = Field(None, max_length=2_000)


class JoinRequest(Signed):
    left: Key = Field(examples=["c02"])
    right: Key = Field(examples=["c10"])


class DecisionRequest(JoinRequest):
    same: StrictBool


class TakeOutRequest(Signed):
    reference: Key = Field(examples=["c13"])


class Pair(Request):
    left: Key
    right: Key


class Decided(BaseModel):
    pairs: list[Pair] = Field(description="The decisions that were made. Delete each to undo it.")

    @classmethod
    def of(cls, pairs: list[tuple[str, str]]) -> "Decided":
        return cls(pairs=[Pair(left=left, right=right) for left, right in pairs])


class QueueRequest(Request):
    reviewer: str = Field(min_length=1, max_length=200, description="Any text that tells this client from others.")
    skipped: list[Pair] = Field([], max_length=10_000)
    sure_too: StrictBool = Field(False, description="Also ask about pairs that are probably right.")


class Side(BaseModel):
    """The entity of one of a doubt's references."""

    entity: str
    size: int
    golden: dict[str, GoldenValue]


class Question(BaseModel):
    doubt: Doubt | None = Field(description="Kept from other reviewers for some minutes. Null if there is none.")
    why: str | None
    sides: list[Side]
    left: int = Field(description="The open doubts, with those that are skipped or with another reviewer.")
    more: bool = Field(description="Whether there are further doubts, beyond those that were counted.")


class DatasetSummary(BaseModel):
    name: str
    references: int
    entities: int
    updated: str
    reconcile: str = Field(description="The path for OpenRefine, with a token that can do nothing else.")


def as_table(records: list[Record]) -> pl.DataFrame:
    """The records as they would be read from a JSON file: text, or lists of it."""
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame({name: text_column([record.get(name) for record in records], "records") for name in names})
