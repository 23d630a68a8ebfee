// How each state of a page is named and drawn. Every view takes its labels from here.

// `tone` is the class of its badge, and `colour` its colour in the graph and the plots.
// A state with a `warning` is a reason for doubt, and is shown wherever the page is named.
// One that is `outdated` also counts as stale, and is listed under "Needs attention".
const STATES = new Map([
  ["fresh", { label: "fresh", tone: "fresh", colour: "#2fb886" }],
  [
    "stale",
    {
      label: "stale",
      tone: "stale",
      colour: "#f0a020",
      outdated: true,
      warning:
        "The code that this page describes has changed. Read it before you rely on the page.",
    },
  ],
  [
    "contradicted",
    {
      label: "contradicted",
      tone: "gone",
      colour: "#d9622b",
      outdated: true,
      warning: "This page quotes a name that the project no longer has. Agents are not given it.",
    },
  ],
  [
    "gone",
    {
      label: "code deleted",
      tone: "gone",
      colour: "#ec5f67",
      outdated: true,
      warning: "Code that this page describes was deleted.",
    },
  ],
  [
    "unmerged",
    {
      label: "unmerged",
      tone: "unmerged",
      colour: "#5b8def",
      warning: "This page describes work that is not on the checkout that the site was made from.",
    },
  ],
  [
    "disputed",
    {
      label: "disputed",
      tone: "disputed",
      colour: "#e05fd0",
      warning: "This page is disputed. A person must settle it with kb review.",
    },
  ],
  ["elsewhere", { label: "another repository", tone: "plain", colour: "#6f9c9a" }],
  ["retired", { label: "not current", tone: "plain", colour: "#8a8f98" }],
  ["unchecked", { label: "code not checked", tone: "plain", colour: "#c79a6b" }],
  ["unanchored", { label: "names no code", tone: "plain", colour: "#8492b4" }],
]);

// A state that the table lacks is shown by its name, as a doubt, so that it never passes as fresh.
export function describe(name) {
  if (STATES.has(name)) return STATES.get(name);
  const warning = `This page is ${name}. Check it against the code before you rely on it.`;
  return { label: name, tone: "gone", colour: "#d9622b", outdated: true, warning };
}

// Sort names of states into the order of the table.
export function inOrder(names) {
  const order = [...new Set([...STATES.keys(), ...names])];
  return order.filter((name) => names.includes(name));
}

// Whether the graph draws a ring around a page in this state.
export const isRinged = (name) => name === "disputed" || Boolean(describe(name).outdated);
