// Builds elements. Strings become text nodes, and nothing in the site parses HTML.

// `el("a.chip", { href, onclick, style: {...} }, ...children)`. Empty values are skipped.
export function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return configure(document.createElement(tag), classes, attributes, children);
}

export function svg(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return configure(element, classes, attributes, children);
}

function configure(element, classes, attributes, children) {
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// A Map from each key to its items, in order of first appearance.
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
