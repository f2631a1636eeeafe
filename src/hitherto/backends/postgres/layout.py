"""How a store's tables are laid out. It is settled when the store is made, and recorded in it."""

from typing import NamedTuple


class Layout(NamedTuple):
    # 0 for tables that are not partitioned.
    partitions: int = 0
    # The foreign servers that take the partitions in turn. With none, all lie beside their parent.
    nodes: tuple[str, ...] = ()
    row_security: bool = False

    def suffixes(self, node: str | None = None) -> list[str]:
        """What ends the names of the tables that hold rows on a node, or with None on the first server."""
        if not self.partitions:
            return [""]
        return [suffix(n) for n in range(self.partitions) if self.node_of(n) == node]

    def node_of(self, partition: int) -> str | None:
        return self.nodes[partition % len(self.nodes)] if self.nodes else None

    def __str__(self) -> str:
        nodes = f"&nodes={','.join(self.nodes)}" if self.nodes else ""
        return f"partitions={self.partitions}{nodes}&row_security={'on' if self.row_security else 'off'}"


PLAIN = Layout()
# The tables that have a scope column, and then all that have a tenant column.
SCOPE_TABLES = (
    *("entry", "term", "word", "unindexed_term", "relation"),
    *("turn", "vector", "job", "decision", "decision_key", "scope"),
)
TENANT_TABLES = (*SCOPE_TABLES, "embedder", "tenant")

# The settings that row-level security reads.
TENANT_SETTING, EVERY_TENANT_SETTING = "hitherto.tenant", "hitherto.every_tenant"


def suffix(partition: int) -> str:
    return f"_p{partition}"
