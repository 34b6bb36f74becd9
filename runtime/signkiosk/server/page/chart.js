// The chart's index. Each tap adds a letter to the beginning that is looked for, until the signs fit a few pages.

import { byId, element } from "./dom.js";
import { say } from "./text.js";

const BROWSABLE = 40; // signs

const plain = (label) => label.normalize("NFD").replace(/\p{Diacritic}/gu, "").normalize("NFC").toLowerCase();

// Shows the signs that begin with `prefix`, which is a list of characters.
export function showChart(gallery, setup, prefix = []) {
  const collator = new Intl.Collator(undefined, { numeric: true });
  const isLetter = (label) => /^\p{L}/u.test(label);
  const matches = setup.signs.filter((label) => plain(label).startsWith(prefix.join("")));
  matches.sort((one, other) => isLetter(other) - isLetter(one) || collator.compare(one, other));

  const key = (text, next, className = "") =>
    element("button", { className, onclick: () => showChart(gallery, setup, next) }, text);
  const following = new Set(matches.map((label) => [...plain(label)][prefix.length]).filter(Boolean));
  const letters = matches.length > BROWSABLE ? [...following] : [];
  const keys = letters.map((letter) => key(prefix.join("") + letter, [...prefix, letter]));
  if (prefix.length) keys.unshift(key(say("all_signs"), [], "strong"));
  byId("index").replaceChildren(...keys);
  gallery.show(matches, setup.reads_clips);
}
