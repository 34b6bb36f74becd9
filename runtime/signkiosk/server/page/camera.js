// The browser's camera. Its frames go to the server as JPEG, one at a time, so that none can queue up.

import { sleep } from "./dom.js";

const ANSWER_MS = 1000;

export class BrowserCamera {
  video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  fault = "";
  rate = 12.5; // frames a second, until the server says what the step wants
  #canvas = document.createElement("canvas");
  #sent = 0;

  // Asks again for as long as the camera is refused or unplugged.
  async keepOpen([width, height]) {
    for (;;) {
      try {
        if (!navigator.mediaDevices) throw new Error("open this page on localhost or over HTTPS");
        this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width, height } });
        await this.video.play();
        this.fault = "";
        await new Promise((ended) => (this.video.srcObject.getVideoTracks()[0].onended = ended));
        this.fault = "The camera is unplugged";
      } catch (error) {
        this.fault = `No camera: ${error.message}`;
      }
      await sleep(2000);
    }
  }

  answered(rate) {
    this.rate = rate;
    this.#sent = 0;
  }

  sendTo(socket) {
    let due = performance.now();
    const tick = () => {
      if (socket.readyState !== WebSocket.OPEN) return;
      due = Math.max(due + 1000 / this.rate, performance.now());
      setTimeout(tick, due - performance.now());
      const { videoWidth: width, videoHeight: height } = this.video;
      if (this.fault || !width || (this.#sent && performance.now() - this.#sent < ANSWER_MS)) return;
      this.#sent = performance.now();
      Object.assign(this.#canvas, { width, height }).getContext("2d").drawImage(this.video, 0, 0);
      this.#canvas.toBlob((jpeg) => socket.readyState === WebSocket.OPEN && socket.send(jpeg), "image/jpeg", 0.88);
    };
    tick();
  }
}
