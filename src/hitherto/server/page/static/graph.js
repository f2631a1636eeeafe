// The neighbourhood, as a tree that grows to both sides, so that no two names overlap.

import { adjust, linkToEntity, view } from "./address.js";
import { follower } from "./api.js";
import { clip, count, el, failure, fill, note, svg } from "./dom.js";
import { called } from "./rows.js";

const ROW = 36, COLUMNS = [0, 64, 296], NAME_ROOM = 156, NAME_LETTERS = 24;

export function graphPanel({ record, hueOf }) {
  const body = el("div", { class: "scroll" });
  const far = el("input", { type: "checkbox", onchange: () => adjust({ far: far.checked ? "1" : "" }) });
  const node = el("section", { class: "card graph", "aria-label": "Neighbourhood" },
    el("div", { class: "title" }, el("h2", null, "Neighbourhood"), el("label", null, far, " Two hops")), body);
  const load = follower("page/around", node, (reply) => fill(body, drawing(reply, hueOf)), (error) => fill(body, failure(error)));

  function update() {
    far.checked = Boolean(view.far);
    load({ entity: record.entity, as_of: view.as_of, as_known: view.as_known, far: far.checked });
  }
  return { node, update };
}

function drawing({ hops, edges, labels, left_out }, hueOf) {
  if (hops.length < 2) return note("No edge holds at this point of the two clocks.");
  const nodes = new Map(hops.map(([name, hop]) => [name, { name, hop, children: [], links: [] }]));
  for (const [from, relation, to] of edges) {
    const [near, far] = [nodes.get(from), nodes.get(to)].sort((a, b) => a?.hop - b?.hop);
    if (!near || !far || near.hop === far.hop) continue;
    if (!far.parent) (far.parent = near).children.push(far);
    if (far.parent === near) far.links.push({ relation, outward: far.name === to });
  }
  const [root] = nodes.values(), height = place(root) * ROW + 10;
  const placed = [...nodes.values()].filter((each) => each.side);
  const half = COLUMNS[Math.max(...placed.map((each) => each.hop))] + NAME_ROOM;

  const curve = (from, to, attributes) => {
    // A line leaves a named node from beyond its name.
    const start = from.x + (from.hop === 1 && from.side === to.side ? from.side * NAME_ROOM : 0);
    const end = to.x - to.side * 20, middle = (start + end) / 2;
    return svg("path", { d: `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}H${to.x}`, ...attributes });
  };
  const others = edges.map(([from, , to]) => [nodes.get(from), nodes.get(to)].sort((a, b) => a?.hop - b?.hop))
    .filter(([near, far]) => near?.side && far?.side && far.parent !== near && near !== far);
  const label = (each) => {
    const text = { x: each.x + each.side * 10, "text-anchor": each.side > 0 ? "start" : "end" };
    const relations = [...new Set(each.links.map(({ relation }) => called(labels, relation)))].join(", ");
    const arrow = (outward) => {
      const [tip, tail] = (outward ? [6, 13] : [21, 14]).map((gap) => each.x - each.side * gap);
      return svg("path", { class: "arrow", d: `M${tip} ${each.y}L${tail} ${each.y - 4}V${each.y + 4}Z` });
    };
    return svg("a", { href: linkToEntity(each.name), class: hueOf(each.links[0].relation), "data-key": each.name, "aria-label": `${called(labels, each.name)} (${relations})` },
      svg("title", null, called(labels, each.name)),
      svg("circle", { cx: each.x, cy: each.y, r: 5 }),
      [...new Set(each.links.map(({ outward }) => outward))].map(arrow),
      svg("text", { ...text, y: each.y }, clip(called(labels, each.name), NAME_LETTERS)),
      svg("text", { ...text, y: each.y + 12, class: "tick" }, clip(relations, NAME_LETTERS)));
  };
  return [
    svg("svg", { viewBox: `${-half} ${-height / 2} ${2 * half} ${height}`, style: { maxWidth: `${2.2 * half}px` } },
      others.map(([near, far]) => curve(near, far, { class: "across" })),
      placed.map((each) => curve(each.parent, each, { class: hueOf(each.links[0].relation) })),
      svg("circle", { class: "centre", r: 16 }, svg("title", null, called(labels, root.name))),
      svg("text", { class: "initials", y: 4, "text-anchor": "middle" }, called(labels, root.name).split(/\s+/).slice(0, 2).map((word) => [...word][0])),
      placed.map(label)),
    left_out > 0 && note(`${count(left_out, "more neighbour is", "more neighbours are")} not drawn. Each entity's timeline has its own.`),
  ];
}

/** Gives each node its side and position, and returns the rows of the taller side. */
function place(root) {
  const rowsOf = (node) => Math.max(1, node.children.length);
  const total = root.children.reduce((sum, node) => sum + rowsOf(node), 0);
  const sides = [{ side: 1, rows: 0, nodes: [] }, { side: -1, rows: 0, nodes: [] }];
  for (const node of root.children.toSorted((a, b) => a.links[0].relation.localeCompare(b.links[0].relation))) {
    const chosen = sides[sides[0].rows < total / 2 ? 0 : 1];
    chosen.nodes.push(node);
    chosen.rows += rowsOf(node);
  }
  Object.assign(root, { x: 0, y: 0 });
  for (const { side, rows, nodes } of sides) {
    let top = -rows / 2;
    for (const node of nodes) {
      Object.assign(node, { side, x: side * COLUMNS[1], y: (top + rowsOf(node) / 2) * ROW });
      node.children.forEach((child, row) => Object.assign(child, { side, x: side * COLUMNS[2], y: (top + row + 0.5) * ROW }));
      top += rowsOf(node);
    }
  }
  return Math.max(sides[0].rows, sides[1].rows);
}
