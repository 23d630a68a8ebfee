"use strict";
// Loads the files in data/, each of which calls `receive`.
const Parts = (() => {
  const received = new Map();
  const asked = new Map();

  function load(name) {
    if (!asked.has(name)) asked.set(name, new Promise((...ends) => request(name, ...ends)));
    return asked.get(name);
  }

  function request(name, resolve, reject) {
    const src = `data/${name}.js?${document.documentElement.dataset.build}`;
    const onerror = () => {
      asked.delete(name);
      reject(new Error(`data/${name}.js could not be loaded`));
    };
    document.head.append(el("script", { src, onerror, onload: () => resolve(received.get(name)) }));
  }

  async function item(list, number) {
    const size = received.get("index").part;
    return (await load(`${list}-${Math.floor(number / size)}`))[number % size];
  }

  return {
    receive: (name, value) => received.set(name, value),
    index: () => received.get("index"),
    load,
    item,
  };
})();
