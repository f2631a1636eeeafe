// One row in a drawer: as it was stated, the words or line that it came from, and what can be done to it.

import { adjust, view } from "./address.js";
import { call } from "./api.js";
import { correct, restore, withdraw } from "./correct.js";
import { button, el, failure, fill, note } from "./dom.js";
import { erase } from "./erase.js";
import { statement } from "./rows.js";
import { session } from "./session.js";
import { period, shown } from "./time.js";

const ACTS = { fact: "Learned", refile: "Filed again", withdraw: "Withdrawn", restore: "Restored" };
const drawer = document.getElementById("fact");
let open = null;

drawer.addEventListener("close", () => !drawer.open && open && view.fact === open && adjust({ fact: "" }));
drawer.addEventListener("click", (event) => event.target === drawer && drawer.close());

export async function showFact(id) {
  if ((id || null) === open) return;
  open = id || null;
  if (!open) return drawer.close();
  const content = await call("page/source", { id }).then(describe, failure);
  if (open !== id) return;
  fill(drawer, el("div", null, button("Close", () => drawer.close(), { class: "close" }), content));
  if (!drawer.open) drawer.showModal();
}

function describe({ row, acts, withdrawn, words, labels }) {
  const details = [
    ["Stated for", period(row)], ["Source", row.source], ["Evidence", !words?.turn && row.evidence], ["Written by", row.by],
    ["Confidence", row.confidence], ...acts.map(({ kind, known }) => [ACTS[kind], shown(known)]), ["Id", el("code", null, row.id)],
  ];
  return [
    el("h2", { class: "statement" }, statement(labels, row)),
    withdrawn && el("p", { class: "warning" }, "This row was withdrawn. Only reads of earlier knowledge still see it."),
    el("h3", null, "Where it came from"),
    origin(row, words),
    el("dl", null, details.filter(([, text]) => text).map(([name, text]) => [el("dt", null, name), el("dd", null, text)])),
    el("div", { class: "actions" },
      session.may("write") && (withdrawn ? button("Restore…", () => restore(row)) : [button("Correct…", () => correct(row)), button("Withdraw…", () => withdraw(row))]),
      session.may("admin") && !row.names && row.value && button("Erase the value…", () => erase({ value: row.value }, row.value)),
      session.may("admin") && words?.turn && button("Erase the message…", () => erase({ turn: [words.turn] }, "this message"))),
    !session.may("write") && note("A key with the write role can correct it."),
  ];
}

function origin(row, words) {
  const place = words?.file ? words : row.origin;
  const line = place && [el("code", null, place.file), `, line ${place.line}`];
  if (!words) return el("p", { class: "origin" }, line || ["It was written directly, with the source ", el("code", null, row.source), "."]);
  return el("figure", { class: "origin" },
    el("blockquote", null, words.before, el("mark", null, words.quote), words.after),
    el("figcaption", null, words.turn ? `${words.speaker} in ${words.session}` : line, ` · ${shown(words.at)}`));
}
