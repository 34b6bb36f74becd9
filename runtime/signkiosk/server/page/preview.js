// The picture, with the zone and the hands over it. The style sheet mirrors it.

import { byId } from "./dom.js";
import { drawHand } from "./hands.js";

export function paint(picture, rotate, { hands, zone }) {
  const canvas = byId("preview");
  const size = [picture.videoWidth ?? picture.width, picture.videoHeight ?? picture.height];
  const [width, height] = rotate % 180 ? size.toReversed() : size;
  if (!width) return;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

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
