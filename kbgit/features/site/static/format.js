// Numbers and dates in words.

function dates(options) {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (time) => (Number.isFinite(time) ? format.format(time) : "");
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const money = (value) => `$${value.toFixed(value && value < 0.01 ? 4 : 2)}`;
export const day = dates({ day: "numeric", month: "short", year: "numeric" });
export const shortDay = dates({ day: "numeric", month: "short" });
export const month = dates({ month: "short", year: "numeric" });
export const clock = dates({ timeStyle: "short" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });

// Join short facts into one line, leaving out the empty ones.
export const facts = (...parts) => parts.filter(Boolean).join(" · ");
