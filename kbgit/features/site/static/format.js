"use strict";
// Numbers and dates in words.
const Format = (() => {
  function dates(options) {
    const format = new Intl.DateTimeFormat("en-GB", options);
    return (time) => (Number.isFinite(time) ? format.format(time) : "");
  }

  const number = (value) => value.toLocaleString("en");
  return {
    number,
    count: (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`,
    money: (value) => `$${value.toFixed(value && value < 0.01 ? 4 : 2)}`,
    day: dates({ day: "numeric", month: "short", year: "numeric" }),
    shortDay: dates({ day: "numeric", month: "short" }),
    month: dates({ month: "short", year: "numeric" }),
    clock: dates({ timeStyle: "short" }),
    moment: dates({ dateStyle: "medium", timeStyle: "short" }),
  };
})();
