import graphql
import pytest

from hitherto.server.wire import bounds
from tests.server.wire.client import BERTH, NOW, edge, row, year


def test_the_schema_is_served_as_text(api):
    schema = graphql.build_schema(api.http.get("/v1/graph/graphql").text)
    assert list(schema.query_type.fields) == ["entity", "assertions", "search", "vocabulary"]
    assert schema.mutation_type is None


def test_a_query_gives_what_the_routes_give(api):
    api.file(BERTH, row("pier4", "depth", "9"), row("relation:depth", "cardinality", "one"))
    query = """
        query Other { vocabulary { bound } }
        query Page($key: String!, $then: String) {
          entity(key: $key) {
            __typename key
            edges { key assertions(relation: "depth") { value names until confidence } }
            now: resolve(relation: "berth") { known asOf asKnown winner { ...Whole } }
            then: resolve(relation: "berth", asOf: $then) { known winner { id } held { id } }
          }
          assertions(value: "pier4", limit: 5) { ...Whole }
          search(q: "petr") { ...Whole }
          vocabulary { relations schema { relation domain } }
        }
        fragment Whole on Assertion { id entity relation value names at seen knowable source by confidence }
    """
    [berth] = api.get(entity="petrel")["assertions"]
    depth = {"value": "9", "names": False, "until": None, "confidence": 0}
    entity = {
        "__typename": "Entity",
        "key": "petrel",
        "edges": [{"key": "petrel", "assertions": []}, {"key": "pier4", "assertions": [depth]}],
        "now": {"known": True, "asOf": NOW, "asKnown": NOW, "winner": berth},
        "then": {"known": False, "winner": None, "held": []},
    }
    declared = {
        "relations": ["berth", "cardinality", "depth"],
        "schema": [{"relation": "depth", "domain": None}],
    }
    assert api.graphql(query, variables={"key": " petrel", "then": year(2020)}, operationName="Page") == {
        "data": {"entity": entity, "assertions": [berth], "search": [berth], "vocabulary": declared}
    }


def test_a_fault_in_one_field_leaves_the_others(api):
    reply = api.graphql('{ assertions(asOf: "soon") { id } vocabulary { bound } }')
    assert reply["data"] == {"assertions": None, "vocabulary": {"bound": 10000}}
    assert reply["errors"][0]["path"] == ["assertions"] and "RFC 3339" in reply["errors"][0]["message"]


def test_there_are_no_mutations_introspection_or_other_fields(api):
    for query in (
        "mutation { vocabulary { bound } }",
        "subscription { vocabulary { bound } }",
        "{ __schema { types { name } } }",
        "{ vocabulary { schema { cardinality } } }",
        "{ ...Loop } fragment Loop on Query { ...Loop }",
        "query($key: String!) { entity(key: $key) { key } }",
    ):
        reply = api.graphql(query)
        assert reply["data"] is None and reply["errors"][0]["message"], query


def roots(count, field='entity(key: "a") { key }'):
    return "{" + " ".join(f"r{n}: {field}" for n in range(count)) + "}"


def nested(depth):
    return '{ entity(key: "a") {' + "edges {" * depth + "key" + "}" * depth + "} }"


def test_what_is_unparsable_or_over_budget_gets_only_errors(api):
    assert "errors" not in api.graphql(nested(3)) | api.graphql(roots(64))
    by_fragment = (
        '{ entity(key: "a") { edges { edges { ...F } } } } fragment F on Entity { edges { edges { key } } }'
    )
    wide = '{ entity(key: "a") {' + " key" * 1000 + "} }"
    for query in (None, 7, "{", nested(4), by_fragment, nested(3000), roots(65), wide, "#" * 100_001):
        assert list(api.graphql(query, 400)) == ["errors"]


def test_edges_yield_1000_entities_for_each_root_field_and_a_query_10000_items(api):
    api.db.add(edge("a", "r", f"n{n}") for n in range(999))
    field = 'entity(key: "a") { edges { key } }'
    assert len(api.graphql(roots(2, field))["data"]["r1"]["edges"]) == 1000
    assert "10,000 items" in api.graphql(roots(11, field), 400)["errors"][0]["message"]
    api.file(edge("a", "r", "one more"))
    assert "1,000 entities" in api.graphql(roots(1, field), 400)["errors"][0]["message"]


@pytest.mark.parametrize("field", ["id", "__typename"])
def test_aliases_count_against_the_budget(api, monkeypatch, field):
    api.file(*(edge("a", "r", f"n{n}") for n in range(5)))
    monkeypatch.setattr(bounds, "RESOLVED_FIELDS", 21)
    api.graphql("{ assertions " + roots(4, field) + "}")
    api.graphql("{ assertions " + roots(5, field) + "}", 400)
