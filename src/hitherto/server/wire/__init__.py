"""The `/v1/graph` API, for clients that were written against it. docs/wire-api.md says where ours differs."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from starlette.responses import PlainTextResponse, Response

from hitherto.access import Caller, Role
from hitherto.errors import InvalidInput, missing_extra
from hitherto.server.routes import Call, Routes, json_response
from hitherto.server.wire import (
    answering,
    asserting,
    deriving,
    entity,
    erasing,
    fields,
    listings,
    reads,
    texts,
)
from hitherto.server.wire.fields import Field, Given
from hitherto.server.wire.replies import Reply

_BASE = "/v1/graph"


class _Route(NamedTuple):
    method: str
    path: str
    role: Role
    takes: Mapping[str, Field]
    run: Callable[[Caller, Given], Reply]
    summary: str

    def handle(self, call: Call) -> Reply:
        if self.method == "GET":
            return self.run(call.caller, fields.read_query(self.takes, call.request.query_params))
        return self.run(call.caller, fields.read(self.takes, call.json()))


_ROUTES = [
    _Route("POST", "/resolve", "read", reads.RESOLVE, reads.resolve, "What a pair holds."),
    _Route("POST", "", "write", asserting.ASSERT, asserting.assert_, "File assertions."),
    _Route("GET", "", "read", listings.READ, listings.read, "The raw rows, in the order of writing."),
    _Route("GET", "/search", "read", listings.SEARCH, listings.search, "The raw rows that have some words."),
    _Route("POST", "/neighbors", "read", reads.NEIGHBORS, reads.neighbors, "The entities near some seeds."),
    _Route("POST", "/path", "read", reads.PATH, reads.path, "The path of fewest hops."),
    _Route("POST", "/diff", "read", reads.DIFF, reads.diff, "What changed between two points."),
    _Route("GET", "/vocabulary", "read", {}, reads.vocabulary, "The relations and their declarations."),
    _Route("POST", "/derive", "read", deriving.DERIVE, deriving.derive, "What the rules conclude."),
    _Route("POST", "/communities", "read", reads.COMMUNITIES, reads.communities, "Closely linked groups."),
    _Route("POST", "/entity", "read", entity.ENTITY, entity.entity, "An entity's page."),
    _Route("POST", "/erase", "admin", erasing.ERASE, erasing.erase, "Erase an entity at all times."),
    _Route("POST", "/extract", "read", texts.EXTRACT, texts.extract, "The triples that a text states."),
    _Route("POST", "/ingest", "write", texts.INGEST, texts.ingest, "File the triples that a text states."),
    _Route("POST", "/convo", "write", texts.CONVO, texts.convo, "File the facts that some turns state."),
    _Route("POST", "/answer", "read", answering.ANSWER, answering.answer, "Have a language model answer."),
]
_GRAPHQL = {
    "query": fields.required(fields.WORDS),
    "variables": Field({"type": "object"}),
    "operationName": fields.TEXT,
}


def add_routes(routes: Routes) -> None:
    for route in _ROUTES:
        takes = "query" if route.method == "GET" else "body"
        described: dict[str, Any] = {takes: fields.schema_of(route.takes), "summary": route.summary}
        routes.add(route.method, _BASE + route.path, route.role, route.handle, **described)
    path, body = f"{_BASE}/graphql", fields.schema_of(_GRAPHQL)
    routes.add("GET", path, "read", _graphql_schema, summary="The GraphQL schema.")
    routes.add("POST", path, "read", _graphql, summary="Run a GraphQL query.", body=body)


def _graphql_schema(_: Call) -> Response:
    return PlainTextResponse(_queries().SCHEMA_TEXT)


def _graphql(call: Call) -> Response:
    try:
        return json_response(_queries().run(call.caller, fields.read(_GRAPHQL, call.json())))
    except InvalidInput as error:
        refusal = json_response({"errors": [{"message": error.message}]})
        refusal.status_code = 400
        return refusal


def _queries() -> ModuleType:
    with missing_extra("server"):
        from hitherto.server.wire import queries
    return queries
