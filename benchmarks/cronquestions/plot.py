"""The report's plot: who is right, and what a read and a load cost."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.cronquestions.report import LABELS, Report, duration, number, stores_of

_OURS, _ABLATION, _OTHER = "#1f6fb2", "#d98a3d", "#8a8f98"
_COLOURS = {"wire": _OURS, "replay": _OURS, "one-clock": _ABLATION, "retractions": _ABLATION}


def plot(report: Report, path: Path) -> None:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    data = report["data"]
    figure.suptitle(f"The lane on {data['name']}: {data['facts']:,} facts, {data['questions']:,} questions")
    hits, at, load = figure.subplots(1, 3, sharey=True)
    stores = stores_of(report)
    hits.set_yticks(range(len(stores)), [LABELS[name] for name in stores])
    hits.invert_yaxis()
    _hits(hits, stores)
    timed = {name: s["latency"]["at"]["p50_us"] for name, s in stores.items() if "at" in s.get("latency", ())}
    _dots(at, list(stores), {name: (value, duration(value)) for name, value in timed.items()})
    at.set(title="Median point read (at)", xlabel="µs, log scale")
    loaded = {name: store["load"]["cpu_seconds"] for name, store in stores.items() if "load" in store}
    _dots(load, list(stores), {name: (value, f"{number(value)} s") for name, value in loaded.items()})
    load.set(title="Load", xlabel="CPU seconds, log scale")
    for axes in (hits, at, load):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _hits(axes: Axes, stores: dict[str, Report]) -> None:
    for row, (name, store) in enumerate(stores.items()):
        share = store["hits_at_1"]["all"]
        axes.barh(row, share["percent"], height=0.6, color=_COLOURS.get(name, _OTHER))
        axes.hlines(row, share["low"], share["high"], color="black")
        axes.annotate(
            f"{share['percent']:.2f}", (share["high"], row), (4, 0), textcoords="offset points", va="center"
        )
    axes.set(title="Hits@1", xlabel="%, with its 95% interval", xlim=(0, 118), xticks=range(0, 101, 25))


def _dots(axes: Axes, names: list[str], points: dict[str, tuple[float, str]]) -> None:
    """Dots, because a bar's length means nothing on a log scale."""
    axes.set_xscale("log")
    for name, (value, label) in points.items():
        axes.plot(value, names.index(name), "o", color=_COLOURS.get(name, _OTHER), markersize=8)
        axes.annotate(label, (value, names.index(name)), (8, 0), textcoords="offset points", va="center")
    axes.margins(x=0.25)
    axes.grid(axis="y", alpha=0.2)
