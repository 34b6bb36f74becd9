// The browser's camera. It is opened again for as long as it is refused, unplugged or frozen.

import { element, sleep } from "./dom.js";

const RETRY_MS = 1000;
const STALLED_MS = 3000;
const FIRST_FRAME_MS = 30_000;
const JPEG_QUALITY = 0.88;
const FAULTS = {
  NotAllowedError: "camera_blocked",
  SecurityError: "camera_blocked",
  NotFoundError: "camera_missing",
  NotReadableError: "camera_busy",
};

export class BrowserCamera {
  video = element("video", { muted: true, playsInline: true });
  fault = ""; // a key of text.toml
  #canvas = element("canvas");
  #size = null;
  #track = null;
  #lastWorked = 0;

  constructor() {
    this.#keepOpen();
  }

  // Width and height to ask for, or null to leave the camera off.
  use(size) {
    if (String(size) === String(this.#size)) return;
    this.#size = size;
    this.#close("");
  }

  // Only the server can tell that a picture is frozen, as it compares the frames.
  reportWorking(working) {
    if (working) this.#lastWorked = performance.now();
    const patience = this.video.videoWidth ? STALLED_MS : FIRST_FRAME_MS;
    if (this.#track && performance.now() - this.#lastWorked > patience) this.#close("camera_stopped");
  }

  get live() {
    return this.#track !== null && !this.#track.muted && this.video.videoWidth > 0;
  }

  // Not `toBlob`, which waits for idle time, and so gives few frames on a busy machine.
  jpeg() {
    const { videoWidth: width, videoHeight: height } = this.video;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d", { willReadFrequently: true }).drawImage(this.video, 0, 0);
    const bytes = atob(this.#canvas.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1]);
    return new Uint8Array(bytes.length).map((_, index) => bytes.charCodeAt(index));
  }

  async #keepOpen() {
    for (;;) {
      if (this.#size && !this.#track) await this.#open(this.#size);
      await sleep(this.fault ? RETRY_MS : RETRY_MS / 10);
    }
  }

  async #open(size) {
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { width: size[0], height: size[1] } });
      [this.#track] = stream.getVideoTracks();
      this.#track.onended = () => this.#close("camera_missing");
      this.#lastWorked = performance.now();
      this.video.srcObject = stream;
      this.video.onloadeddata = () => (this.fault = "");
      this.video.play().catch(() => {}); // it is closed again if no frame comes
      if (String(size) !== String(this.#size)) this.#close("");
    } catch (error) {
      this.fault = navigator.mediaDevices ? (FAULTS[error.name] ?? "camera_stopped") : "camera_insecure";
    }
  }

  #close(fault) {
    this.#track?.stop();
    this.#track = this.video.srcObject = null;
    this.fault = fault;
  }
}
