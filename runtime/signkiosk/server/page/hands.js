// Draws a hand from its 21 landmarks.

const FINGER_COLOURS = ["#ffcb5c", "#4fe0b5", "#5cc8ff", "#b69cff", "#ff8fb1"];
const PALM = [0, 1, 5, 9, 13, 17];

export function drawHand(pen, points, thickness) {
  const trace = (joints) => {
    pen.beginPath();
    joints.forEach((joint) => pen.lineTo(...points[joint]));
  };
  pen.lineCap = pen.lineJoin = "round";
  pen.lineWidth = thickness / 2;
  pen.fillStyle = "#ffffff26";
  pen.strokeStyle = "#ffffffb3";
  trace(PALM);
  pen.closePath();
  pen.fill();
  pen.stroke();
  for (const finger of [4, 3, 2, 1, 0]) {
    trace([1, 2, 3, 4].map((joint) => 4 * finger + joint));
    for (const [colour, width] of [["#0d1420", 1.5], [FINGER_COLOURS[finger], 1]]) {
      pen.strokeStyle = colour;
      pen.lineWidth = thickness * width;
      pen.stroke();
    }
  }
}
