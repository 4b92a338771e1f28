// Shows the page beside a review's form. It can be turned to any other, and its words can be pointed at.

import { h } from "./dom.js";
import { ImageCache } from "./image-cache.js";
import { contentsOf, groupByPage } from "./page-contents.js";
import { PageToolbar } from "./page-toolbar.js";
import { PageView } from "./page-view.js";
import { wordsAt } from "./value-places.js";

/** @import { BBox } from "./boxes.js" */
/** @import { PageContents } from "./page-contents.js" */
/** @import { Words } from "./value-places.js" */
/** @typedef {(page?: number, bbox?: BBox | null) => void} ShowRegion With no page, it only removes the outline. */

export class ReviewPage {
  /** @type {Map<number, PageContents>} */
  #pages = new Map();
  /** @type {Api.Result["fields"]} */
  #fields = [];
  /** @type {BBox | null | undefined} */
  #outlined;
  #view;
  #toolbar = new PageToolbar({
    goToPage: (number) => this.showRegion(number),
    turnPage: (direction) => this.turn(direction),
    zoom: (levels) => this.#view.zoom(levels),
  });
  /** @type {((words: Words) => void) | undefined} It is given the words that are clicked. */
  onPoint;
  /** @type {((pageNumber: number) => void) | undefined} It is called whenever a page is shown. */
  onTurn;
  /** This is the number of the page in view. */
  number = 0;
  images;
  node;

  /** @param {string} jobId */
  constructor(jobId) {
    this.images = new ImageCache(jobId);
    this.#view = new PageView(this.images, (point, isClick) => this.#onPointer(point, isClick));
    this.node = h("div", { class: "pane" }, this.#toolbar.node, this.#view.node);
    this.node.addEventListener("mousedown", (event) => {
      if (!(event.target instanceof HTMLSelectElement)) event.preventDefault(); // The form keeps the focus.
    });
  }

  /**
   * @param {Api.Result} result
   * @param {number} number It is the page to show.
   */
  setResult(result, number = this.number) {
    this.#pages = groupByPage(result);
    this.#fields = result.fields;
    this.#toolbar.setPages(result.pages);
    this.showRegion(this.#pages.has(number) ? number : result.pages[0].number);
  }

  /** @type {ShowRegion} */
  showRegion = (number, bbox) => {
    this.#outlined = bbox;
    if (number == null) return this.#view.highlight(null);
    this.number = number;
    this.#toolbar.setCurrent(number);
    this.#view.show({ ...contentsOf(this.#pages, number), doubts: [] });
    this.#view.zoomTo(bbox);
    this.onTurn?.(number);
  };

  /** @param {number} direction It is 1 for the next page, and -1 for the one before. */
  turn(direction) {
    const number = this.#toolbar.adjacentPage(direction);
    if (number) this.showRegion(number);
  }

  /**
   * @param {[number, number] | null} point
   * @param {boolean} isClick
   */
  #onPointer(point, isClick) {
    if (!this.onPoint) return;
    const words = point && wordsAt(contentsOf(this.#pages, this.number), this.#fields, point);
    this.node.classList.toggle("is-pointing", Boolean(words));
    this.#view.highlight(words?.bbox ?? this.#outlined);
    if (words && isClick) this.onPoint(words);
  }
}
