"""Reading the store as a graph. Each call takes both clocks, and pools `same` names unless `merge` is off."""

from hitherto import limits
from hitherto.api.core import Core
from hitherto.errors import InvalidInput
from hitherto.formats.source import File
from hitherto.graph import arguments
from hitherto.graph.arguments import Keys, Way, only, whole
from hitherto.graph.communities import Communities, communities
from hitherto.graph.diff import Diff, check_points, diff
from hitherto.graph.neighbors import Neighbors, neighbors
from hitherto.graph.page import Page, page
from hitherto.graph.paths import Path, Search
from hitherto.graph.snapshot import Snapshot, snapshot
from hitherto.graph.view import View
from hitherto.graph.vocabulary import Vocabulary, vocabulary
from hitherto.model.instant import UNKNOWN, Instant, When
from hitherto.model.keys import fold
from hitherto.store.handle import moment

_LISTED = 10_000


class Graph(Core):
    def entity(
        self,
        entity: str,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        limit: int = _LISTED,
        offset: int = 0,
        merge: bool = True,
    ) -> Page:
        """An entity's page: its properties, its edges each way, and what has ended or is to come."""
        view = View(self._store, as_of, as_known, merge)
        return page(
            view,
            fold(entity, "entity"),
            only(relations),
            limit=whole(limit, "limit"),
            offset=arguments.offset(offset),
        )

    def neighbors(
        self,
        seeds: Keys,
        *,
        depth: int = 1,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        direction: Way = "both",
        limit: int = _LISTED,
        fan_out: int | None = None,
        merge: bool = True,
    ) -> Neighbors:
        """The entities within `depth` hops of one seed or several. Each adds at most `fan_out` new ones."""
        if not (names := arguments.keys(seeds, "seeds")):
            raise InvalidInput("Name at least one entity to start from.", "missing_field")
        return neighbors(
            View(self._store, as_of, as_known, merge),
            names,
            only(relations),
            arguments.way(direction),
            depth=whole(depth, "depth", most=limits.GRAPH_HOPS),
            limit=whole(limit, "limit"),
            fan_out=limits.GRAPH_ITEMS if fan_out is None else whole(fan_out, "fan_out"),
        )

    def path(
        self,
        start: str,
        end: str,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        direction: Way = "both",
        time_respecting: bool = False,
        since: When | None = None,
        max_hops: int = limits.GRAPH_HOPS,
        limit: int = limits.GRAPH_ITEMS,
        merge: bool = True,
    ) -> Path:
        """The path of fewest hops whose edges all hold at `as_of`.

        With `time_respecting` or `since`, they need only hold one after another, from `since` to `as_of`.
        """
        start, end = fold(start, "start"), fold(end, "end")
        view = View(self._store, as_of, as_known, merge)
        search = Search(
            view,
            only(relations),
            arguments.way(direction),
            max_hops=whole(max_hops, "max_hops", most=limits.GRAPH_HOPS),
            limit=whole(limit, "limit"),
        )
        if since is None and not time_respecting:
            return search.at_an_instant(start, end)
        first = Instant(UNKNOWN) if since is None else moment(since, "since")
        if first > view.as_of:
            raise InvalidInput(
                f"since ({first}) is after as_of ({view.as_of}). Swap them.", "until_before_at"
            )
        return search.through_time(start, end, first)

    def diff(
        self,
        entity: str | None = None,
        *,
        since: When | None = None,
        since_known: When | None = None,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        limit: int = _LISTED,
        offset: int = 0,
        merge: bool = True,
    ) -> Diff:
        """The change from (`since`, `since_known`) to (`as_of`, `as_known`). An omitted clock stays put."""
        check_points(since, since_known)
        new = View(self._store, as_of, as_known, merge)
        old = View(
            self._store,
            new.as_of if since is None else moment(since, "since"),
            new.as_known if since_known is None else moment(since_known, "since_known"),
            merge,
        )
        entity = None if entity is None else fold(entity, "entity")
        return diff(
            old, new, entity, only(relations), limit=whole(limit, "limit"), offset=arguments.offset(offset)
        )

    def vocabulary(
        self,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        counts: bool = False,
        limit: int = _LISTED,
        merge: bool = True,
    ) -> Vocabulary:
        """The relations and their declarations. `counts` reads the whole scope for the rows that hold."""
        return vocabulary(
            View(self._store, as_of, as_known, merge), counts=counts, limit=whole(limit, "limit")
        )

    def communities(
        self,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        level: int = 0,
        limit: int = _LISTED,
        merge: bool = True,
    ) -> Communities:
        """Groups of closely linked entities. They repeat for the same graph. Level 0 is coarsest."""
        view = View(self._store, as_of, as_known, merge)
        return communities(
            view, only(relations), level=whole(level, "level", least=0), limit=whole(limit, "limit")
        )

    def snapshot(
        self,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        merge: bool = True,
    ) -> Snapshot:
        """Every fact that holds at a moment, with `to_pandas()` and `to_polars()`."""
        return snapshot(View(self._store, as_of, as_known, merge), only(relations))

    def graphml(
        self,
        file: File,
        *,
        as_of: When | None = None,
        as_known: When | None = None,
        relations: Keys | None = None,
        merge: bool = True,
    ) -> Snapshot:
        """Write the graph at a moment to a path or a stream, and return what was written."""
        from hitherto.formats.graphml import write_graphml

        written = self.snapshot(as_of=as_of, as_known=as_known, relations=relations, merge=merge)
        write_graphml(written, file)
        return written
