// The socket to the server, which holds the state. It connects again after any failure, and learns the model and the
// camera anew each time. Frames go one at a time, so that none can queue up on a slow machine.

import { BrowserCamera } from "./camera.js";
import { sleep } from "./dom.js";
import { loadText } from "./text.js";

const RETRY_MS = 1000;
const REPORT_MS = 1000;
const SILENT_MS = 6000; // the server answers each report with its state
const DEFAULT_SIZE = [640, 480];
const OFFLINE = {
  camera: "waiting", present: false, transcript: "", choices: [], reason: null, step: "free", prompt: "", digits: 0,
  hands: [], zone: [0, 0, 1, 1], guess: null, staff: "none", standby: false, taking: false, frames: 0, rate: 10,
};

export class Connection {
  state = OFFLINE;
  setup = { signs: [], rotate: 0 };
  setups = 0; // how many have come
  online = false;
  #onChange;
  #camera = new BrowserCamera();
  #socket = null;
  #hangUp = () => {};
  #picture = null; // the machine's camera's last
  #sent = 0;
  #due = 0;
  #timer;
  #practising = false;
  #refused = false;

  constructor(onChange) {
    this.#onChange = onChange;
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#report() : this.takeCamera()));
    setInterval(() => this.#report(), REPORT_MS);
    this.#keepOpen();
  }

  // Why there is no picture: an icon, and the keys in text.toml of a title and a detail. Null if there is one.
  get trouble() {
    const { camera, standby, frames } = this.state;
    const ours = this.setup.browser_camera;
    const fault = (detail) => ({ icon: "cameraOff", title: "camera_fault", detail });
    const detail = this.#refused ? "token_refused" : "please_wait";
    if (!this.online) return { icon: "unplugged", title: "offline", detail };
    if (standby) return { icon: "screens", title: "camera_elsewhere", detail: "" };
    if (ours && this.#camera.fault) return fault(this.#camera.fault);
    if (camera === "waiting" || (ours && !frames)) return { icon: "camera", title: "camera_starting", detail };
    return camera === "lost" ? fault("camera_stopped") : null;
  }

  get picture() {
    if (this.trouble) return null;
    return this.setup.browser_camera ? this.#camera.video : this.#picture;
  }

  // While practising, signs are guessed but stay out of the text. The server ends it if this page goes.
  practise(practising) {
    this.#practising = practising;
    this.#report();
  }

  // The socket that began to send last has the camera.
  takeCamera() {
    if (this.state.standby) this.#hangUp();
  }

  // A tab that was left behind must not keep a visitor's signs out of the text.
  #report() {
    const practising = this.#practising && !document.hidden && !this.state.standby;
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ practising }));
  }

  async #keepOpen() {
    for (;;) {
      const started = performance.now();
      try {
        await loadText(); // also tells a refused token from a server that is down, which a socket cannot
        this.#refused = false;
        await new Promise((closed) => this.#open(closed));
      } catch (error) {
        this.#refused = error.status === 401;
      }
      this.online = false;
      this.#update(OFFLINE);
      await sleep(started + RETRY_MS - performance.now());
    }
  }

  #open(closed) {
    const socket = (this.#socket = new WebSocket(new URL("api/screen", location.href.replace(/^http/, "ws"))));
    let silence;
    const expectMessage = () => {
      clearTimeout(silence);
      silence = setTimeout(this.#hangUp, SILENT_MS);
    };
    this.#hangUp = socket.onclose = () => {
      clearTimeout(silence);
      socket.onclose = socket.onmessage = null;
      socket.close();
      closed();
    };
    socket.onopen = () => this.#report();
    socket.onmessage = ({ data }) => {
      expectMessage();
      if (data instanceof Blob) this.#receivePicture(data);
      else this.#receiveState(JSON.parse(data));
    };
    this.#sent = 0;
    expectMessage();
  }

  async #receivePicture(jpeg) {
    const newest = await createImageBitmap(jpeg);
    this.#picture?.close();
    this.#picture = newest;
  }

  #receiveState(state) {
    if (state.setup) {
      this.setup = state.setup;
      this.setups++;
      this.#camera.use(this.setup.browser_camera ? (this.setup.camera_size ?? DEFAULT_SIZE) : null);
    }
    const unread = this.#sent > state.frames;
    const read = state.camera === "ok" && state.frames > 0;
    this.#camera.reportWorking(read || unread || state.standby || document.hidden || !this.online);
    this.online = true;
    this.#sendFrameWhenDue();
    this.#update(state);
  }

  #update(state) {
    if (state.camera !== "ok") this.#picture = null;
    this.state = state;
    this.#onChange(state);
  }

  #sendFrameWhenDue(wait = this.#due - performance.now()) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sendFrame(), wait);
  }

  #sendFrame() {
    const { frames, rate, standby } = this.state;
    if (!this.online || !this.setup.browser_camera || standby || this.#sent > frames) return;
    if (!this.#camera.live || document.hidden) return this.#sendFrameWhenDue(1000 / rate);
    this.#due = Math.max(this.#due + 1000 / rate, performance.now());
    this.#sent++;
    this.#socket.send(this.#camera.jpeg());
  }
}
