// Ties each thing in the panel to its box on the page, for the mouse and for the keyboard.

import { area, holds } from "./boxes.js";
import { fill, reveal } from "./dom.js";
import { draftOf, reopen } from "./editing.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ASIDE = 4; // how much further it seems to a thing that is out of line than to one straight ahead

export class Pointing {
  #targets = new Map(); // by node: {node, item, page, bbox, note, key}
  #lit = null;
  #chosen = null;
  #stop = null; // the panel's one stop for the Tab key

  /** `onLight(target, scrolls)` shows a target on the page. `onEdge(way, from)` is an arrow key past the last one. */
  constructor(panel, caption, { onLight, onEdge }) {
    Object.assign(this, { panel, caption, onLight, onEdge });
    const targetOf = (event) => this.#targets.get(event.target.closest("[data-target]"));
    panel.addEventListener("mousemove", (event) => this.#light(targetOf(event), "panel"));
    panel.addEventListener("mouseleave", () => this.#light(null));
    panel.addEventListener("focusin", (event) => this.#choose(targetOf(event)));
    panel.addEventListener("keydown", (event) => this.#move(event, targetOf(event)));
  }

  clear() {
    this.#chosen = this.#stop = null;
    this.#light(null);
    this.#targets.clear();
  }

  add = (node, target) => {
    node.dataset.target = "";
    node.tabIndex = this.#stop ? -1 : 0;
    this.#stop ??= node;
    this.#targets.set(node, { node, ...target });
    return node;
  };

  /** The smallest thing at a place on the page. */
  point(page, x, y, isClick) {
    const under = [...this.#targets.values()].filter(
      (each) => each.page === page && each.bbox && holds(each.bbox, x, y),
    );
    const [target] = under.sort((a, b) => area(a.bbox) - area(b.bbox));
    this.#light(target, "page");
    if (isClick) this.#focus(target);
  }

  /** Gives a function that, once all is drawn afresh, puts back the focus and whatever was being typed there. */
  bookmark() {
    const focused = document.activeElement;
    const key = this.#targets.get(focused.closest("[data-target]"))?.key;
    const draft = draftOf(focused);
    return () => {
      const target = key && [...this.#targets.values()].find((each) => each.key === key);
      this.#focus(target);
      if (target && draft) reopen(target.node, draft);
    };
  }

  find(item) {
    this.#focus([...this.#targets.values()].find((target) => target.item === item));
  }

  /** Go on from a thing on another page: to the first or the last one here, in its column if there is one. */
  enter(way, from) {
    const targets = [...this.#targets.values()];
    const inLine = targets.filter(({ item }) => item.col === from.item.col);
    this.#focus((inLine.length ? inLine : targets).at(way > 0 ? 0 : -1));
  }

  #focus(target) {
    if (!target) return;
    target.node.focus({ preventScroll: true });
    this.panel.parentElement.scrollIntoView({ block: "nearest" }); // in a narrow window it starts below the fold
    reveal(target.node, this.panel);
    this.#choose(target);
  }

  #choose(target) {
    if (!target) return;
    this.#stop.tabIndex = -1;
    this.#stop = target.node;
    this.#stop.tabIndex = 0;
    this.#chosen = target;
    this.#light(null);
    this.onLight(target, true);
  }

  /** With nothing pointed at, the chosen one is lit again. The side that the pointer is on never scrolls. */
  #light(pointed, side) {
    const target = pointed ?? this.#chosen;
    if (target === this.#lit) return;
    this.#lit?.node.classList.remove("is-lit");
    target?.node.classList.add("is-lit");
    this.#lit = target;
    fill(this.caption, target?.note);
    this.onLight(target, Boolean(pointed) && side === "panel");
    if (pointed && side === "page") reveal(pointed.node, this.panel);
  }

  #move(event, from) {
    const way = ARROWS[event.key];
    if (!from || !way || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = this.#nearest(from.node.getBoundingClientRect(), way);
    if (next) this.#focus(next);
    else if (way[1]) this.onEdge(way[1], from);
  }

  #nearest(from, [dx, dy]) {
    let [best, least] = [null, Infinity];
    for (const target of this.#targets.values()) {
      const to = target.node.getBoundingClientRect();
      const [left, right, up, down] = [
        from.left - to.right,
        to.left - from.right,
        from.top - to.bottom,
        to.top - from.bottom,
      ];
      const ahead = dx ? (dx > 0 ? right : left) : dy > 0 ? down : up;
      const aside = Math.max(0, 2 + (dx ? Math.max(up, down) : Math.max(left, right)));
      const distance = ahead + ASIDE * aside;
      if (ahead > -2 && !(dx && aside) && distance < least) [best, least] = [target, distance];
    }
    return best;
  }
}
