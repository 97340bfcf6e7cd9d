"""The Reconciliation Service API 0.2 of the W3C's community group, which OpenRefine speaks."""

from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from graphres.commands import cache, searching
from graphres.commands.entity import entity_of, golden_record
from graphres.core.errors import NotFound
from graphres.service import schemas
from graphres.service.api import Name, matches
from graphres.stages.editing import Editor

Parsed = TypeVar("Parsed")

TYPE = {"id": "entity", "name": "Entity"}
#: A candidate is marked as the match, which OpenRefine takes unasked, if it is this likely and no other is in doubt.
SURE, IN_DOUBT = 0.9, 0.5
BATCH = 50
QUERIES = "JSON: for any keys, objects with `query`, and perhaps `limit` and `properties` of `pid` and `v`."
EXTEND = "JSON: entity `ids`, and `properties` with the `id` of each column to take from their golden records."


class Named(BaseModel):
    id: schemas.Text
    name: schemas.Text | None = None


Cell = schemas.Text | int | float | Named | None


class Property(BaseModel):
    pid: schemas.Key
    v: Cell | list[Cell]

    def texts(self) -> list[str]:
        cells = self.v if isinstance(self.v, list) else [self.v]
        return [cell.name or cell.id if isinstance(cell, Named) else str(cell) for cell in cells if cell is not None]


class ReconciliationQuery(BaseModel):
    query: schemas.Text | int | float | None = None
    limit: int | None = Field(None, ge=0)
    properties: list[Property] = Field([], max_length=schemas.RECORD_FIELDS)

    def record(self) -> schemas.Record:
        given = {"name": "" if self.query is None else str(self.query)}
        given |= {column.pid: "; ".join(column.texts()) for column in self.properties}
        return {name: value for name, value in given.items() if value.strip()}


class Extension(BaseModel):
    ids: list[schemas.Key] = Field(max_length=schemas.MATCH_RECORDS)
    properties: list[Named] = Field(max_length=schemas.RECORD_FIELDS)


_QUERIES: TypeAdapter[dict[str, ReconciliationQuery]] = TypeAdapter(
    Annotated[dict[schemas.Text, ReconciliationQuery], Field(max_length=schemas.MATCH_RECORDS)]
)
_EXTENSION = TypeAdapter(Extension)


def routes(uri: str | None, token: str) -> APIRouter:
    router = APIRouter(prefix="/reconcile/{name:path}", tags=["Reconciliation"])

    def columns(name: str, prefix: str = "") -> list[dict[str, str]]:
        fields = cache.read(name, uri, lambda editor: editor.state.layout.fields)
        return [{"id": column, "name": column} for column in fields if prefix.casefold() in column.casefold()]

    def answer(request: Request, name: str, queries: str | None, extend: str | None) -> dict[str, Any]:
        if queries is not None:
            return _reconciled(_parsed(_QUERIES, queries, "queries"), name, uri)
        if extend is not None:
            wanted = _parsed(_EXTENSION, extend, "extend")
            return cache.read(name, uri, lambda editor: _extended(editor, wanted))
        columns(name)
        return _manifest(str(request.base_url), name, token)

    @router.get("/suggest/property")
    def suggest_property(name: Name, prefix: str = "") -> dict[str, Any]:
        """The columns that a query may give besides the name."""
        return {"result": columns(name, prefix)}

    @router.get("/suggest/entity")
    def suggest_entity(name: Name, prefix: Annotated[str, Query(max_length=200)] = "") -> dict[str, Any]:
        """Entities to choose by hand."""
        hits = searching.search(prefix, dataset=name, uri=uri)
        return {"result": [{"id": hit.entity, "name": hit.name, "description": hit.reference} for hit in hits]}

    @router.get("/properties")
    def propose_properties(name: Name) -> dict[str, Any]:
        """The columns that `extend` can add to a reconciled table."""
        return {"type": TYPE["id"], "properties": columns(name)}

    @router.get("")
    def manifest(
        request: Request,
        name: Name,
        queries: Annotated[str | None, Query(description=QUERIES)] = None,
        extend: Annotated[str | None, Query(description=EXTEND)] = None,
    ) -> dict[str, Any]:
        """The service's manifest, or the answer to `queries` or `extend`."""
        return answer(request, name, queries, extend)

    @router.post("")
    def reconcile(
        request: Request,
        name: Name,
        queries: Annotated[str | None, Form(description=QUERIES, examples=['{"q": {"query": "Ada Quill"}}'])] = None,
        extend: Annotated[str | None, Form(description=EXTEND)] = None,
    ) -> dict[str, Any]:
        """The same, with the parameters in a form."""
        return answer(request, name, queries, extend)

    return router


def _parsed(schema: TypeAdapter[Parsed], text: str, parameter: str) -> Parsed:
    try:
        return schema.validate_json(text.encode(errors="replace"))
    except ValidationError as error:
        raise RequestValidationError(
            [{**fault, "loc": (parameter, *fault["loc"])} for fault in error.errors()]
        ) from None


def _manifest(base: str, name: str, token: str) -> dict[str, Any]:
    def service(path: str) -> dict[str, str]:
        return {"service_url": f"{base}reconcile/{quote(name)}", "service_path": f"{path}?token={token}"}

    return {
        "versions": ["0.1", "0.2"],
        "name": f"graphres: {name}",
        "identifierSpace": f"urn:graphres:{quote(name)}:entity",
        "schemaSpace": f"urn:graphres:{quote(name)}:column",
        "defaultTypes": [TYPE],
        "batchSize": BATCH,
        "view": {"url": f"{base}#/{quote(name, safe='')}/entity/{{{{id}}}}"},
        "suggest": {"entity": service("/suggest/entity"), "property": service("/suggest/property")},
        "extend": {"propose_properties": service("/properties")},
    }


def _reconciled(queries: dict[str, ReconciliationQuery], name: str, uri: str | None) -> dict[str, Any]:
    records = {key: record for key, query in queries.items() if (record := query.record())}
    found = dict(zip(records, matches(list(records.values()), name, uri), strict=True))
    return {key: {"result": _candidates(found.get(key, []))[: query.limit]} for key, query in queries.items()}


def _candidates(found: list[schemas.Match]) -> list[dict[str, Any]]:
    """The score is the similarity, since a bare name is never a probable match in a long list."""
    alone = sum(one.probability >= IN_DOUBT or one.similarity == 1 for one in found) == 1
    candidates = [
        {
            "id": one.entity,
            "name": one.name or one.entity,
            "type": [TYPE],
            "score": round(100 * (one.probability if one.similarity is None else one.similarity), 1),
            "match": alone and (one.probability >= SURE or one.similarity == 1),
            "features": [{"id": "probability", "value": one.probability}],
        }
        for one in found
    ]
    return sorted(candidates, key=lambda candidate: (candidate["match"], candidate["score"]), reverse=True)


def _extended(editor: Editor, wanted: Extension) -> dict[str, Any]:
    def cells(key: str) -> dict[str, list[dict[str, str]]]:
        try:
            golden = {name: best.value for name, best in golden_record(editor, entity_of(editor, key)).items()}
        except NotFound:
            golden = {}
        values = {column.id: golden.get(column.id) or [] for column in wanted.properties}
        return {name: [{"str": text} for text in ([v] if isinstance(v, str) else v)] for name, v in values.items()}

    meta = [{"id": column.id, "name": column.id} for column in wanted.properties]
    return {"meta": meta, "rows": {key: cells(key) for key in wanted.ids}}
