"""GraphQL over the same reads. schema.graphql has the types, and a query runs within one budget."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import graphql
from graphql import GraphQLError, GraphQLResolveInfo
from graphql.validation import NoSchemaIntrospectionCustomRule

from hitherto.access import Caller
from hitherto.errors import InvalidInput
from hitherto.model.keys import utf8_length
from hitherto.server.wire import bounds, fields, listings, reads
from hitherto.server.wire.fields import Field, Given
from hitherto.server.wire.replies import Reply, unless_empty

SCHEMA_TEXT = files("hitherto.server.wire").joinpath("schema.graphql").read_text(encoding="utf-8")

_IN_REST = {"asOf": "as_of", "asKnown": "as_known"}
# What REST leaves out when it is empty, and GraphQL must give.
_EMPTY: dict[str, object] = {"names": False, "confidence": 0, "held": [], "conflicts": []}


class _OverBudget(InvalidInput):
    pass


class _Entity(NamedTuple):
    key: str
    nesting: int = 0


def run(caller: Caller, given: Given) -> Reply:
    """Raises `InvalidInput` if the query can't be parsed or is over budget."""
    document = _parsed(given["query"])
    try:
        if faults := graphql.validate(
            _schema(), document, [*graphql.specified_rules, NoSchemaIntrospectionCustomRule]
        ):
            return {"data": None, "errors": list(map(_told, faults))}
        result = graphql.execute_sync(
            _schema(),
            document,
            variable_values=given["variables"],
            operation_name=given["operationName"],
            middleware=[_Query(caller)],
        )
    except RecursionError:
        raise _over("is nested too deep") from None
    for fault in result.errors or ():
        cause = fault.original_error
        # Any other is a fault of the server or its store, whose words are not for the caller.
        if fault.path and cause and (isinstance(cause, _OverBudget) or not isinstance(cause, InvalidInput)):
            raise cause
    return {"data": result.data, **unless_empty(errors=list(map(_told, result.errors or ())))}


@cache
def _schema() -> graphql.GraphQLSchema:
    return graphql.build_schema(SCHEMA_TEXT)


def _parsed(query: str) -> graphql.DocumentNode:
    if len(query) > bounds.QUERY_CHARACTERS:
        raise _over(f"has over {bounds.QUERY_CHARACTERS:,} characters")
    utf8_length(query, "query")
    try:
        document = graphql.parse(query, max_tokens=bounds.QUERY_TOKENS)
    except GraphQLError as fault:
        raise InvalidInput(fault.message, "bad_query") from None
    except RecursionError:
        raise _over("is nested too deep") from None
    # Validation compares each field with every other.
    named: list[Any] = list(document.definitions)
    for node in named:
        named += getattr(getattr(node, "selection_set", None), "selections", ())
    if len(named) - len(document.definitions) > bounds.QUERY_FIELDS:
        raise _over(f"names over {bounds.QUERY_FIELDS:,} fields")
    return document


def _told(fault: GraphQLError) -> Reply:
    return {"message": fault.message, **unless_empty(path=fault.path)}


def _over(how: str) -> _OverBudget:
    return _OverBudget(f"The query {how}. Ask for less at a time.", "over_budget")


class _Query:
    """Resolves every field of one query. Those under a root field are not nullable, so a fault ends it."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._roots = self._entities = self._items = self._fields = 0

    def resolve(
        self, builtin: Callable[..., Any], parent: Any, info: "GraphQLResolveInfo[Any]", /, **sent: Any
    ) -> Any:
        name = info.field_name
        self._fields += 1
        if parent is None:
            self._roots, self._entities = self._roots + 1, 0
        self._spend(0)
        if name == "__typename":
            return builtin(parent, info)
        if isinstance(parent, dict):
            return parent.get(_IN_REST.get(name, name), _EMPTY.get(name))
        sent = {_IN_REST.get(argument, argument): value for argument, value in sent.items()}
        return self._of_root(name, sent) if parent is None else self._of_entity(parent, name, sent)

    def _of_root(self, name: str, sent: Given) -> object:
        if name == "entity":
            return _Entity(fields.required(fields.KEY).read(sent["key"], "key"))
        if name == "vocabulary":
            return reads.vocabulary(self._caller, {})
        if name == "search":
            return self._listed(listings.search, listings.SEARCH, sent)
        return self._listed(listings.read, listings.READ, sent)

    def _of_entity(self, entity: _Entity, name: str, sent: Given) -> object:
        if name == "key":
            return entity.key
        if name == "assertions":
            return self._listed(listings.read, listings.READ, sent | {"entity": entity.key})
        if name == "resolve":
            answer = reads.resolve(self._caller, fields.read(reads.RESOLVE, sent | {"entity": entity.key}))
            self._spend(len(answer.get("held", ())) + len(answer.get("conflicts", ())) or 1)
            return answer
        if entity.nesting == bounds.EDGES_NESTING:
            raise _over(f"nests edges over {bounds.EDGES_NESTING} deep")
        given = fields.read(reads.NEIGHBORS, sent | {"seeds": [entity.key]})
        keys = reads.neighbors(self._caller, given)["entities"]
        self._entities += len(keys)
        self._spend(len(keys))
        return [_Entity(key, entity.nesting + 1) for key in keys]

    def _listed(
        self, read: Callable[[Caller, Given], Reply], takes: Mapping[str, Field], sent: Given
    ) -> object:
        rows = read(self._caller, fields.read(takes, sent))["assertions"]
        self._spend(len(rows) or 1)
        return rows

    def _spend(self, items: int) -> None:
        self._items += items
        if self._roots > bounds.ROOT_FIELDS:
            raise _over(f"has over {bounds.ROOT_FIELDS} root fields")
        if self._entities > bounds.ENTITIES_PER_ROOT:
            raise _over(f"reaches over {bounds.ENTITIES_PER_ROOT:,} entities from one root field")
        if self._items > bounds.RESOLVED_ITEMS:
            raise _over(f"resolves over {bounds.RESOLVED_ITEMS:,} items")
        if self._fields > bounds.RESOLVED_FIELDS:
            raise _over(f"resolves over {bounds.RESOLVED_FIELDS:,} fields")
