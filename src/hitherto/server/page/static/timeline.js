// An entity's facts as bars along world time, and the conflicts among them.

import { adjust, view } from "./address.js";
import { button, count, el, fill, note } from "./dom.js";
import { called, card, entityLink, rowList } from "./rows.js";
import { EVER, NEVER, period, shown } from "./time.js";

const FIRST_ROWS = 12, FIRST_GROUPS = 30, MORE = 100, CONFLICTS = 20;
const STATES = { holds: "holds", ended: "has ended", coming: "has not begun" };

export function timelinePanel({ scale, hueOf }) {
  const node = el("div", { class: "timeline" }), conflicts = el("div"), summary = el("p", { class: "summary", role: "status" });
  const room = new Map();
  let asOf, known;

  const stateOf = ({ start, end }) => (asOf < start ? "coming" : asOf < end ? "holds" : "ended");
  const holds = (held) => stateOf(held) === "holds";
  const percent = (time) => `${scale.share(time) * 100}%`;

  function line(held) {
    const { labels } = known, far = held.inbound ? held.entity : held.value, key = `${held.id} ${held.at}`;
    const name = held.names ? called(labels, far) : far, contested = held.conflicts.length > 0;
    const open = () => adjust({ fact: held.id, relation: held.relation, subject: held.inbound ? held.entity : "", near: held.names ? held.value : "" });
    return el("li", { class: `line ${stateOf(held)}` },
      el("span", { class: "name" }, contested && el("span", { class: "flag" }, "contested"),
        held.names ? entityLink(labels, far, { "data-key": `name ${key}` }) : el("bdi", { title: far }, far)),
      button([
        el("span", { class: `bar${held.start === EVER ? " no-start" : ""}${held.end === NEVER ? " no-end" : ""}`,
          style: { left: percent(held.start), width: `${(scale.share(held.end) - scale.share(held.start)) * 100}%` } }),
        el("span", { class: "cursor", style: { left: percent(asOf) } }),
      ], open, { class: "track", "data-key": key, title: "Show its source", "aria-label": `Source of ${name}, ${period(held)}, which ${STATES[stateOf(held)]}` }),
      el("span", { class: "when", title: period(held), onclick: open }, period(held)));
  }

  function more(key, shownNow, left, what) {
    return left > 0 && button(`Show ${Math.min(left, MORE)} more of ${count(left, what)}`, () => {
      room.set(key, shownNow + MORE);
      draw();
    }, { class: "small more", "data-key": `more ${key}` });
  }

  function group([key, all]) {
    const { relation, inbound } = all[0], holding = all.filter(holds), most = room.get(key) ?? FIRST_ROWS;
    // Where not all fit, those that hold are kept, and of the rest those that begin or end nearest to the cursor.
    const gap = (held) => Number(asOf < held.start ? held.start - asOf : asOf < held.end ? asOf - held.start : asOf - held.end);
    const kept = all.length > most && new Set(all.toSorted((a, b) => holds(b) - holds(a) || gap(a) - gap(b)).slice(0, most));
    return el("section", { class: `group ${hueOf(relation)}` },
      el("h3", null, el("bdi", null, called(known.labels, relation)), inbound && el("span", { class: "way" }, "← pointing here"),
        el("small", null, `${holding.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`)),
      el("ul", null, (kept ? all.filter((held) => kept.has(held)) : all).map(line)),
      more(key, most, all.length - most, "other"));
  }

  function draw() {
    if (!known) return [node, conflicts, summary].forEach((each) => fill(each));
    const { intervals, labels, total } = known;
    const groups = [...Map.groupBy(intervals, (held) => `${+held.inbound} ${held.relation}`)].sort(([a], [b]) => a.localeCompare(b));
    const most = room.get("") ?? FIRST_GROUPS;
    summary.textContent = `${intervals.filter(holds).length.toLocaleString("en")} of ${count(intervals.length, "fact")} ${view.as_of ? `held at ${shown(view.as_of)}` : "hold now"}`;
    fill(node,
      total > intervals.length && el("p", { class: "warning" }, `These are the earliest ${count(intervals.length, "fact")} of ${total.toLocaleString("en")}. Filter to reach the others.`),
      groups.slice(0, most).map(group), more("", most, groups.length - most, "other relation"),
      !intervals.length && note(view.only ? "No fact has that text." : view.as_known ? "The store knew of no fact at that point. Move “as known” to the right." : "No fact stands now. Move “as known” to the left to see what once did."));
    const contested = intervals.filter((held) => held.conflicts.length);
    fill(conflicts, contested.length > 0 && card("Conflicts",
      note("These values claim the same start, and only one can hold. The first of each set is the one that does."),
      contested.slice(0, CONFLICTS).map((held) => el("div", { class: "conflict" }, rowList(labels, [held, ...held.conflicts]))),
      contested.length > CONFLICTS && note(`And ${count(contested.length - CONFLICTS, "other")}. Filter to reach them.`)));
  }

  function update(instant, loaded) {
    [asOf, known] = [instant, loaded];
    draw();
  }
  return { node, conflicts, summary, update };
}
