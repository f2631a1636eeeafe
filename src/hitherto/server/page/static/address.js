// The view lives after the # of the address, which a browser never sends to a server.

const PLACE = ["tenant", "scope"];
const CLOCKS = ["as_of", "as_known"];
// Browsers limit how often the address may change, and a dragged slider would pass that limit.
const SETTLE_MS = 150;

// A view has no empty field, so it is the same whether it was reached by a click or read from the address.
const given = (fields) => Object.fromEntries(Object.entries(fields).filter(([, text]) => text));
const read = () => given(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
const spell = (fields) => `#${new URLSearchParams(given(fields))}`;
const only = (names) => Object.fromEntries(names.map((name) => [name, view[name]]));

export let view = read();
let draw = () => {};
let unwritten = null;

export function onChange(listener) {
  draw = listener;
  // This comes before hashchange, and so before a late write could overwrite the new address.
  addEventListener("popstate", () => {
    clearTimeout(unwritten);
    unwritten = null;
  });
  addEventListener("hashchange", () => {
    view = read();
    draw();
  });
  addEventListener("click", (event) => event.target.closest("a") && write(), true);
}

function write() {
  if (unwritten === null) return;
  clearTimeout(unwritten);
  unwritten = null;
  history.replaceState(null, "", spell(view));
}

/** Changes part of the view, with no new step for the Back button. */
export function adjust(changes) {
  view = given({ ...view, ...changes });
  clearTimeout(unwritten);
  unwritten = setTimeout(write, SETTLE_MS);
  draw();
}

/** Opens another view in the same tenant and scope. */
export function go(fields, { replace = false } = {}) {
  write();
  view = given({ ...only(PLACE), ...fields });
  history[replace ? "replaceState" : "pushState"](null, "", spell(view));
  draw();
}

export const linkTo = (fields) => spell({ ...only(PLACE), ...fields });

export const linkToEntity = (entity) => linkTo({ entity, ...only(CLOCKS) });
