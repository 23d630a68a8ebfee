"use strict";
// Addresses: #/view/key?option=value
const Route = {
  to(view, key = "", options = {}) {
    const query = new URLSearchParams(options).toString();
    const path = encodeURIComponent(key).replaceAll("%2F", "/");
    return `#/${view}${path && "/"}${path}${query && "?"}${query}`;
  },

  toCommit: (commit) => Route.to("history", commit.id || "uncommitted"),

  current() {
    const [path, query] = location.hash.slice(2).split("?");
    const [view, ...rest] = path.split("/");
    let key = rest.join("/");
    try {
      key = decodeURIComponent(key);
    } catch {
      // A mistyped address names no page, and the view says so.
    }
    return { view, key, options: new URLSearchParams(query) };
  },
};
