// The bar over the page: which page it is, and how large.

import { isWaiting } from "./contents.js";
import { button, fill, h } from "./dom.js";

const FAULTS = { partial: " (partial)", failed: " (failed)", cancelled: " (not read)" };

export class Pager {
  #numbers = [];
  #select = h("select", { "aria-label": "Page" });
  #total = h("small");

  constructor(toPage, zoom) {
    const tool = (sign, label, onclick) => button(sign, onclick, { class: "tool", "aria-label": label, title: label });
    const turn = (way) => () => this.beside(way) && toPage(this.beside(way));
    this.turners = [tool("‹", "Previous page", turn(-1)), tool("›", "Next page", turn(1))];
    this.#select.onchange = () => toPage(Number(this.#select.value));
    const zooms = h(
      "span",
      { class: "zooms" },
      tool("−", "Zoom out", () => zoom(-1)),
      tool("+", "Zoom in", () => zoom(1)),
    );
    this.node = h("div", { class: "bar" }, this.turners[0], this.#select, this.turners[1], this.#total, zooms);
  }

  offer(pages) {
    const fault = (page) => !isWaiting(page) && FAULTS[page.status];
    this.#numbers = pages.map((page) => page.number);
    fill(
      this.#select,
      pages.map((page) => h("option", { value: page.number }, `Page ${page.number}`, fault(page))),
    );
  }

  show(number) {
    this.#select.value = number;
    fill(this.#total, `${this.#select.selectedIndex + 1} of ${this.#numbers.length}`);
    for (const [at, way] of [-1, 1].entries()) this.turners[at].ariaDisabled = String(!this.beside(way));
  }

  /** The number of the page before or after. A job may have only some of its file's pages. */
  beside(way) {
    return this.#numbers[this.#select.selectedIndex + way];
  }
}
