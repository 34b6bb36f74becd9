// Line drawings on a grid of 24. They are built into the page, as they must show while the server is down.

const SVG = "http://www.w3.org/2000/svg";
const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const CAMERA = "M3 7h12v10H3zM15 11l6-3v8l-6-3";
const BELL = "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4M12 3v2";
const FINGERTIP = "a1.5 1.5 0 0 1 3 0";

const PATHS = {
  bell: BELL,
  bellOff: `${BELL}M3 3l18 18`,
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  camera: CAMERA,
  cameraOff: `${CAMERA}M2 3l17 18`,
  clock: `${RING}M12 7v5l3 2`,
  cross: "M6 6l12 12M18 6 6 18",
  dot: `${RING}M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z`,
  frame: "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M9 9h6v6H9z",
  hand: `M8 14V6${FINGERTIP}v5V4${FINGERTIP}v7V5${FINGERTIP}v7V8${FINGERTIP}v7a7 7 0 0 1-12.5 4.3L3.5 14l2-1.5L8 15`,
  keyboard: "M2 6h20v12H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M8 14h8",
  left: "M15 5l-7 7 7 7",
  nearer: "M2 12h8M7 8l4 4-4 4M15 3h7v18h-7z",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-1 .5-1 1-1 1.7M12 17h.1`,
  right: "M9 5l7 7-7 7",
  screens: "M2 4h14v10H2zM19 9h3v10H8v-2",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1M5 19l1-1M18 6l1-1",
  tick: "M4 13l5 5L20 6",
  undo: "M9 5l-5 5 5 5M4 10h10a5 5 0 0 1 0 10h-3",
  unplugged: "M1 12h3M9 7H7a3 5 0 0 0 0 10h2zM9 10h3M9 14h3M23 12h-2M16 7h2a3 5 0 0 1 0 10h-2z",
};

// Puts the drawing first in `holder`, in place of any that is there.
export function setIcon(holder, name) {
  const icon = holder.querySelector(":scope > svg") ?? document.createElementNS(SVG, "svg");
  if (icon.dataset.name === name) return;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", PATHS[name]);
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.setAttribute("aria-hidden", "true");
  icon.dataset.name = name;
  icon.replaceChildren(path);
  holder.prepend(icon);
}

export function drawIcons() {
  for (const holder of document.querySelectorAll("[data-icon]")) setIcon(holder, holder.dataset.icon);
}
