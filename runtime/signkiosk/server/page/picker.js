// Names without a keyboard: tap one that is known, or type on the keys that text.toml lists.

import { byId, element } from "./dom.js";
import { say } from "./text.js";

// Resolves to the name, or to null if Escape was pressed.
export function pickName(title, value, known) {
  const [dialog, typed] = [byId("picker"), byId("typed")];
  const key = (text, change) => element("button", { onclick: () => (typed.value = change(typed.value)) }, text);
  const letters = (row) => [...row].map((letter) => key(letter, (text) => text + letter));
  const edits = [
    key("Clear", () => ""),
    key("Space", (text) => `${text} `),
    key("⌫", (text) => [...text].slice(0, -1).join("")),
  ];
  const rows = [...say("keyboard").split(" ").map(letters), edits];
  const choice = (name) => element("button", { dir: "auto", onclick: () => choose(name) }, name);
  const choose = (name) => {
    typed.value = name;
    dialog.close("");
  };

  byId("picker-title").textContent = title;
  byId("known").replaceChildren(...[...new Set(known)].map(choice));
  byId("keys").replaceChildren(...rows.map((keys) => element("div", {}, ...keys)));
  typed.value = value;
  dialog.showModal();
  return new Promise((picked) => {
    dialog.oncancel = () => picked(null);
    dialog.onclose = () => picked(typed.value);
  });
}
