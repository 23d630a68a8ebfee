// Colours that read on both themes. The template gives Obsidian's graph the same ones.

const TYPES = new Map([
  ["anti-pattern", "#ec5f67"],
  ["decision", "#5b8def"],
  ["tenet", "#a277f0"],
  ["pattern", "#2fb886"],
  ["process", "#27b3cf"],
  ["learning", "#eaa73a"],
  ["concept", "#8492b4"],
  ["connection", "#c79a6b"],
  ["entity", "#e878b8"],
  ["comparison", "#9cb83f"],
  ["overview", "#f0803c"],
  ["source-summary", "#a39a8e"],
  ["qa", "#6fb7f5"],
  ["hypothesis", "#cf6fe0"],
  ["false-belief", "#b5566f"],
  ["workflow", "#7370e8"],
  ["principle", "#d4bd3a"],
  ["implementation", "#4aa6a0"],
  ["environment", "#6fae5c"],
  ["heuristic", "#e39377"],
  ["source", "#8a8f98"],
]);

export function type(name) {
  if (!TYPES.has(name)) {
    const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
    TYPES.set(name, `hsl(${hue} 55% 58%)`);
  }
  return TYPES.get(name);
}
