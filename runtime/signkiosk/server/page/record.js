// The recording screen. The server makes each take from the frames that it gets.

import { call } from "./api.js";
import { Connection } from "./connection.js";
import { byId, ignoreDoubleTaps, setText, sleep, whenChanged } from "./dom.js";
import { drawIcons } from "./icons.js";
import { showLesson } from "./lesson.js";
import { pickName } from "./picker.js";
import { setUpStage } from "./stage.js";
import { showTakes } from "./takes.js";

const COUNTDOWN_MS = 700;
const REFRESH_MS = 3000; // to show what another screen has recorded or deleted
const NO_SIGN = "no sign";

const connection = new Connection(show);
let library = { takes: [], clips: null };
let activity = null; // "counting", "taking", "checking" or "teaching"
let requests = 0;

function show() {
  const { state, setup, online, trouble } = connection;
  if (activity === "taking" && state.taking) setText(byId("countdown"), "Sign");
  if (activity === "taking" && !state.taking && byId("countdown").textContent === "Sign") {
    activity = "checking";
    report("Checking the take…");
  }
  byId("countdown").hidden = !["counting", "taking"].includes(activity);
  byId("stage").classList.toggle("taking", state.taking);
  byId("recorder").firstElementChild.disabled = byId("takes").inert = byId("leave").inert = activity !== null;
  byId("record").disabled = byId("record-none").disabled = trouble !== null;
  byId("teach").disabled = !online || activity !== null || library.takes.every((take) => take.deleted);
  byId("seconds").disabled = library.clips !== null;
  showKind(library.clips ?? setup.reads_clips);
  showLibrary(library.takes);
}

const showKind = whenChanged((clips) => (byId("seconds").selectedIndex = clips ? 0 : 1));
const showLibrary = whenChanged((takes) => showTakes(takes, change));

function report(text, problem = false) {
  byId("status").classList.toggle("problem", problem);
  setText(byId("status"), text.charAt(0).toUpperCase() + text.slice(1));
}

// Answers can overtake each other, so only the newest request's is shown.
async function request(...what) {
  const number = ++requests;
  const answer = await call(...what);
  if (number === requests) library = answer;
  show();
  return answer;
}

// Does one thing at a time, and says why if it fails.
async function attempt(first, action) {
  if (activity) return;
  activity = first;
  try {
    await action();
  } catch (error) {
    report(error.status ? error.message : "No answer from the server. Check the list of takes.", true);
  }
  activity = null;
  show();
  byId("record").focus(); // so that Enter records, whatever was pressed last
}

function change(method, path, done) {
  byId("player").close();
  attempt("checking", () => request(method, path).then(() => report(done)));
}

async function record(typedLabel) {
  const asked = { label: typedLabel, signer: byId("signer").value, seconds: Number(byId("seconds").value) };
  report("");
  show();
  const { label, signer } = await call("POST", "recordings/check", asked);
  if (label !== NO_SIGN) byId("label").value = label;
  byId("signer").value = signer;
  activity = "counting";
  for (const count of ["3", "2", "1"]) {
    setText(byId("countdown"), count);
    show();
    await sleep(COUNTDOWN_MS);
  }
  activity = "taking";
  if (!asked.seconds) setText(byId("countdown"), "Hold");
  const { take } = await request("POST", "recordings", { ...asked, label, signer }, { patient: true });
  report(`Saved ${label} by ${signer}`);
  byId(`take-${take}`)?.scrollIntoView({ block: "nearest" });
}

async function teach() {
  report("Teaching. This can take a few minutes.");
  show();
  const lesson = await call("POST", "teach", undefined, { patient: true });
  report("");
  showLesson(lesson);
}

async function choose(field, title) {
  const known = library.takes.map((take) => take[field]).filter((name) => name && name !== NO_SIGN);
  byId(field).value = (await pickName(title, byId(field).value, known)) ?? byId(field).value;
  byId("record").focus();
}

function refresh() {
  if (!activity) request("GET", "recordings").catch(() => {}); // the stage says when the server is down
}

for (const [field, title] of [["label", "Sign"], ["signer", "Signer"]]) {
  byId(`choose-${field}`).onclick = () => choose(field, title);
  byId(field).onclick = ({ pointerType }) => pointerType === "touch" && choose(field, title);
}
byId("recorder").onsubmit = (event) => {
  event.preventDefault();
  const label = event.submitter === byId("record-none") ? NO_SIGN : byId("label").value;
  attempt("checking", () => record(label));
};
byId("teach").onclick = () => attempt("teaching", teach);
connection.practise(true); // what is signed here is not for the application
ignoreDoubleTaps();
drawIcons();
setUpStage(connection);
setInterval(refresh, REFRESH_MS);
refresh();
