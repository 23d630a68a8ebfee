// Light or dark: the reader's choice, or else the system's.

const system = matchMedia("(prefers-color-scheme: dark)");
let chosen = null;
try {
  chosen = localStorage.getItem("kb-theme");
} catch {
  // Storage may be blocked. The choice then lasts for this visit.
}

function apply() {
  document.documentElement.dataset.theme = chosen ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

export function toggle() {
  chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  apply();
  try {
    localStorage.setItem("kb-theme", chosen);
  } catch {
    // As above.
  }
}

system.addEventListener("change", apply);
apply();
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
