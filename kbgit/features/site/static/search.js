// Finds the pages that hold every word of a query: titles first, then tags, then text.

import * as Parts from "./parts.js";
import * as Vault from "./vault.js";

const lowered = (text) => text.normalize("NFC").toLowerCase();
let cards = null;

function inText(words, term) {
  const found = new Set();
  // Scripts written without spaces have no word starts to match.
  const anywhere = /[\u0e00-\u0eff\u3040-\u9fff]/.test(term);
  for (const [word, gaps] of words) {
    if (!(anywhere ? word.includes(term) : word.startsWith(term))) continue;
    let number = 0;
    for (const gap of gaps) {
      number += gap;
      found.add(number);
    }
  }
  return found;
}

export async function find(query) {
  const terms = lowered(query).match(/[\p{L}\p{N}_]+/gu) ?? [];
  if (!terms.length) return [];
  const words = await Parts.load("words").catch(() => []);
  const texts = terms.map((term) => inText(words, term));
  cards ??= Vault.present.map((page) => {
    const name = page.path.split("/").pop().slice(0, -3);
    const rest = [page.summary, page.type, name, ...page.tags].join(" ");
    return { page, title: lowered(page.title), rest: lowered(rest) };
  });
  const hits = [];
  for (const { page, title, rest } of cards) {
    const scores = terms.map((term, at) => {
      if (title.includes(term)) return 8;
      if (rest.includes(term)) return 3;
      return Number(texts[at].has(page.number));
    });
    if (scores.includes(0)) continue;
    const score = scores.reduce((a, b) => a + b) + 8 * (title === lowered(query.trim()));
    hits.push({ page, score: score / (page.retired || page.untrusted ? 2 : 1) });
  }
  return hits.sort((a, b) => b.score - a.score).map((hit) => hit.page);
}
