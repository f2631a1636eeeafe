"""Shows the graph to people, and writes it for other tools."""

import json
from collections.abc import Sequence

import click

from hitherto.cli.commands import Shared, command, show
from hitherto.cli.facts import source, when
from hitherto.cli.names import named, named_parts
from hitherto.cli.terminal import say, table
from hitherto.graph.communities import Communities
from hitherto.graph.diff import Diff
from hitherto.graph.neighbors import Neighbors
from hitherto.graph.page import Page
from hitherto.graph.paths import Path
from hitherto.graph.results import Bounded
from hitherto.graph.vocabulary import Vocabulary
from hitherto.model.instant import BEFORE_ALL, Instant
from hitherto.model.row import Row
from hitherto.operations.graph import Explored

_FACT = ["entity", "relation", "value", "when", "source"]
_COMMUNITIES_SHOWN = 25
_PARTS = {
    "properties": "Properties",
    "outgoing": "Edges out",
    "incoming": "Edges in",
    "expired": "Ended",
    "upcoming": "Later",
}


@show.register
def _explored(explored: Explored) -> None:
    found = explored.found
    show(found)
    if not isinstance(found, Communities):
        for main, others in found.same.items():
            say(f"{main} is also called {', '.join(others)}.")
    say(f"As of {_point(found.as_of, found.as_known)}.", dim=True)
    for hint in explored.hints:
        say(hint)


@show.register
def _page(page: Page) -> None:
    say(f"{named(page.entity)} ({page.type})" if page.type else named(page.entity))
    if not page.counts:
        say("No facts.")
    for part, title in _PARTS.items():
        rows: Sequence[Row] = getattr(page, part)
        if not rows:
            continue
        counts = [tally for tally in page.counts if tally.part == part]
        total = sum(tally.count for tally in counts)
        each = ", ".join(f"{tally.count:,} {tally.relation}" for tally in counts)
        say()
        say(f"{title}: {total:,}" if total == len(rows) else f"{title}: {len(rows):,} of {total:,} ({each})")
        table(_FACT, list(map(_fact, rows)))
    if page.conflicts:
        say()
        say("Contested by")
        table(_FACT, list(map(_fact, page.conflicts)))
    _say_if_cut(page, page.next_offset, "rows in a list")


@show.register
def _neighbors(found: Neighbors) -> None:
    main = {name: entity for entity, others in found.same.items() for name in others}

    def hop(edge: Row) -> int:
        return min(found.hops[main.get(end, end)] for end in (edge.entity, edge.value)) + 1

    if found.edges:
        table(["hop", *_FACT], [[str(hop(edge)), *_fact(edge)] for edge in found.edges])
        say(f"{_some(len(found.entities), 'entity', 'entities')} and {_some(len(found.edges), 'edge')}.")
    elif not found.truncated:
        say("No edge holds.")
    for entity, count in found.left_out.items():
        say(f"Left out: {count:,} more beside {entity}.")
    if found.truncated:
        say("Cut. Raise --limit or --fan-out, or keep to one --relation.")


@show.register
def _path(path: Path) -> None:
    if path.cut:
        flag = "--" + path.cut.replace("_", "-")
        say(f"No path was found before {flag} ({path.bound:,}) ended the search. One may still exist.")
    elif not path.found:
        say("No path.")
    elif not path.edges:
        say("The two are one entity.")
    else:
        say(f"{_some(path.hops, 'hop')}: {' > '.join(map(named, path.entities))}")
        in_time = any(time != path.as_of for time in path.times)
        crossed = [str(time) if in_time else "" for time in path.times]
        table(
            ["crossed", *_FACT],
            [[time, *_fact(edge)] for time, edge in zip(crossed, path.edges, strict=True)],
        )
    if path.weakest:
        say(f"Confidence {path.decay:.3g}. The weakest edge is {' '.join(_fact(path.weakest)[:3])}.")


@show.register
def _diff(diff: Diff) -> None:
    rows = [["+", *_fact(row), ""] for row in diff.asserted]
    rows += (["~", *_fact(change.now), f"was {named_parts(change.was)[2]}"] for change in diff.superseded)
    for change in diff.retracted:
        cause = "no longer holds" if change.cause == "other" else change.cause
        rows.append(["-", *_fact(change.now if change.cause == "ended" else change.was), cause])
    if rows:
        table(["", *_FACT, "note"], sorted(rows, key=lambda row: row[1:3]))
    else:
        say("Nothing changed." if not diff.pairs else "No more changes.")
    _say_if_cut(diff, diff.next_offset, f"of {diff.pairs:,} changed pairs")
    say(f"Compared with {_point(diff.since, diff.since_known)}.", dim=True)


@show.register
def _vocabulary(found: Vocabulary) -> None:
    said = {
        each.relation: [each.cardinality or "", each.domain or "", each.range or ""] for each in found.schema
    }
    rows = [
        [
            name,
            "" if found.counts is None else f"{found.counts.get(name, 0):,}",
            *said.get(name, ["", "", ""]),
        ]
        for name in sorted({*found.relations, *said})
    ]
    if rows:
        table(["relation", "hold", "cardinality", "domain", "range"], rows)
    else:
        say("No relations.")
    _say_if_cut(found, None, "relations")


@show.register
def _communities(found: Communities) -> None:
    if not found.communities:
        say("No edge holds.")
        return
    largest = found.communities[:_COMMUNITIES_SHOWN]
    rows = [[str(each.id), f"{each.size:,}", "; ".join(map(named, each.central))] for each in largest]
    table(["id", "size", "best connected"], rows)
    say(
        f"{_some(found.count, 'community', 'communities')} of {found.entities:,} entities; modularity "
        f"{found.modularity:.3f}, at level {found.level} of 0 to {found.levels - 1}."
    )
    if len(largest) < len(found.communities):
        say(f"The {len(largest)} largest are shown. --json lists the rest, and the members of each.")
    _say_if_cut(found, None, "members")


@command("graphml")
@click.argument("file", default="-")
@click.option("--as-of", metavar="WHEN", help="The instant in the world. Now, if left out.")
@click.option("--as-known", metavar="WHEN", help="Leave out what was learned after this.")
@click.option("--relation", "relations", multiple=True, help="Keep to these relations.")
@click.option("--no-merge", is_flag=True, help="Keep names that `same` links apart.")
def graphml(
    shared: Shared,
    /,
    file: str,
    as_of: str | None,
    as_known: str | None,
    relations: Sequence[str],
    no_merge: bool,
) -> None:
    """Write the graph at a moment as GraphML, to FILE or standard output."""
    db = shared.open(create=False)
    written = db.graphml(file, as_of=as_of, as_known=as_known, relations=relations, merge=not no_merge)
    if file != "-" and shared.as_json:
        point = {"as_of": str(written.as_of), "as_known": str(written.as_known)}
        click.echo(json.dumps({"rows": len(written.rows), **point}))
    elif file != "-":
        say(f"Wrote {_some(len(written.rows), 'fact')}, as of {_point(written.as_of, written.as_known)}.")


def _fact(row: Row) -> list[str]:
    return [*named_parts(row), when(row), source(row)]


def _some(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def _point(as_of: Instant, as_known: Instant) -> str:
    return f"{as_of}, " + (
        "with nothing known yet" if as_known.micros == BEFORE_ALL else f"as known at {as_known}"
    )


def _say_if_cut(found: Bounded, next_offset: int | None, what: str) -> None:
    if found.truncated:
        go_on = (
            "Raise --limit."
            if next_offset is None
            else f"To go on, add --offset {next_offset}, or raise --limit."
        )
        say(f"Cut at {found.bound:,} {what}. {go_on}")
