// Correcting, withdrawing and restoring a row. None of them loses anything.

import { adjust } from "./address.js";
import { call } from "./api.js";
import { button, clip, el, failure, field, fill, form, note } from "./dom.js";
import { actions, closeModal, confirm, openModal } from "./modal.js";
import { session } from "./session.js";

const KEPT = "Nothing is overwritten: moving “as known” back still shows what was believed before.";
const sentence = (row) => el("blockquote", null, `${row.entity} · ${row.relation} · ${clip(row.value, 200)}`);

async function write(name, fields, done) {
  const { notes = [] } = await call(name, fields);
  session.changed([done, ...notes].join(" "), () => adjust({ fact: "", as_known: "" }));
}

export function correct(row) {
  const end = row.through ? ["through", "Through", "The last year, month or day on which it was so."] : ["until", "Until", "When it stopped, excluded."];
  const fields = [
    ["value", "Value"], ["at", "From", "Such as 1952, 1952-03-14, 44 BCE or unknown."], [end[0], end[1], `${end[2]} Empty if it has not ended.`], ["source", "Source"],
  ].map(([name, label, hint]) => {
    const text = row[name] ?? "", input = /[\r\n]/.test(text) ? el("textarea", { rows: 5 }, text) : el("input", { value: text });
    return { name, label, hint, input, was: input.value };
  });
  const problem = el("div");
  const edit = () => openModal("Correct this fact", sentence(row), editor);

  function review() {
    const changed = fields.filter(({ input, was }) => input.value !== was);
    if (!changed.length) return fill(problem, failure(new Error("Nothing is changed yet.")));
    fill(problem);
    const changes = Object.fromEntries(changed.map(({ name, input }) => (name === end[0] && !input.value.trim() ? ["until", "open"] : [name, input.value])));
    confirm({
      title: "File this correction?", verb: "Correct", back: edit,
      body: [sentence(row), el("dl", null, changed.map(({ label, was, input }) =>
        [el("dt", null, label), el("dd", null, el("del", null, was || "(none)"), " → ", el("ins", null, input.value || "(none)"))])), note(KEPT)],
      act: () => write("correct", { id: row.id, ...changes }, "Corrected."),
    });
  }
  const editor = form(review, fields.map(({ label, input, hint }) => field(label, input, hint)), problem,
    actions(button("Cancel", closeModal), el("button", { class: "primary" }, "Review")));
  edit();
}

export const withdraw = (row) => confirm({
  title: "Withdraw this fact?", verb: "Withdraw", body: [sentence(row), el("p", null, "This says that it was never true."), note(KEPT)],
  act: () => write("withdraw", { id: row.id }, "Withdrawn."),
});

export const restore = (row) => confirm({
  title: "Restore this fact?", verb: "Restore", body: [sentence(row), el("p", null, "This undoes its withdrawal.")],
  act: () => write("restore", { id: row.id }, "Restored."),
});
