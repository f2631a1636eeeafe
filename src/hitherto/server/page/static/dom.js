// Builds elements. Text only ever becomes a text node, so nothing that is stored can be markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes) => el("button", { type: "button", onclick, ...attributes }, text);

export const note = (...children) => el("p", { class: "muted" }, children);

export const failure = (error) => el("p", { class: "failure", role: "alert" }, error.message);

export const field = (label, input, hint) =>
  el("label", { class: "field" }, el("span", null, label), input, hint && el("small", null, hint));

export const form = (submit, ...children) =>
  el("form", { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

/** Replaces a node's children. The focus stays with the element that has the same `data-key`. */
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...present(children));
  if (focused) [...node.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export function clip(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("").trimEnd()}…` : text;
}
