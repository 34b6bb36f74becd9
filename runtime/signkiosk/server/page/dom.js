// Labels and messages reach the page only as text, never as markup.

const SMALLEST_FONT_PX = 7;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 40;

export const byId = (id) => document.getElementById(id);

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(box, text) {
  if (box.textContent === text) return;
  box.textContent = text;
  if (box.matches(".fit")) fit(box);
}

// Some fonts reach a little past their line, which is no overflow.
export function overflows(box) {
  const slack = parseFloat(getComputedStyle(box).fontSize) / 8;
  return box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + slack;
}

// Shrinks the font until the text fits its box, so that no word is cut or broken.
export function fit(box) {
  box.style.fontSize = "";
  let size = parseFloat(getComputedStyle(box).fontSize);
  while (size > SMALLEST_FONT_PX && overflows(box)) box.style.fontSize = `${(size *= 0.92)}px`;
}

export const fitAll = (root = document) => root.querySelectorAll(".fit").forEach(fit);

// Returns a function that calls `render` only when its arguments differ from the last call's.
export function whenChanged(render) {
  let last;
  return (...values) => {
    const now = JSON.stringify(values);
    if (now === last) return;
    last = now;
    render(...values);
  };
}

// The second tap would act twice, or land on whatever the first one brought up. `data-repeats` allows it.
export function ignoreDoubleTaps() {
  let last = { timeStamp: -Infinity };
  const judge = (tap) => {
    if (!tap.detail) return; // a key pressed the button
    const near = Math.hypot(tap.x - last.x, tap.y - last.y) < DOUBLE_TAP_PX;
    const repeats = last.repeats && tap.target.closest("[data-repeats]");
    if (near && tap.timeStamp - last.timeStamp < DOUBLE_TAP_MS && !repeats) {
      tap.preventDefault();
      tap.stopPropagation();
    } else {
      last = { x: tap.x, y: tap.y, timeStamp: tap.timeStamp, repeats: tap.target.closest("[data-repeats]") };
    }
  };
  addEventListener("click", judge, { capture: true });
}
