// An entity under two clocks: the parts of its view, and what each is redrawn for.

import { adjust, view } from "./address.js";
import { call, follower } from "./api.js";
import { button, el, failure, fill, note } from "./dom.js";
import { erase } from "./erase.js";
import { graphPanel } from "./graph.js";
import { plotPanel } from "./plot.js";
import { called, card, hue } from "./rows.js";
import { scaleOf } from "./scale.js";
import { session } from "./session.js";
import { sliders } from "./sliders.js";
import { bounds, parse } from "./time.js";
import { timelinePanel } from "./timeline.js";

export async function entityView() {
  const record = await call("page/record", { entity: view.entity });
  const { entity } = record, title = called(record.labels, entity);
  if (!record.relations.length) {
    return { title, node: el("div", { class: "narrow" }, card("Nothing is known of this", record.hints.map((hint) => el("p", null, hint)), note("It may be in another scope."))) };
  }
  const context = { record, scale: scaleOf(record), hueOf: (relation) => hue(record.relations.indexOf(relation)) };
  const [clocks, timeline, plot, graph] = [sliders, timelinePanel, plotPanel, graphPanel].map((make) => make(context));
  const problem = el("div");
  let known = null, drawn = {};

  const load = follower("page/timeline", timeline.node, (reply) => {
    known = { ...reply, intervals: reply.intervals.map((held) => ({ ...held, ...bounds(held) })) };
    fill(problem);
    update();
  }, (error) => {
    known = null;
    fill(problem, failure(error));
    update();
  });

  function update() {
    if (!node.isConnected) return;
    load({ entity, as_known: view.as_known, containing: view.only });
    // Now is never before the latest write, which may have come since the view was opened.
    const now = known && parse(known.as_known) > parse(record.now) ? known.as_known : record.now;
    const asOf = parse(view.as_of || now);
    clocks.update(asOf, known);
    if (drawn.asOf !== asOf || drawn.known !== known) timeline.update(asOf, asOf === null ? null : known);
    drawn = { asOf, known };
    plot.update(asOf, known);
    graph.update();
    node.classList.toggle("far", Boolean(view.far));
  }

  const filter = el("input", { type: "search", "aria-label": "Filter the facts", placeholder: "Filter the facts", value: view.only, oninput: () => adjust({ only: filter.value }) });
  const node = el("div", { class: "entity" },
    el("div", { class: "heading" },
      el("h1", null, title), title !== entity && el("code", null, entity), timeline.summary, filter,
      session.may("admin") && button("Erase…", () => erase({ entity }, title))),
    el("div", { class: "history" }, el("section", { class: "card", "aria-label": "Timeline" }, clocks.node, problem, timeline.node), timeline.conflicts),
    el("div", { class: "side" }, plot.node, graph.node));
  return { title, node, update };
}
