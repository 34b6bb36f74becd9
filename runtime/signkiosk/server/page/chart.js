// The chart of the signs that the model knows. Moving signs play in a loop.

import { byId, element } from "./dom.js";
import { drawHand } from "./hands.js";

const SIZE = 200;
const PAUSE_FRAMES = 4;

function drawSketch(pen, { frames, face }, tick) {
  pen.clearRect(0, 0, SIZE, SIZE);
  if (face) {
    const [x, y, width] = face;
    pen.fillStyle = "#3a4b66";
    pen.beginPath();
    pen.ellipse(x, y - 0.08 * width, 0.46 * width, 0.6 * width, 0, 0, 7);
    pen.roundRect(x - 1.15 * width, y + 0.72 * width, 2.3 * width, SIZE, 0.5 * width);
    pen.fill();
  }
  for (const hand of frames[Math.min(tick % (frames.length + PAUSE_FRAMES), frames.length - 1)]) {
    const points = Array.from({ length: 21 }, (_, joint) => hand.slice(2 * joint, 2 * joint + 2));
    drawHand(pen, points, face ? 4 : 11);
  }
}

export function setUpChart(signs) {
  const painters = [];
  for (const { label, sketch } of signs) {
    const item = element("li", label);
    if (sketch) {
      const canvas = Object.assign(element("canvas"), { width: SIZE, height: SIZE });
      item.prepend(canvas);
      painters.push((tick) => drawSketch(canvas.getContext("2d"), sketch, tick));
    }
    byId("signs").append(item);
  }
  byId("show-chart").onclick = () => {
    let tick = 4;
    const paint = () => painters.forEach((painter) => painter(tick));
    const timer = setInterval(() => paint(++tick), 130);
    byId("chart").onclose = () => clearInterval(timer);
    byId("chart").showModal();
    paint();
  };
}
