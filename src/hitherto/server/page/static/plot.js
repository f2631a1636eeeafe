// Both clocks for one pair: world time runs across, and each write adds a band below the last.

import { adjust, view } from "./address.js";
import { follower } from "./api.js";
import { clip, count, el, failure, fill, note, svg } from "./dom.js";
import { called, hue } from "./rows.js";
import { bounds, parse, period, shown } from "./time.js";

const WIDTH = 420, LEFT = 76, TOP = 20, LETTER = 6.2;

export function plotPanel({ record, scale }) {
  const body = el("div"), whose = el("bdi", { class: "muted" });
  const choice = el("select", { "aria-label": "Relation to plot", onchange: () => adjust({ relation: choice.value, subject: "", near: "" }) });
  const node = el("section", { class: "card plot", "aria-label": "Both clocks" }, el("div", { class: "title" }, el("h2", null, "Both clocks"), whose, choice), body);
  const x = (time) => LEFT + scale.share(time) * (WIDTH - LEFT);
  let pair = null, asOf = null, asKnown = null, offered;

  const load = follower("page/clocks", node, (reply) => {
    pair = reply;
    draw();
  }, (error) => {
    pair = null;
    fill(body, failure(error));
  });

  function draw() {
    if (!pair) return;
    const bands = pair.bands.map(({ known, intervals }) => ({ known, ...packed(intervals) }));
    if (!bands.length) return fill(body, note("This pair has no rows."));
    const nameOf = (held) => (held.names ? called(pair.labels, held.value) : held.value);
    const values = [...new Map(bands.flatMap((band) => band.intervals).map((held) => [held.value, nameOf(held)]))];
    const hueOf = (value) => hue(values.findIndex(([each]) => each === value));
    const height = Math.min(56, Math.max(18, 230 / bands.length)), bottom = TOP + height * bands.length;
    const current = asKnown === null ? -1 : bands.findLastIndex((band) => parse(band.known) <= asKnown);
    const days = bands.map((band) => shown(band.known).replace(/ \d\d:.{5}/, ""));

    const lanes = Math.max(...bands.map((band) => band.lanes)), lane = (height - 6) / lanes;
    const drawBand = ({ known, intervals }, place) => {
      const top = TOP + place * height;
      return svg("g", { class: place === current ? "band current" : "band", onclick: (event) => pick(event, known) },
        svg("rect", { class: "ground", x: 0, y: top, width: WIDTH, height }),
        svg("text", { class: "tick", x: LEFT - 6, y: top + height / 2 + 4, "text-anchor": "end" },
          days[place] === days[place - 1] ? known.split("T")[1].slice(0, 8) : days[place]),
        intervals.map((held) => {
          const left = Math.min(x(held.start), WIDTH - 2), width = Math.max(2, x(held.end) - left - 1), y = top + 3 + held.lane * lane;
          return svg("g", { class: hueOf(held.value) },
            svg("title", null, `${nameOf(held)}, ${period(held)}, as known at ${shown(known)}`),
            svg("rect", { class: "held", x: left, y, width, height: Math.max(1, lane - (lanes > 1 ? 1 : 0)), rx: 2 }),
            lane >= 14 && width > 40 && svg("text", { class: "on-held", x: left + 5, y: y + lane / 2 + 4 }, clip(nameOf(held), Math.floor((width - 8) / LETTER))));
        }));
    };
    const middle = TOP + (current + 0.5) * height;
    fill(body,
      svg("svg", { viewBox: `0 0 ${WIDTH + 6} ${bottom + 4}`, role: "img", "aria-label": `${count(values.length, "value")} over world time, after each of ${count(bands.length, "write")}` },
        svg("text", { class: "tick as-known", x: LEFT - 6, y: 11, "text-anchor": "end" }, "known ↓"),
        scale.ticks(6).filter(({ share }) => share > 0.06 && share < 0.94).map(({ share, text }) => svg("text", { class: "tick", x: LEFT + share * (WIDTH - LEFT), y: 11, "text-anchor": "middle" }, text)),
        bands.map(drawBand),
        current >= 0 && svg("rect", { class: "known-mark", x: 1, y: TOP + current * height, width: WIDTH, height, rx: 3 }),
        asOf !== null && svg("line", { class: "world-mark", x1: x(asOf), x2: x(asOf), y1: TOP - 4, y2: bottom + 3 }),
        asOf !== null && current >= 0 && svg("circle", { class: "point", cx: x(asOf), cy: middle, r: 3.5 })),
      el("ul", { class: "legend" }, values.map(([value, name]) => el("li", { class: hueOf(value), title: name }, clip(name, 30)))),
      note("Each band is the history as it stood after one write. Click to set both clocks.",
        pair.values_left_out > 0 && ` ${count(pair.values_left_out, "value is", "values are")} left out.`,
        pair.writes_left_out > 0 && ` ${count(pair.writes_left_out, "write is", "writes are")} left out.`));
  }

  function pick(event, known) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
    const share = Math.min(1, (point.x - LEFT) / (WIDTH - LEFT));
    adjust({ as_known: known, ...(share >= 0 && { as_of: scale.stop(Math.round(share * scale.steps)) }) });
  }

  function update(instant, known) {
    [asOf, asKnown] = [instant, known && parse(known.as_known)];
    const [subject, relation] = view.relation ? [view.subject || record.entity, view.relation] : record.busiest_pair;
    const names = [...new Set([...record.own_relations, relation])];
    if (offered !== names.join("\n")) fill(choice, names.map((value) => el("option", { value }, called(record.labels, value))));
    offered = names.join("\n");
    choice.value = relation;
    whose.textContent = subject === record.entity ? "" : called({ ...record.labels, ...known?.labels }, subject);
    load({ entity: subject, relation, near: view.near });
    draw();
  }
  return { node, update };
}

/** Values that hold together share a band's height. */
function packed(rows) {
  const ends = [];
  const intervals = rows.map((row) => {
    const held = { ...row, ...bounds(row) }, free = ends.findIndex((end) => end <= held.start);
    held.lane = free < 0 ? ends.length : free;
    ends[held.lane] = held.end;
    return held;
  });
  return { intervals, lanes: Math.max(1, ends.length) };
}
