// What a search finds: entities, rows, and passages of conversations and documents.

import { view } from "./address.js";
import { follower } from "./api.js";
import { el, failure, fill, note } from "./dom.js";
import { card, entityList, rowList } from "./rows.js";
import { shown } from "./time.js";

const MORE = "There are more. Add a word to narrow the search.";

export function searchView() {
  const [found, passages] = [el("div"), el("div")];
  const recall = follower("recall", passages, (reply) => fill(passages, passageCard(reply)), (error) => fill(passages, failure(error)));
  const find = follower("page/find", found, (reply, { text }) => {
    const { entities, rows, labels } = reply;
    fill(found,
      el("h1", null, "Search: ", el("bdi", null, text)),
      entities.length > 0 && card("Entities", entityList(labels, entities), reply.more_entities && note(MORE)),
      rows.length > 0 && card("Rows with these words", rowList(labels, rows), reply.more_rows && note(MORE)),
      !entities.length && !rows.length && card("No entity or row has these words",
        reply.hints.map((hint) => el("p", null, hint)), note("Each word must start a word of a name, a label or a value.")));
    if (reply.has_turns) recall({ query: text, k: 8 });
  }, (error) => fill(found, failure(error)));
  found.addEventListener("keydown", walk);
  return { title: "Search", node: el("div", { class: "narrow" }, found, passages), update: () => find({ text: view.q }) };
}

function walk(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const links = [...event.currentTarget.querySelectorAll(".entities a")];
  if (!step || !links.includes(event.target)) return;
  event.preventDefault();
  links[links.indexOf(event.target) + step]?.focus();
}

function passageCard({ hits }) {
  const turns = hits.filter((hit) => hit.kind === "turn");
  return turns.length > 0 && card("Closest passages", turns.map((hit) =>
    el("figure", null, el("blockquote", null, hit.text),
      el("figcaption", null, hit.path ?? `${hit.speaker ?? hit.role} in ${hit.session}`, ` · ${shown(hit.at)}`, hit.superseded && " · no longer so"))));
}
