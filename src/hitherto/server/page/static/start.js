// The first view: where to begin or, in an empty store, how to fill it.

import { linkTo, view } from "./address.js";
import { call } from "./api.js";
import { count, el, note } from "./dom.js";
import { card, entityList } from "./rows.js";

export async function startView() {
  const { entities, labels, scopes, more_scopes, has_turns } = await call("page/start", {});
  const others = scopes.filter((scope) => scope !== view.scope);
  const node = el("div", { class: "narrow" },
    el("h1", null, "What was so, and when did we know it?"),
    el("p", { class: "lead" }, "Open an entity and move its two clocks. ",
      el("b", { class: "as-of" }, "As of"), " is the time in the world. ", el("b", { class: "as-known" }, "As known"), " winds back what the store had learned."),
    entities.length ? card("Start with one of these", entityList(labels, entities)) : empty(has_turns, others.length > 0),
    others.length > 0 && card("Other scopes",
      el("ul", { class: "chips" }, others.map((scope) => el("li", null, el("a", { href: linkTo({ scope }) }, scope)))),
      more_scopes > 0 && note(`And ${count(more_scopes, "other")}. Type a scope's name under the button at the top right.`)));
  return { node };
}

function empty(hasTurns, hasScopes) {
  const server = new URL(".", location.href).href.replace(/\/$/, "");
  const place = ["tenant", "scope"].filter((name) => view[name]).map((name) => ` --${name} ${name.toUpperCase()}`).join("");
  return card("No facts here yet",
    hasTurns && el("p", null, "There are conversations or documents, though, and the search finds their words."),
    hasScopes && el("p", null, "Each scope has facts of its own: try one of those below."),
    el("p", null, "Add a fact or a whole file from a terminal, then load this page again."),
    el("pre", null, `hitherto add acme ceo ada --names --at 2015 --db ${server}${place}\nhitherto import facts.csv --db ${server}${place}`),
    note("A file may have the columns subject, relation, object, start and end. If the store has keys, set HITHERTO_API_KEY."));
}
