// The two clocks. "As of" runs along the timeline's axis, and "as known" stops at each write about the entity.

import { adjust, view } from "./address.js";
import { button, el } from "./dom.js";
import { EVER, NEVER, parse, shown, spell } from "./time.js";

const UNREADABLE = "Write a date as 1952, 1952-03-14, 1952-03-14 09:30 or 44 BCE.";

function clock({ name, title, reset, steps, stop, move, what }) {
  let written;
  function set(text) {
    written = null;
    adjust({ [name]: text });
  }
  const slider = el("input", { type: "range", min: 0, max: steps, "aria-label": title, oninput: () => set(stop(+slider.value)) });
  const caption = el("small");
  const typed = el("input", {
    type: "text", "aria-label": `${title}, date`, placeholder: reset.toLowerCase(), spellcheck: "false",
    onchange() {
      const text = typed.value.trim();
      if (!text || text.toLowerCase() === reset.toLowerCase()) set("");
      else if (parse(text) === null) refuse();
      else set(text);
    },
  });
  function refuse() {
    typed.ariaInvalid = true;
    caption.replaceChildren(el("span", { class: "failure", role: "alert" }, UNREADABLE));
  }
  const node = el("div", { class: `clock ${name.replace("_", "-")}` },
    el("label", null, el("b", null, title), typed),
    el("div", { class: "slide" }, slider, caption),
    el("div", { class: "steps" },
      button("‹", () => move(-1), { "aria-label": `Previous ${what}`, title: `Previous ${what}` }),
      button("›", () => move(1), { "aria-label": `Next ${what}`, title: `Next ${what}` }),
      button(reset, () => set(""))));
  function show(step, words) {
    const text = view[name] ?? "";
    if (written !== text) {
      // What is shown must read back as a date, and "44-03-15 BCE" would not.
      typed.value = parse(shown(text)) === null ? text : shown(text);
      typed.ariaInvalid = false;
    }
    written = text;
    if (step !== null) slider.value = step;
    slider.ariaValueText = text ? shown(text) : reset;
    if (text && parse(text) === null) refuse();
    else if (typed.ariaInvalid !== "true") caption.textContent = words;
  }
  return { node, show };
}

export function sliders({ record, scale }) {
  const { writes } = record, stamps = writes.map(parse);
  // A bare date would mean the end of its day, so the stop before the first write is spelled in full.
  const stops = [spell(stamps[0] - 1n, true), ...writes.slice(0, -1), ""];
  let write = writes.length, asOf = null, intervals = [];

  const asKnown = clock({
    name: "as_known", title: "As known", reset: "Latest", what: "write", steps: writes.length, stop: (step) => stops[step],
    move: (way) => stops[write + way] !== undefined && adjust({ as_known: stops[write + way] }),
  });
  const world = clock({
    name: "as_of", title: "As of", reset: "Now", what: "change", steps: scale.steps, stop: scale.stop,
    move(way) {
      const beyond = intervals.flatMap(({ start, end }) => [start, end]).filter((time) => time !== EVER && time !== NEVER && (way > 0 ? time > asOf : time < asOf));
      if (beyond.length) adjust({ as_of: spell(beyond.reduce((one, other) => ((other < one) === (way > 0) ? other : one))) });
    },
  });

  function update(instant, known) {
    [asOf, intervals] = [instant, known?.intervals ?? []];
    const stop = stops.indexOf(view.as_known ?? ""), echoed = known && parse(known.as_known);
    write = stop >= 0 ? stop : known ? stamps.findLastIndex((stamp) => stamp <= echoed) + 1 : write;
    asKnown.show(write, write ? `Learned by write ${write.toLocaleString("en")} of ${writes.length.toLocaleString("en")}, at ${shown(writes[write - 1])}` : "Before the store had learned any of this");
    world.show(asOf === null ? null : scale.stepOf(asOf), "What was so in the world");
  }
  const axis = el("div", { class: "axis line", "aria-hidden": "true" },
    el("div", { class: "track" }, scale.ticks(7).map(({ share, text }) => el("span", { style: { left: `${share * 100}%` } }, text))));
  return { node: el("div", { class: "clocks" }, asKnown.node, world.node, axis), update };
}
