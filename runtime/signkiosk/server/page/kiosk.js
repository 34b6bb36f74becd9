// The visitor's page. The server holds the state: this shows it, and passes on what the visitor does.

import { call } from "./api.js";
import { showChart } from "./chart.js";
import { Connection } from "./connection.js";
import { byId, element, fitAll, ignoreDoubleTaps, setText, whenChanged } from "./dom.js";
import { Gallery } from "./gallery.js";
import { drawIcons, setIcon } from "./icons.js";
import { StaffButton } from "./staff.js";
import { setUpStage } from "./stage.js";
import { say } from "./text.js";
import { showTranscript } from "./transcript.js";

const NOTICE_MS = 4000;
const ABANDONED_MS = { afterVisit: 5000, unseen: 60_000 }; // without a touch, while nobody is in view
const KEYS = { backspace: "undo", c: "clear", d: "done", s: "show-chart", escape: "close", h: "staff", 0: "reject" };
const HINT_ICONS = {
  raise_hand: "hand", sign_now: "hand", practice: "hand", fill_box: "frame", hand_out_of_view: "frame",
  too_dark: "sun", too_far: "nearer",
};

const connection = new Connection(show);
const gallery = new Gallery();
const staff = new StaffButton(connection);
const pending = new Set();
let chartOpen = false;
let seenSinceTouch = false;
let lastTouch = 0;
let failedUntil = 0;

function show() {
  const { state } = connection;
  seenSinceTouch ||= state.present;
  const patience = seenSinceTouch ? ABANDONED_MS.afterVisit : ABANDONED_MS.unseen;
  const abandoned = !state.present && performance.now() - lastTouch > patience;
  if (chartOpen && (abandoned || !connection.online)) return openChart(false);
  if (abandoned) gallery.rewind();

  const view = chartOpen ? "chart" : state.step === "signs" ? "menu" : "signing";
  setText(byId("prompt"), state.prompt);
  showView(view, connection.setups);
  showChoices(chartOpen ? [] : state.choices);
  showText(state.transcript, state.digits, view, say("empty_text"), innerWidth, innerHeight);
  showGuess(state.guess);
  showHint();
  staff.show();
  byId("undo").disabled = byId("clear").disabled = !state.transcript && !state.choices.length;
  byId("done").disabled = !state.present;
  byId("show-chart").disabled = !connection.online;
}

const showText = whenChanged(showTranscript);

const showView = whenChanged((view) => {
  const { setup } = connection;
  document.body.dataset.view = view;
  byId("record").hidden = !setup.recording;
  byId("index").replaceChildren();
  if (view === "chart") showChart(gallery, setup);
  else gallery.show(view === "menu" ? setup.signs : [], setup.reads_clips);
});

const showChoices = whenChanged((choices) => {
  const button = (label) =>
    element("button", { className: "fit", dir: "auto", onclick: () => act("pick", { label }) }, label);
  byId("choices").replaceChildren(...choices.map(button));
  byId("unsure").hidden = !choices.length;
  fitAll();
});

function showGuess(guess) {
  const { label = "", confidence = 0 } = guess ?? {};
  byId("guess").classList.toggle("short", label.length < 3);
  setText(byId("guess"), label);
  byId("confidence").value = confidence;
  gallery.mark(label);
}

function hint() {
  const { state, setup, trouble } = connection;
  if (trouble) return "";
  if (performance.now() < failedUntil) return "action_failed";
  if (chartOpen || state.paused) return "practice";
  if (state.reason && !(state.reason === "unsure" && state.choices.length)) return state.reason;
  if (state.hands.length || state.guess || state.choices.length) return "";
  if (setup.guide_box) return "fill_box";
  return setup.tracks_hands ? "raise_hand" : "sign_now";
}

function showHint() {
  const key = hint();
  byId("hint").hidden = !key;
  byId("hint").classList.toggle("problem", key === connection.state.reason || key === "action_failed");
  setIcon(byId("hint"), HINT_ICONS[key] ?? "question");
  setText(byId("hint").lastElementChild, say(key));
}

function touch() {
  lastTouch = performance.now();
  seenSinceTouch = false;
}

function openChart(open) {
  chartOpen = open;
  touch();
  connection.practise(open);
  show();
}

// 409 means that the choice has gone in the meantime, which the screen already shows.
async function act(name, body) {
  if (pending.has(name)) return;
  pending.add(name);
  const failed = await call("POST", name, body).then(() => false, (error) => error.status !== 409);
  failedUntil = failed ? performance.now() + NOTICE_MS : 0;
  pending.delete(name);
}

function pressShortcut({ key, ctrlKey, metaKey, altKey, repeat }) {
  if (ctrlKey || metaKey || altKey || repeat) return;
  const button = byId(KEYS[key.toLowerCase()]) ?? byId("choices").children[Number(key) - 1];
  if (button?.offsetParent) button.click();
}

for (const name of ["undo", "clear", "done", "reject"]) byId(name).onclick = () => act(name);
byId("show-chart").onclick = () => openChart(true);
byId("close").onclick = () => openChart(false);
addEventListener("pointerdown", touch);
addEventListener("keydown", pressShortcut);
addEventListener("resize", () => {
  show();
  fitAll();
});
addEventListener("contextmenu", (event) => event.preventDefault()); // a long press would open the browser's menu
ignoreDoubleTaps();
drawIcons();
setUpStage(connection);
