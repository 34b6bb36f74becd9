// Signs to copy, for a menu or the chart. It turns pages and never scrolls. A tap enlarges a sign.

import { call } from "./api.js";
import { byId, element, fitAll, setText, sleep } from "./dom.js";
import { setIcon } from "./icons.js";
import { SketchPlayer } from "./sketch.js";

const SMALLEST_CARD_REM = { moving: 9.6, still: 6 };
const REDRAW_MS = 60;
const RETRY_MS = 2000;

export class Gallery {
  #list = byId("signs");
  #labels = [];
  #moving = false;
  #first = 0;
  #enlarged = false;
  #players = new Set();

  constructor() {
    byId("previous").onclick = () => this.#turn(-1);
    byId("next").onclick = () => this.#turn(1);
    new ResizeObserver(() => this.#render()).observe(this.#list);
    setInterval(() => this.#players.forEach((player) => player.paint(performance.now())), REDRAW_MS);
  }

  show(labels, moving) {
    [this.#labels, this.#moving, this.#first, this.#enlarged] = [labels, moving, 0, false];
    this.#render();
  }

  // For the next visitor.
  rewind() {
    if (this.#first || this.#enlarged) this.show(this.#labels, this.#moving);
  }

  // Marks the sign that the visitor is making. An application may write its menu in another case than the model's.
  mark(label) {
    const seen = label.toLowerCase();
    for (const card of this.#list.children) card.classList.toggle("seen", card.value.toLowerCase() === seen);
  }

  // The columns and rows that make the cards largest.
  #grid() {
    const { clientWidth: width, clientHeight: height } = this.#list;
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const smallest = rem * SMALLEST_CARD_REM[this.#moving ? "moving" : "still"];
    const most = [width, height].map((side) => Math.max(Math.floor(side / smallest), 1));
    const count = this.#enlarged ? 1 : Math.min(this.#labels.length || 1, most[0] * most[1]);
    const side = ([columns, rows]) => Math.min(width / columns, height / rows);
    const grids = Array.from({ length: most[0] }, (_, index) => [index + 1, Math.ceil(count / (index + 1))]);
    return grids.reduce((best, grid) => (side(grid) > side(best) ? grid : best));
  }

  #turn(pages) {
    const [columns, rows] = this.#grid();
    const perPage = columns * rows;
    const end = Math.ceil(this.#labels.length / perPage) * perPage;
    this.#first = (this.#first + pages * perPage + end) % end;
    this.#render();
  }

  #render() {
    const [columns, rows] = this.#grid();
    const perPage = columns * rows;
    const [page, pages] = [Math.floor(this.#first / perPage), Math.ceil(this.#labels.length / perPage)];
    const shown = this.#list.clientWidth ? this.#labels.slice(page * perPage, (page + 1) * perPage) : [];
    this.#players.clear();
    this.#list.style.gridTemplate = `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))`;
    this.#list.replaceChildren(...shown.map((label) => this.#card(label)));
    byId("pager").hidden = pages < 2;
    setText(byId("page"), `${page + 1} / ${pages}`);
    fitAll();
  }

  #card(label) {
    const canvas = element("canvas");
    const onclick = () => {
      [this.#first, this.#enlarged] = [this.#labels.indexOf(label), !this.#enlarged];
      this.#render();
    };
    const name = element("span", { className: "fit", dir: "auto" }, label);
    const card = element("button", { value: label, onclick }, canvas, name);
    if (this.#enlarged) setIcon(card, "cross");
    this.#play(canvas, label);
    return card;
  }

  async #play(canvas, label) {
    const sketch = await call("GET", `sketch?${new URLSearchParams({ label })}`).catch(() => undefined);
    if (!canvas.isConnected) return;
    if (sketch === undefined) return sleep(RETRY_MS).then(() => this.#play(canvas, label));
    if (sketch === null) return canvas.remove();
    const player = new SketchPlayer(canvas, sketch);
    player.paint(performance.now());
    if (player.moves) this.#players.add(player);
  }
}
