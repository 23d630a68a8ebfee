// Addresses: #/view/key?option=value

// An option's value may be a list. Empty values are left out.
export function to(view, key = "", options = {}) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(options)) {
    for (const value of [values].flat().filter(Boolean)) query.append(name, value);
  }
  let address = `#/${view}`;
  if (key) address += `/${encodeURIComponent(key).replaceAll("%2F", "/")}`;
  if (query.toString()) address += `?${query}`;
  return address;
}

export const toPage = (page, options) => to("pages", page.path, options);
export const toCommit = (commit, options) => to("history", commit.key, options);

export function parse(address) {
  const [path, query] = address.slice(2).split("?");
  const [view, ...rest] = path.split("/");
  let key = rest.join("/");
  try {
    key = decodeURIComponent(key);
  } catch {
    // A mistyped address names no page, and the view says so.
  }
  return { view, key, options: new URLSearchParams(query) };
}

export const current = () => parse(location.hash);

// Change the address without adding to the browser's history.
export const replace = (address) => history.replaceState(history.state, "", address);
