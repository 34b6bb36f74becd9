// The server holds the state. This shows it, and passes on what the visitor does.

import { BrowserCamera } from "./camera.js";
import { setUpChart } from "./chart.js";
import { byId, call, element, setText } from "./dom.js";
import { paint } from "./preview.js";
import { setUpRecorder } from "./recorder.js";

const TAKEN_OVER = 4001;
const NOTICE_MS = 5000;

const model = await call("GET", "model");
const camera = model.browser_camera ? new BrowserCamera() : null;
let state = { camera: "waiting", present: false, hands: [], zone: [0, 0, 1, 1], guess: null, transcript: "", choices: [] };
let picture = camera?.video;
let trouble = "";
let notice = { text: "", until: 0 };

function hint() {
  if (trouble || camera?.fault) return trouble || camera.fault;
  if (Date.now() < notice.until) return notice.text;
  if (state.camera !== "ok") return state.camera === "lost" ? "The camera is not working" : "Starting the camera…";
  if (state.prompt) return state.prompt;
  if (state.hands.length || state.guess) return "";
  if (model.guide_box) return "Fill the box with your hand";
  return model.tracks_hands ? "Raise your hand to sign" : "Sign when you are ready";
}

function show(next) {
  if (state.present && !next.present && !model.recording) byId("chart").close();
  if (JSON.stringify(next.choices) !== JSON.stringify(state.choices)) {
    const buttons = next.choices.map((label, index) => {
      const button = element("button", label, element("kbd", index + 1));
      button.onclick = () => act("pick", { label });
      return button;
    });
    byId("choices").replaceChildren(...buttons);
    byId("unsure").hidden = !buttons.length;
  }
  state = next;
  const { label = "", confidence = 0 } = state.guess ?? {};
  setText("guess", label);
  byId("guess").classList.toggle("short", label.length < 3);
  byId("confidence").value = confidence;
  setText("percent", label && `${Math.round(100 * confidence)}% sure`);
  setText("transcript", state.transcript);
  byId("said").scrollLeft = byId("said").scrollWidth;
}

async function act(name, body, done = "") {
  const text = await call("POST", name, body).then(() => done, () => "That did not work. Please try again.");
  notice = { text, until: text ? Date.now() + NOTICE_MS : 0 };
}

function connect() {
  const socket = new WebSocket(new URL("api/screen", location.href.replace(/^http/, "ws")));
  socket.onopen = () => {
    trouble = "";
    camera?.sendTo(socket);
  };
  socket.onmessage = async ({ data }) => {
    if (data instanceof Blob) {
      const newest = await createImageBitmap(data);
      picture?.close();
      picture = newest;
    } else {
      show(JSON.parse(data));
      camera?.answered(state.rate);
    }
  };
  socket.onclose = ({ code }) => {
    show({ ...state, present: false, hands: [], guess: null, transcript: "", choices: [] });
    trouble = code === TAKEN_OVER ? "Another screen has the camera. Reload to take it back." : "Reconnecting…";
    if (code !== TAKEN_OVER) setTimeout(connect, 1000);
  };
}

function redraw() {
  if (picture) paint(picture, camera ? model.rotate : 0, state);
  setText("hint", hint());
}

byId("undo").onclick = () => act("undo");
byId("staff").onclick = () => act("staff", undefined, "Staff have been called");
addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || byId("chart").open) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const shortcuts = { backspace: byId("undo"), s: byId("show-chart"), h: byId("staff") };
  (shortcuts[event.key.toLowerCase()] ?? byId("choices").children[Number(event.key) - 1])?.click();
});
history.replaceState(null, "", location.pathname); // a token in the address is in a cookie by now

setUpChart(model.signs);
if (model.recording) setUpRecorder(model.reads_clips);
camera?.keepOpen(model.camera_size ?? [640, 480]);
connect();
setInterval(redraw, 40);
