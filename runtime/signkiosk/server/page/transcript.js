// The visitor's text. When it grows, the font shrinks, and then the oldest words give way, whole.

import { byId, fit, overflows } from "./dom.js";
import { say } from "./text.js";

const SMALLEST_REM = 2.1;
const MOST_WORDS = 40;

export function showTranscript(transcript, digits) {
  const box = byId("transcript");
  const text = digits ? transcript.padEnd(digits, "_") : transcript;
  const words = text.split(" ");
  box.classList.toggle("empty", !text);
  box.classList.toggle("digits", digits > 0);
  box.style.fontSize = `${SMALLEST_REM}rem`;
  for (let kept = Math.min(words.length, MOST_WORDS); kept > 0; kept--) {
    box.textContent = (kept < words.length ? "… " : "") + words.slice(-kept).join(" ") || say("empty_text");
    if (!overflows(box)) break;
  }
  fit(box);
}
