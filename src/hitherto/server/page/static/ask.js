// A question's answer, with how it was read and what it rests on.

import { adjust, view } from "./address.js";
import { follower } from "./api.js";
import { button, count, el, failure, fill, note } from "./dom.js";
import { called, card, entityLink, rowList } from "./rows.js";
import { shown } from "./time.js";

const TITLES = { answered: "Answer", nothing_known: "Nothing is known of that", ambiguous: "That can be read in several ways", not_understood: "That was not understood" };
const MOST = 200;

export function askView() {
  const node = el("div", { class: "narrow" });
  const ask = follower("ask", node, (reply) => fill(node, answer(reply)), (error) => fill(node, failure(error)));
  return { title: "Ask", node, update: () => ask({ question: view.ask, as_known: view.as_known, limit: MOST }) };
}

function answer(reply) {
  const { labels, evidence, readings } = reply;
  const entities = new Set(evidence.flatMap((row) => (row.names ? [row.entity, row.value] : [row.entity])));
  const warnings = [...reply.warnings, ...(reply.contested ? ["This is contested: another value claims the same start."] : [])];
  return [
    el("h1", null, reply.question),
    view.as_known && el("p", null, el("b", { class: "as-known" }, "As known"), ` at ${shown(view.as_known)} `, button("Use the latest", () => adjust({ as_known: "" }), { class: "small" })),
    card(TITLES[reply.status],
      reply.values.length > 0 && el("ul", { class: "answers" }, reply.values.map((value) => el("li", null, entities.has(value) ? entityLink(labels, value) : called(labels, value)))),
      reply.note && el("p", null, reply.note),
      warnings.map((warning) => el("p", { class: "warning" }, warning)),
      reply.plan && note("Read as ", el("code", null, reply.plan)),
      reply.truncated && note(`Only the first ${MOST} of each list are shown.`)),
    readings.length > 0 && card("Readings", el("ul", { class: "rows" }, readings.map(({ plan, values }) =>
      el("li", null, el("code", { class: "said" }, plan),
        el("span", null, values.slice(0, 8).map((value) => called(labels, value)).join(", ") || "nothing", values.length > 8 && ` and ${count(values.length - 8, "other")}`))))),
    evidence.length + reply.quotes.length > 0 && card("Evidence", rowList(labels, evidence), reply.quotes.map((quote) => el("blockquote", null, quote))),
  ];
}
