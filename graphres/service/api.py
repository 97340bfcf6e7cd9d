"""The routes under /api. Each calls the function that the command of its name calls."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import anyio
from fastapi import APIRouter, HTTPException, Path, Query

import graphres
from graphres.commands import cache, regrouping, review, searching
from graphres.commands.entity import Decision, Entity, describe
from graphres.commands.explain import PairExplanation, explain_pair
from graphres.core.errors import InputError, NotFound, Unreachable
from graphres.service import schemas
from graphres.service.queue import Queue
from graphres.stages.editing import Editor

Result = TypeVar("Result")
Name = Annotated[str, Path(description="The dataset.", min_length=1, max_length=200)]
Id = Annotated[str, Query(description="A reference's id.", min_length=1)]

#: Writers may wait long for a dataset's lock. With threads of their own, they never hold up a reader.
WRITERS = 4


def matches(records: list[schemas.Record], name: str, uri: str | None) -> list[list[schemas.Match]]:
    results: list[list[schemas.Match]] = []
    if not records:
        cache.read(name, uri, lambda editor: None)
        return results
    for row in graphres.match(records, dataset=name, uri=uri, quiet=True).iter_rows(named=True):
        if row["rank"] in (None, 1):
            results.append([])
        if row["entity"] is not None:
            results[-1].append(schemas.Match.model_validate(row))
    return results


def reading_routes(uri: str | None, reconciliation_token: str) -> APIRouter:
    router = APIRouter(prefix="/api/datasets")
    queues: dict[str, Queue] = defaultdict(Queue)

    @router.get("", tags=["Datasets"])
    def datasets() -> list[schemas.DatasetSummary]:
        """The stored datasets."""
        return [
            schemas.DatasetSummary(**row, reconcile=f"/reconcile/{quote(row['name'])}?token={reconciliation_token}")
            for row in graphres.datasets(uri=uri).iter_rows(named=True)
        ]

    @router.post("/{name:path}/match", tags=["Records"])
    def match(name: Name, body: schemas.MatchRequest) -> schemas.Matches:
        """Rank the entities that each record may belong to. A record may have only some of the columns."""
        return schemas.Matches(results=matches(body.records, name, uri))

    @router.get("/{name:path}/entities/{id:path}", tags=["Entities"])
    def entity(
        name: Name,
        id: Annotated[str, Path(description="An entity's id, retired or not, or a reference's.", min_length=1)],
        why: Annotated[bool, Query(description="Also put its links and its neighbours into words.")] = False,
    ) -> Entity:
        """An entity with its references, its golden record, its decisions and its history."""
        return cache.read(name, uri, lambda editor: describe(editor, id, why))

    @router.get("/{name:path}/search", tags=["Entities"])
    def search(name: Name, q: Annotated[str, Query(max_length=200)] = "") -> list[searching.Hit]:
        """Entities by an id, by words of any field, or by a name that may be misspelt. Without `q`, the largest."""
        return searching.search(q, dataset=name, uri=uri)

    @router.get("/{name:path}/explain", tags=["Entities"])
    def explain(name: Name, left: Id, right: Id) -> PairExplanation:
        """Why two references are together or apart."""
        return cache.read(name, uri, lambda editor: explain_pair(_having(editor, left, right), left, right))

    @router.get("/{name:path}/decisions", tags=["Decisions"])
    def decisions(name: Name) -> list[Decision]:
        """Every decision, oldest first."""
        return [Decision(**row) for row in graphres.export(decisions=True, dataset=name, uri=uri).to_dicts()]

    @router.get("/{name:path}/doubts/count", tags=["Decisions"])
    def count_doubts(name: Name) -> int:
        """How many doubts are open, up to 1,000."""
        return cache.read(name, uri, lambda editor: queues[name].count(editor))

    @router.post("/{name:path}/doubts/next", tags=["Decisions"])
    def next_doubt(name: Name, body: schemas.QueueRequest) -> schemas.Question:
        """The pair that is most worth an answer, of those that no other reviewer has. Answer it with a decision."""
        skipped = {(pair.left, pair.right) for pair in body.skipped}
        return cache.read(name, uri, lambda editor: queues[name].next(editor, body.reviewer, skipped, body.sure_too))

    return router


def writing_routes(uri: str | None) -> APIRouter:
    conflict: dict[int | str, dict[str, Any]] = {
        409: {"model": schemas.Problem, "description": "It contradicts a decision, a label or a rule."}
    }
    router, writers = APIRouter(prefix="/api/datasets/{name:path}"), anyio.CapacityLimiter(WRITERS)

    async def write(name: str, command: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        work = partial(command, *arguments, **options, dataset=name, uri=uri)
        return await anyio.to_thread.run_sync(work, limiter=writers)

    async def decide(name: str, command: Callable[..., Result], *keys: str, **options: Any) -> Result:
        if command is not regrouping.join:
            await anyio.to_thread.run_sync(cache.read, name, uri, lambda editor: _having(editor, *keys))
        try:
            return await write(name, command, *keys, **options)
        except (NotFound, Unreachable):
            raise
        except InputError as error:
            raise HTTPException(409, str(error)) from None

    @router.post("/add", tags=["Records"])
    async def add(name: Name, body: schemas.AddRequest) -> schemas.Added:
        """Insert references, or update those whose id is stored, in one transaction."""
        result = await write(
            name, graphres.add, schemas.as_table(body.records), quiet=True, into=body.into, yes=body.yes
        )
        assert result.changes is not None
        placed = [schemas.Placed(**row) for row in result.table.select("id", "entity", "confidence").to_dicts()]
        return schemas.Added(results=placed, **dict(schemas.Changed.of(result.changes)))

    @router.post("/decisions", tags=["Decisions"], responses=conflict)
    async def make_decision(name: Name, body: schemas.DecisionRequest) -> schemas.Changed:
        """Decide that two references are the same or different, now and in every later run."""
        command = graphres.same if body.same else graphres.different
        return schemas.Changed.of(await decide(name, command, body.left, body.right, by=body.by, note=body.note))

    @router.delete("/decisions", tags=["Decisions"], responses=conflict)
    async def undo(name: Name, left: Id, right: Id) -> schemas.Changed:
        """Take back the decision on two references."""
        return schemas.Changed.of(await decide(name, graphres.undo, left, right))

    @router.post("/take-out", tags=["Decisions"], responses=conflict)
    async def take_out(name: Name, body: schemas.TakeOutRequest) -> schemas.Decided:
        """Part a reference from all the others of its entity."""
        return schemas.Decided.of(await decide(name, regrouping.take_out, body.reference, by=body.by, note=body.note))

    @router.post("/join", tags=["Decisions"], responses=conflict)
    async def join(name: Name, body: schemas.JoinRequest) -> schemas.Decided:
        """Make two entities one. Each is given by its id, or by a reference's."""
        pairs = await decide(name, regrouping.join, body.left, body.right, by=body.by, note=body.note)
        return schemas.Decided.of(pairs)

    @router.post("/learn", tags=["Decisions"])
    async def learn(name: Name) -> schemas.Changed:
        """Fit the model again with the decisions as labels, and decide everything again. It takes as long as a run."""
        return schemas.Changed.of(await write(name, review.learn))

    return router


def _having(editor: Editor, *keys: str) -> Editor:
    try:
        editor.find(keys)
    except InputError as error:
        raise NotFound(str(error)) from None
    return editor
