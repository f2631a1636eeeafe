// Erasure, which is offered only after its dry run has been shown.

import { go } from "./address.js";
import { call } from "./api.js";
import { button, clip, count, el, failure, note } from "./dom.js";
import { actions, closeModal, confirm, openModal } from "./modal.js";
import { session } from "./session.js";

const both = (rows, turns) => [rows && count(rows, "row"), turns && count(turns, "message")].filter(Boolean).join(" and ") || "nothing";
const tally = (receipt, verb) => `${both(receipt.rows, receipt.turns)} ${verb}deleted, and ${both(receipt.rows_masked, receipt.turns_masked)} masked`;

export async function erase(target, name) {
  const title = `Erase ${clip(name, 60)}?`, waiting = note("Finding what would go…");
  const close = actions(button("Cancel", closeModal));
  openModal(title, waiting, close);
  const trial = await call("erase", { ...target, dry_run: true }).catch((error) => error);
  if (!waiting.closest("dialog[open]")) return;
  if (trial instanceof Error) return openModal(title, failure(trial), close);
  const changes = trial.rows + trial.rows_masked + trial.turns + trial.turns_masked;
  confirm({
    title, verb: "Erase for good", danger: true,
    body: [
      el("p", null, el("b", null, "Dry run: "), `${tally(trial, "would be ")}.`),
      trial.names.length > 0 && note(`It looks for: ${trial.names.join(", ")}`),
      el("pre", { class: "preview", tabindex: 0, role: "group", "aria-label": "What would change" }, trial.preview.join("\n"),
        changes > trial.preview.length && `\n… and ${count(changes - trial.preview.length, "other")}`),
      trial.notes.map((text) => note(text)),
      el("p", { class: "warning" }, "This can't be undone, and past reads lose it too. If a fact is merely wrong, correct it."),
    ],
    async act() {
      const receipt = await call("erase", target);
      const unscrubbed = receipt.scrubbed ? [] : ["The file may hold its bytes until the next erasure or round of work."];
      // The address holds the name, so it is replaced and not left for the Back button.
      session.changed([`Erased: ${tally(receipt, "")}.`, ...receipt.notes, ...unscrubbed].join(" "), () => go({}, { replace: true }));
    },
  });
}
