// The panel that records examples. The server saves them from the frames that it already gets.

import { byId, call, element, setText, sleep } from "./dom.js";

const COUNTDOWN_MS = 700;

function showCounts({ labels, clips, can_undo }) {
  const rows = labels.map(({ label, count, signers }) => {
    const people = Object.keys(signers).length;
    const tally = `${count} by ${people} ${people === 1 ? "signer" : "signers"}`;
    return element("li", element("span", label), element("span", tally));
  });
  byId("counts").replaceChildren(...rows);
  byId("record-undo").disabled = !can_undo;
  byId("seconds").disabled = clips !== null;
  if (clips !== null) byId("seconds").selectedIndex = clips ? 0 : 1;
}

async function attempt(action, done) {
  try {
    showCounts(await action());
    setText("record-status", done);
  } catch (error) {
    setText("record-status", error.message);
  }
}

async function record(label) {
  const seconds = Number(byId("seconds").value);
  byId("countdown").hidden = false;
  for (const count of ["3", "2", "1"]) {
    setText("countdown", count);
    await sleep(COUNTDOWN_MS);
  }
  setText("countdown", seconds ? "Sign" : "Hold");
  await attempt(() => call("POST", "recordings", { label, signer: byId("signer").value, seconds }), `Saved ${label}`);
  byId("countdown").hidden = true;
}

export async function setUpRecorder(readsClips) {
  byId("seconds").selectedIndex = readsClips ? 0 : 1;
  byId("recorder").onsubmit = (event) => {
    event.preventDefault();
    const label = event.submitter === byId("record-none") ? "no sign" : byId("label").value.trim();
    if (!label) setText("record-status", "Name the sign first");
    else if (byId("countdown").hidden) record(label);
  };
  byId("record-undo").onclick = () => attempt(() => call("DELETE", "recordings"), "Deleted the last recording");
  await attempt(() => call("GET", "recordings"), "");
  byId("recorder").hidden = false;
}
