"""A client of /v1/graph, and the rows that the tests send."""

from hitherto.api.core import for_tenant

NOW = "2025-01-10T08:00:00Z"
BERTH = {
    "entity": "petrel", "relation": "berth", "value": "pier4", "names": True,
    "at": "2024-03-01T00:00:00Z", "source": "log", "confidence": 0.8,
}  # fmt: skip


def year(number):
    return f"{number}-01-01T00:00:00Z"


def row(entity, relation, value, at=2020, **more):
    return {"entity": entity, "relation": relation, "value": value, "at": year(at), "source": "log", **more}


def edge(entity, relation, value, at=2020, **more):
    return row(entity, relation, value, at, names=True, **more)


def values(facts):
    return [fact["value"] for fact in facts]


class Client:
    def __init__(self, served, tenant="default", role="admin"):
        self._served, self._tenant = served, tenant
        self.http = served.http(served.key(role, name="port/ida", tenants=[tenant]))
        self.db = for_tenant(served.db, tenant)

    def with_role(self, role):
        return Client(self._served, self._tenant, role)

    def get(self, path="", status=200, **query):
        return _checked(self.http.get(f"/v1/graph{path}", params=query), status)

    def post(self, path, status=200, **body):
        """A name that Python reserves is given as `from_`."""
        body = {name.rstrip("_"): value for name, value in body.items()}
        return _checked(self.http.post(f"/v1/graph{path}", json=body), status)

    def file(self, *assertions, status=200):
        return self.post("", status, assertions=assertions)

    def graphql(self, query, status=200, **more):
        return self.post("/graphql", status, query=query, **more)

    def audited(self):
        return [record["action"] for record in self.http.post("/v1/audit").json()["records"]]


def _checked(reply, status):
    assert reply.status_code == status, reply.text[:500]
    return reply.json()
