// Chooses the view that the address names, and keeps the header in step with it.

import { go, linkTo, onChange, view } from "./address.js";
import { call, hasKey } from "./api.js";
import { askView } from "./ask.js";
import { button, el, failure, fill, note } from "./dom.js";
import { entityView } from "./entity.js";
import { showFact } from "./fact.js";
import { choosePlace, placeForm } from "./place.js";
import { card } from "./rows.js";
import { searchView } from "./search.js";
import { session } from "./session.js";
import { startView } from "./start.js";

const [main, search, ask, place, home, notice] = ["main", "search", "ask", "place", "home", "notice"].map((id) => document.getElementById(id));
const [words, question] = [search, ask].map((each) => each.querySelector("input"));
let open = {}, typed = {};

async function draw() {
  const kind = view.entity ? entityView : view.ask ? askView : view.q ? searchView : startView;
  const identity = JSON.stringify([kind.name, view.entity, view.tenant, view.scope, session.changes]);
  // What is being typed is left alone.
  if (view.q !== typed.q && (view.q ?? "") !== words.value.trim()) words.value = view.q ?? "";
  if (view.ask !== typed.ask) question.value = view.ask ?? "";
  typed = view;
  if (open.identity !== identity) {
    const opening = (open = { identity, first: !open.identity });
    const stayed = session.takeNews(notice);
    home.href = linkTo({});
    main.ariaBusy = true;
    const made = await make(kind);
    if (open !== opening) return;
    Object.assign(open, made);
    document.title = made.title ? `${made.title} · hitherto` : "hitherto";
    fill(main, made.node);
    main.ariaBusy = false;
    if (!stayed) scrollTo(0, 0);
    if (!open.first && ![words, question].includes(document.activeElement)) main.focus({ preventScroll: true });
  }
  open.update?.();
  if (open.node) showFact(open.failed ? null : view.fact);
}

async function make(kind) {
  try {
    const { by, role, tenant, scope } = (session.caller = await call("whoami"));
    place.textContent = [`Tenant ${tenant}`, scope ? `scope ${scope}` : "common scope", by && `${by} (${role})`].filter(Boolean).join(" · ");
    place.ariaLabel = `Key, tenant and scope: ${place.textContent}`;
    return await kind();
  } catch (error) {
    const denied = [401, 403].includes(error.status);
    if (denied) place.textContent = place.ariaLabel = "Key and scope";
    const node = denied
      ? card("This store needs a key", hasKey() || error.status === 403 ? failure(error) : note("Its owner makes one with ", el("code", null, "hitherto key create NAME"), "."), placeForm())
      : card("That did not work", failure(error), button("Try again", () => session.changed()));
    return { node: el("div", { class: "narrow" }, node), failed: true };
  }
}

const find = () => go({ q: words.value.trim() }, { replace: Boolean(view.q) });
const firstResult = () => main.querySelector(".entities a, .rows a");
let typing;
words.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(find, 200);
});
words.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" || !firstResult()) return;
  event.preventDefault();
  clearTimeout(typing);
  firstResult().focus();
});
search.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typing);
  find();
});
ask.addEventListener("submit", (event) => {
  event.preventDefault();
  if (question.value.trim()) go({ ask: question.value.trim(), as_known: view.as_known });
});
place.addEventListener("click", choosePlace);
addEventListener("hashchange", () => clearTimeout(typing));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input:not([type=range]), textarea, select")) return;
  event.preventDefault();
  words.select();
  words.focus();
});

session.onChanged = draw;
onChange(draw);
draw();
