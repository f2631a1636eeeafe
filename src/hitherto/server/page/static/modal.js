// The one dialog that asks before anything is changed.

import { button, el, failure, fill } from "./dom.js";

const dialog = document.getElementById("modal");

export const closeModal = () => dialog.close();

export function openModal(title, ...children) {
  fill(dialog, el("h2", { id: "modal-title" }, title), children);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[autofocus], input, textarea, button")?.focus();
}

export const actions = (...buttons) => el("div", { class: "actions" }, buttons);

/** The way out has the focus, so that a stray Enter changes nothing. */
export function confirm({ title, body, verb, danger, act, back }) {
  const problem = el("div");
  const yes = button(verb, async () => {
    yes.disabled = true;
    try {
      await act();
      closeModal();
    } catch (error) {
      fill(problem, failure(error));
      yes.disabled = false;
    }
  }, { class: danger ? "danger" : "primary" });
  openModal(title, body, problem, actions(button(back ? "Back" : "Cancel", back ?? closeModal, { autofocus: true }), yes));
}
