// The camera's picture, with the zone and the hands over it, or the reason why there is none. CSS mirrors it.

import { byId, element, setText } from "./dom.js";
import { drawHand } from "./hands.js";
import { setIcon } from "./icons.js";
import { say } from "./text.js";

const REDRAW_MS = 40;

export function setUpStage(connection) {
  const canvas = element("canvas", { id: "preview", width: 0, height: 0 });
  const [title, detail] = [element("h2", { className: "fit" }), element("p", { className: "fit" })];
  const take = element("button", { id: "take-camera", onclick: () => connection.takeCamera() });
  const notice = element("div", { id: "trouble", role: "alert" }, title, detail, take);
  byId("stage").prepend(canvas, notice);

  setInterval(() => {
    const { trouble, picture, setup, state } = connection;
    notice.hidden = !trouble;
    if (trouble) {
      take.hidden = !state.standby;
      setIcon(notice, trouble.icon);
      setText(title, say(trouble.title));
      setText(detail, say(trouble.detail));
      setText(take, say("use_this_screen"));
    }
    if (picture) paint(canvas, picture, setup.browser_camera ? setup.rotate : 0, state);
    else if (canvas.width) canvas.width = 0; // or the last visitor's face would stay
  }, REDRAW_MS);
}

function paint(canvas, picture, rotate, { hands, zone }) {
  const size = [picture.videoWidth ?? picture.width, picture.videoHeight ?? picture.height];
  const [width, height] = rotate % 180 ? [size[1], size[0]] : size;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  if (!width) return;

  const pen = canvas.getContext("2d");
  pen.translate(width / 2, height / 2);
  pen.rotate((rotate * Math.PI) / 180);
  pen.drawImage(picture, -size[0] / 2, -size[1] / 2);
  pen.resetTransform();

  const [left, top, right, bottom] = zone;
  if (right - left < 1 || bottom - top < 1) {
    pen.beginPath();
    pen.roundRect(left * width, top * height, (right - left) * width, (bottom - top) * height, height / 30);
    pen.strokeStyle = "#4fe0b5";
    pen.lineWidth = height / 80;
    pen.stroke();
    pen.rect(0, 0, width, height);
    pen.fillStyle = "#0d142080";
    pen.fill("evenodd");
  }
  for (const hand of hands) {
    const points = hand.map(([x, y]) => [x * width, y * height]);
    const palm = Math.hypot(points[0][0] - points[9][0], points[0][1] - points[9][1]);
    drawHand(pen, points, Math.max(palm / 13, 2));
  }
}
