// Names and rows, as every view shows them.

import { adjust, linkToEntity } from "./address.js";
import { button, count, el } from "./dom.js";
import { period } from "./time.js";

/** Keys are users' text, so one such as "constructor" must not find what every object has. */
export const called = (labels, key) => (Object.hasOwn(labels, key) ? labels[key] : key);

export const hue = (place) => `hue-${Math.max(place, 0) % 8}`;

export const entityLink = (labels, name, attributes) =>
  el("a", { href: linkToEntity(name), title: name, ...attributes }, called(labels, name));

export const valueOf = (labels, row) =>
  row.names ? entityLink(labels, row.value) : el("bdi", null, row.value || "(nothing: a retraction)");

export const statement = (labels, row) => [
  entityLink(labels, row.entity), " ", el("bdi", { class: "relation" }, called(labels, row.relation)), " ", valueOf(labels, row),
];

export const sourceButton = (row) => button("Source", () => adjust({ fact: row.id }), { class: "small", "data-key": `source ${row.id}` });

export const rowList = (labels, rows) =>
  el("ul", { class: "rows" }, rows.map((row) =>
    el("li", null, el("span", { class: "said" }, statement(labels, row)), el("span", { class: "when" }, period(row)), sourceButton(row))));

export const entityList = (labels, entities) =>
  el("ul", { class: "entities" }, entities.map(({ name, rows }) =>
    el("li", null, el("a", { href: linkToEntity(name) },
      el("strong", null, called(labels, name)),
      el("small", null, called(labels, name) !== name && [el("bdi", null, name), " · "], count(rows, "row"))))));

export const card = (title, ...children) => el("section", { class: "card", "aria-label": title }, el("h2", null, title), children);
