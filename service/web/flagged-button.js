// Shows the viewer's button that counts the items to review, and goes through them in turn.

import { button, fill, h } from "./dom.js";

/** @import { FlaggedItem } from "./page-contents.js" */

export class FlaggedButton {
  #onChoose;
  /** @type {FlaggedItem[]} */
  #items = [];
  #index = -1;
  #isApproved = false;
  node = button("", () => this.move(1), { class: "next-flagged", "aria-keyshortcuts": "n" });

  /** @param {(item: FlaggedItem) => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
  }

  /**
   * @param {FlaggedItem[]} items
   * @param {boolean} isApproved
   */
  setItems(items, isApproved) {
    this.#items = items;
    this.#index = -1;
    this.#isApproved = isApproved;
    this.#render();
  }

  /** @param {number} direction It is 1 for the next item, and -1 for the one before. */
  move(direction) {
    const total = this.#items.length;
    if (!total) return;
    const startsAtEnd = this.#index < 0 && direction < 0;
    this.#index = startsAtEnd ? total - 1 : (this.#index + direction + total) % total;
    this.#render();
    this.#onChoose(this.#items[this.#index]);
  }

  #render() {
    const total = this.#items.length;
    const position = this.#index >= 0 && `${this.#index + 1} of `;
    const label = `${total} ${this.#isApproved ? "accepted" : "to review"} `;
    fill(this.node, position, label, h("kbd", { "aria-hidden": "true" }, "N")).hidden = !total;
  }
}
