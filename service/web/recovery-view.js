// Keeps track of which step of a page's recovery the viewer shows, and draws that step's marks on the page.

import { fillKeepingFocus, h, scrollWithin } from "./dom.js";
import { recoverySteps } from "./recovery-steps.js";
import { stepButtons, stepCard, thumbnailButton } from "./recovery-timeline.js";

/** @import { ImageCache } from "./image-cache.js" */
/** @import { PageContents } from "./page-contents.js" */
/** @import { PageView } from "./page-view.js" */
/** @import { IndexedAttempt, Step } from "./recovery-steps.js" */

export class RecoveryView {
  #images;
  #pageView;
  #onStepChange;
  /** @type {PageContents | undefined} */
  #contents;
  /** @type {Step[]} */
  #steps = [];
  /** One past the last step is the result. */
  #index = 0;
  node = h("div", { class: "steps", role: "group", "aria-label": "How this page was read" });

  /**
   * @param {ImageCache} images
   * @param {PageView} pageView
   * @param {() => void} onStepChange
   */
  constructor(images, pageView, onStepChange) {
    this.#images = images;
    this.#pageView = pageView;
    this.#onStepChange = onStepChange;
  }

  /** This is the step that is shown. There is none while the result is. */
  get step() {
    return this.#steps.at(this.#index);
  }

  /** @param {PageContents} contents It is shown with its result. */
  showPage(contents) {
    this.#contents = contents;
    this.#steps = recoverySteps(contents);
    this.#index = this.#steps.length;
    this.#render();
  }

  /** @param {number} direction It is 1 for the next step, and -1 for the one before. */
  cycle(direction) {
    const total = this.#steps.length + 1;
    if (this.#contents) this.#goTo((this.#index + direction + total) % total);
  }

  /** Returns the card that describes the step. */
  card() {
    return this.step && stepCard(this.step, (attempt) => this.#thumbnail(attempt));
  }

  /**
   * Returns a function that marks an item's node if this step added the item, or a later one did.
   * @returns {(node: HTMLElement, item?: object) => void}
   */
  itemMarker() {
    const laterSteps = this.step?.addedItems ? this.#steps.slice(this.#index + 1) : [];
    /** @type {Set<object | undefined>} */
    const addedNow = new Set(this.step?.addedItems);
    /** @type {Set<object | undefined>} */
    const addedLater = new Set(laterSteps.flatMap(({ addedItems }) => addedItems ?? []));
    return (node, item) => {
      node.classList.toggle("is-added", addedNow.has(item));
      node.classList.toggle("is-added-later", addedLater.has(item) && !addedNow.has(item));
    };
  }

  /** @param {number} index */
  #goTo(index) {
    this.#index = index;
    this.#render();
    scrollWithin(this.node.children[index], this.node);
    this.#onStepChange();
  }

  #render() {
    if (!this.#contents) return;
    const buttons = stepButtons(this.#contents.page, this.#steps, this.#index, (index) => this.#goTo(index));
    fillKeepingFocus(this.node, buttons, this.#index);
    this.#pageView.show(this.#contents, this.step);
  }

  /**
   * Returns a thumbnail of the image that an attempt sent. Pressing it shows that image in the page's place.
   * @param {IndexedAttempt} attempt
   */
  #thumbnail(attempt) {
    const image = h("img", { alt: "" });
    this.#images.url(this.#contents?.page.number ?? 0, attempt.index).then(
      (url) => image.setAttribute("src", url),
      () => image.remove(),
    );
    const thumbnail = thumbnailButton(attempt, image, () => {
      const isPressed = thumbnail.ariaPressed !== "true";
      for (const other of thumbnail.parentElement?.children ?? []) {
        other.ariaPressed = String(isPressed && other === thumbnail);
      }
      this.#pageView.showImage(isPressed ? attempt.index : undefined);
    });
    return thumbnail;
  }
}
