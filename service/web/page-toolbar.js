// Shows the toolbar above the page's image, which changes the page and the zoom.

import { button, fill, h } from "./dom.js";
import { isPending, isUnreached } from "./page-contents.js";

/** @type {(symbol: string, label: string, onclick: () => unknown) => HTMLButtonElement} */
const toolButton = (symbol, label, onclick) =>
  button(symbol, onclick, { class: "tool", "aria-label": label, title: label });

export class PageToolbar {
  /** @type {number[]} */
  #pageNumbers = [];
  #select = h("select", { "aria-label": "Page" });
  #position = h("small");
  #previous;
  #next;
  node;

  /** @param {Record<"goToPage" | "turnPage" | "zoom", (value: number) => unknown>} actions */
  constructor({ goToPage, turnPage, zoom }) {
    this.#previous = toolButton("‹", "Previous page", () => turnPage(-1));
    this.#next = toolButton("›", "Next page", () => turnPage(1));
    this.#select.onchange = () => goToPage(Number(this.#select.value));
    const zoomButtons = h(
      "span",
      { class: "zoom-buttons" },
      toolButton("−", "Zoom out", () => zoom(-1)),
      toolButton("+", "Zoom in", () => zoom(1)),
    );
    this.node = h("div", { class: "toolbar" }, this.#previous, this.#select, this.#next, this.#position, zoomButtons);
  }

  /** @param {Api.Page[]} pages */
  setPages(pages) {
    this.#pageNumbers = pages.map((page) => page.number);
    const options = pages.map((page) => h("option", { value: page.number }, `Page ${page.number}`, statusSuffix(page)));
    fill(this.#select, options);
  }

  /** @param {number} pageNumber */
  setCurrent(pageNumber) {
    this.#select.value = String(pageNumber);
    fill(this.#position, `${this.#select.selectedIndex + 1} of ${this.#pageNumbers.length}`);
    this.#previous.ariaDisabled = String(!this.adjacentPage(-1));
    this.#next.ariaDisabled = String(!this.adjacentPage(1));
  }

  /**
   * Returns the number of the previous (-1) or next (1) page, if any. A job may have only some of its file's pages.
   * @param {number} direction
   * @returns {number | undefined}
   */
  adjacentPage(direction) {
    return this.#pageNumbers[this.#select.selectedIndex + direction];
  }
}

/** @param {Api.Page} page */
function statusSuffix(page) {
  if (isUnreached(page)) return isPending(page) ? "" : " (not read)";
  return page.status === "partial" || page.status === "failed" ? ` (${page.status})` : "";
}
