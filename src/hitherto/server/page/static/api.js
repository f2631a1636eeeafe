// Calls to the server, with this tab's key and the view's tenant and scope.

import { view } from "./address.js";

const KEY = "hitherto.key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => (key ? sessionStorage.setItem(KEY, key) : sessionStorage.removeItem(KEY));

export async function call(name, fields) {
  const headers = {};
  if (hasKey()) headers.Authorization = `Bearer ${encodeURIComponent(sessionStorage.getItem(KEY))}`;
  if (view.tenant) headers["X-Tenant"] = encodeURIComponent(view.tenant);
  if (view.scope) headers["X-Scope"] = encodeURIComponent(view.scope);
  const body = fields && JSON.stringify(fields, (_, value) => value ?? undefined);
  const reply = await fetch(`v1/${name}`, { method: fields ? "POST" : "GET", headers, body }).catch(() => {
    throw new Error("The server does not answer. Is hitherto serve still running?");
  });
  const content = await reply.json().catch(() => null);
  if (reply.ok && content) return content;
  throw Object.assign(new Error(content?.detail ?? `The server answered with status ${reply.status}.`), { status: reply.status });
}

/**
 * A read that follows the view. It has one request in flight, and then asks for the newest that was wanted.
 * `node` is marked busy until it shows that one.
 */
export function follower(name, node, show, fail) {
  let wanted, busy = false;
  return async (fields) => {
    if (JSON.stringify(fields) === wanted) return;
    wanted = JSON.stringify(fields);
    if (busy) return;
    node.ariaBusy = busy = true;
    for (let asked; asked !== wanted; ) {
      asked = wanted;
      await call(name, JSON.parse(asked)).then((reply) => show(reply, JSON.parse(asked))).catch(fail);
    }
    node.ariaBusy = busy = false;
  };
}
