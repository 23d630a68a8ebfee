// Turns a page's tree into elements. Only these tags, and no attribute of the page's, get through.

import { el } from "./dom.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

const PLAIN = new Set(
  `div p blockquote pre code ul ol li table tr td th em strong del sup aside br hr
   h2 h3 h4 h5 h6`.split(/\s+/),
);

// `annotate(element, number)` is called for each statement, and returns what stands for it.
export function build(node, annotate) {
  if (typeof node === "string") return node;
  const [tag, options, ...rest] = node;
  const element = create(
    tag,
    options,
    rest.map((child) => build(child, annotate)),
  );
  return "statement" in options ? annotate(element, options.statement) : element;
}

function create(tag, options, children) {
  if (tag === "page") return pageLink(Vault.pages[options.page], options, children);
  if (tag === "web" && /^(https?:\/\/|mailto:)/i.test(options.url)) {
    const link = { href: options.url, rel: "noopener noreferrer", title: options.url };
    return el("a.web", link, options.image && "Image: ", children.length ? children : options.url);
  }
  if (tag === "image") {
    return el("img", { src: options.image, alt: el("span", {}, children).textContent });
  }
  if (tag === "absent") return el("span.absent", { title: "Not part of this site" }, children);
  const attributes = { start: options.start, "data-anchor": options.anchor };
  return el(PLAIN.has(tag) ? tag : "span", attributes, children);
}

function pageLink(page, { heading, titled }, children) {
  const href = Route.toPage(page, { heading });
  const doubts = Widgets.doubts(page).filter(Boolean);
  const link = el("a", { href }, titled ? page.title : children);
  return doubts.length ? el("span", {}, link, " ", doubts) : link;
}
