// The page's words, from text.toml or the operator's translation of it.

import { call } from "./api.js";
import { setText } from "./dom.js";

let words = {};

export const say = (key) => words[key] ?? "";

export async function loadText() {
  words = await call("GET", "text");
  if (!document.body.matches("[data-untranslated]")) {
    Object.assign(document.documentElement, { lang: words.language, dir: words.direction });
  }
  for (const box of document.querySelectorAll("[data-text]")) setText(box, say(box.dataset.text));
  for (const box of document.querySelectorAll("[data-spoken]")) box.ariaLabel = say(box.dataset.spoken);
}
