// Loads the scripts in data/, each of which adds one value to the Map `kbData`.

import { el } from "./dom.js";

const requests = new Map();

export const index = kbData.get("index");

function request(name) {
  return new Promise((resolve, reject) => {
    const src = `data/${name}.js?${document.documentElement.dataset.build}`;
    function onerror() {
      requests.delete(name);
      reject(new Error(`data/${name}.js could not be loaded`));
    }
    document.head.append(el("script", { src, onerror, onload: () => resolve(kbData.get(name)) }));
  });
}

export function load(name) {
  if (!requests.has(name)) requests.set(name, request(name));
  return requests.get(name);
}

// Load one item of a list that is split into numbered parts.
export async function item(list, number) {
  const part = await load(`${list}-${Math.floor(number / index.part)}`);
  return part[number % index.part];
}
