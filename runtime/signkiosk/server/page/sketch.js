// Draws a sign from its sketch in the model file: the landmarks of a few moments, on a grid of 200.

import { drawHand } from "./hands.js";

const MOMENT_MS = 150;
const PAUSE_MOMENTS = 3;
const EDGE_MOMENTS = 2; // in which the hands may still be on their way up or down
const MARGIN = 5;

const pointsOf = (hand) => Array.from({ length: 21 }, (_, joint) => hand.slice(2 * joint, 2 * joint + 2));

export class SketchPlayer {
  #canvas;
  #frames;
  #face;
  #box;

  constructor(canvas, { frames, face }) {
    this.#canvas = canvas;
    this.#frames = frames.map((hands) => hands.map(pointsOf));
    this.#face = face;
    this.#box = this.#bounds();
  }

  get moves() {
    return this.#frames.length > 1;
  }

  paint(ms) {
    const size = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((side) => side * devicePixelRatio);
    const [width, height] = size.map(Math.round);
    const [left, top, right, bottom] = this.#box;
    const scale = Math.min(width / (right - left), height / (bottom - top));
    const pen = Object.assign(this.#canvas, { width, height }).getContext("2d");
    pen.setTransform(scale, 0, 0, scale, (width - scale * (left + right)) / 2, (height - scale * (top + bottom)) / 2);
    if (this.#face) drawBody(pen, this.#face);
    for (const points of this.#handsAt(ms)) drawHand(pen, points, this.#face ? 3.4 : 11);
  }

  // Just the hands, and the face from the eyes down, so that the hands are drawn as large as they can be.
  #bounds() {
    const middle = this.#frames.slice(EDGE_MOMENTS, -EDGE_MOMENTS).flat(2);
    const points = middle.length ? middle : this.#frames.flat(2);
    if (this.#face) {
      const [x, y, width] = this.#face;
      points.push([x - width / 2, y - width / 3], [x + width / 2, y + width]);
    }
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const margin = this.#face ? MARGIN : 2 * MARGIN;
    return [Math.min(...xs) - margin, Math.min(...ys) - margin, Math.max(...xs) + margin, Math.max(...ys) + margin];
  }

  #handsAt(ms) {
    const last = this.#frames.length - 1;
    const moment = Math.min((ms / MOMENT_MS) % (last + PAUSE_MOMENTS), last);
    const [from, to] = [Math.floor(moment), Math.ceil(moment)].map((index) => this.#frames[index]);
    if (from.length !== to.length) return from;
    const between = (start, end) => start.map((value, axis) => value + (end[axis] - value) * (moment % 1));
    return from.map((points, hand) => points.map((point, joint) => between(point, to[hand][joint])));
  }
}

// The eyes and the mouth show where on the face a sign is made.
function drawBody(pen, [x, y, width]) {
  pen.save();
  pen.transform(width, 0, 0, width, x, y);
  pen.fillStyle = "#3a4b66";
  pen.beginPath();
  pen.ellipse(0, -0.08, 0.46, 0.6, 0, 0, 2 * Math.PI);
  pen.roundRect(-1.15, 0.72, 2.3, 8, 0.5);
  pen.fill();
  pen.fillStyle = "#1a2536";
  pen.beginPath();
  for (const eye of [-0.22, 0.14]) pen.roundRect(eye, -0.2, 0.08, 0.08, 1);
  pen.roundRect(-0.13, 0.22, 0.26, 0.04, 1);
  pen.fill();
  pen.restore();
}
