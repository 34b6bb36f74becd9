// What teaching gave: for each sign, how it did on takes that were held out, and what to record next.

import { byId, element } from "./dom.js";
import { counted } from "./takes.js";

export function showLesson({ signs, faults, notes, file }) {
  const rows = signs.map((sign) => {
    const className = sign.twin || !sign.by_signer || sign.right < sign.tested ? "weak" : "";
    return element("li", { className }, element("b", { dir: "auto" }, sign.label), verdict(sign));
  });
  const remarks = [...notes, ...faults.map((fault) => `Left out: ${fault}`), `Saved as ${file}`];
  byId("lesson-title").textContent = `The kiosk now uses ${counted(signs.length, "taught sign")}`;
  byId("results").replaceChildren(...rows, ...remarks.map((remark) => element("li", {}, remark)));
  byId("lesson").showModal();
}

function verdict({ twin, tested, right, by_signer, confused_with }) {
  if (twin) return `The same sign as “${twin}”, which stays the answer unless a menu leaves it out.`;
  if (!tested) return "Not tested. Record more takes.";
  const score = `${right} of ${tested} right`;
  const mistakes = confused_with.length ? ` Taken for: ${confused_with.slice(0, 3).join(", ")}.` : "";
  if (!by_signer) return `${score}, but not tested on a stranger.${mistakes} Record another signer.`;
  return `${score} for a signer that it had not seen.${mistakes && `${mistakes} Record more takes.`}`;
}
