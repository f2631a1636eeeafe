// Who is looking, and word that the store or the key has changed, after which all is read again.

const ROLES = ["read", "write", "admin"];
let news = "";

export const session = {
  caller: null,
  changes: 0,
  onChanged() {},
  may: (role) => ROLES.indexOf(session.caller?.role) >= ROLES.indexOf(role),
  /** `move` changes the view, and so draws it. */
  changed(message = "", move = session.onChanged) {
    session.changes += 1;
    news = message;
    move();
  },
  takeNews(node) {
    [node.textContent, news] = [news, ""];
    return Boolean(node.textContent);
  },
};
