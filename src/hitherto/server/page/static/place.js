// The key, the tenant and the scope.

import { adjust, view } from "./address.js";
import { call, hasKey, setKey } from "./api.js";
import { button, el, field, fill, form } from "./dom.js";
import { actions, closeModal, openModal } from "./modal.js";
import { session } from "./session.js";

const options = (names) => names.map((value) => el("option", { value }));

export function placeForm(cancel) {
  const id = cancel ? "dialog" : "inline";
  const key = el("input", { type: "password", autocomplete: "off", placeholder: hasKey() ? "Leave empty to keep the present key" : "hk_…" });
  const tenant = el("input", { value: view.tenant, list: `${id}-tenants`, placeholder: "The default" });
  const scope = el("input", { value: view.scope, list: `${id}-scopes`, placeholder: "The common scope" });
  const scopes = el("datalist", { id: `${id}-scopes` });
  // The names are only suggestions, and the view behind reports any failure.
  if (cancel) call("page/start", {}).then((reply) => fill(scopes, options(reply.scopes)), () => {});

  function apply() {
    if (key.value.trim()) setKey(key.value.trim());
    closeModal();
    session.changed("", () => adjust({ tenant: tenant.value, scope: scope.value }));
  }
  const forget = () => {
    setKey(key.value = "");
    apply();
  };
  return form(apply,
    field("API key", key, "Kept in this tab only, and never put in the address."),
    field("Tenant", tenant), el("datalist", { id: `${id}-tenants` }, options(session.caller?.key?.tenants ?? [])),
    field("Scope", scope), scopes,
    actions(hasKey() && button("Forget the key", forget), cancel && button("Cancel", cancel), el("button", { class: "primary" }, "Open")));
}

export const choosePlace = () => openModal("Key, tenant and scope", placeForm(closeModal));
