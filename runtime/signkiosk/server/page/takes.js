// The takes by sign and signer. A tap replays one, and only there can it be deleted or restored.

import { byId, element, fit } from "./dom.js";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// `change(method, path, done)` asks the server, and shows what came of it.
export function showTakes(takes, change) {
  const signs = [...grouped(takes, "label")].map(([label, ofSign]) => {
    const kept = ofSign.filter((take) => !take.deleted);
    const tally = `${counted(kept.length, "take")}, ${counted(grouped(kept, "signer").size, "signer")}`;
    const rows = [...grouped(ofSign, "signer")].map(([signer, theirs]) => {
      const buttons = theirs.map((take, index) => takeButton(take, index + 1, change));
      return element("div", { className: "signer" }, element("span", { dir: "auto" }, signer || "?"), ...buttons);
    });
    return element("li", {}, element("h2", {}, element("bdi", {}, label), element("small", {}, tally)), ...rows);
  });
  byId("takes").replaceChildren(...signs);
}

function grouped(takes, key) {
  const groups = new Map(takes.map((take) => [take[key], []]));
  for (const take of takes) groups.get(take[key]).push(take);
  return groups;
}

function takeButton(take, number, change) {
  const name = `${take.label}, take ${number}${take.signer && ` by ${take.signer}`}`;
  const title = take.deleted ? `${name} (deleted)` : name;
  const path = `recordings/${take.id}`;
  const onclick = () => {
    byId("player-title").textContent = title;
    byId("replay").replaceWith(element("img", { id: "replay", alt: byId("replay").alt, src: `api/${path}` }));
    Object.assign(byId("delete"), { hidden: take.deleted, onclick: () => change("DELETE", path, `Deleted ${name}`) });
    Object.assign(byId("restore"), {
      hidden: !take.deleted,
      onclick: () => change("POST", `${path}/restore`, `Restored ${name}`),
    });
    byId("player").showModal();
    fit(byId("player-title"));
  };
  const className = take.deleted ? "deleted" : "";
  return element("button", { id: `take-${take.id}`, className, ariaLabel: title, onclick }, number);
}
