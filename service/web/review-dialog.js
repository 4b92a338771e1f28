// Shows a page beside a form, in a dialog that saves what was typed however it is left.

import { isAbort } from "./api.js";
import { isStaleRevision } from "./corrections.js";
import { formatList } from "./display-text.js";
import { button, fill, focusOn, h, keyHints } from "./dom.js";
import { errorMessage } from "./error-messages.js";
import { notifyError } from "./notifications.js";
import {
  clearUnsaved,
  pendingSaves,
  reportUnsaved,
  saveUnsentText,
  setActiveEditor,
  trackSave,
} from "./pending-saves.js";
import { ReviewPage } from "./review-page.js";

/** @import { Child } from "./dom.js" */
/** @import { Words } from "./value-places.js" */
/**
 * @typedef {object} Card
 * @property {HTMLElement} node
 * @property {Element} [focus] Without it, the first choice gets the focus.
 * @property {(words: Words) => void} [onPoint] It is given the words that are clicked on the page.
 * @property {(error: unknown) => boolean} [showRefusal] It shows an error at its field, and returns whether it could.
 */

const KEY_HINTS = [
  ["Alt PgUp PgDn", "turn the page"],
  ["Esc", "save and close"],
];

export class ReviewDialog {
  #abort = new AbortController();
  #onStale;
  /** @type {Promise<boolean> | null} This is the action that is running. It resolves to whether it succeeded. */
  #running = null;
  /** @type {Card | null} */
  #card = null;
  /** This identifies the card among those of all jobs. */
  #cardKey = "";
  /** @type {ReviewPage | null} */
  #page = null;
  #title = h("bdi", {}, "Loading…");
  #pagePane = h("div", { class: "review-page" });
  #alert = h("p", { class: "notice error", role: "alert", hidden: true });
  #cardPane = h("div");
  isClosed = false;
  signal = this.#abort.signal;
  node = h("dialog", { class: "review-screen", "aria-label": "Review", tabindex: -1 });
  /** @type {Promise<void>} */
  closed = new Promise((resolve) => this.signal.addEventListener("abort", () => resolve()));

  /**
   * @param {Child} controls They stand in the header.
   * @param {string[][]} hints Each is a key and what it does.
   * @param {() => void} onStale It is called when a save finds that someone else has changed the job.
   */
  constructor(controls, hints, onStale) {
    this.#onStale = onStale;
    fill(
      this.node,
      h(
        "header",
        {},
        h("h2", {}, this.#title),
        controls,
        button("Close", () => this.close()),
      ),
      this.#pagePane,
      h("div", { class: "review-panel" }, this.#alert, this.#cardPane),
      h("footer", {}, keyHints([...hints, ...KEY_HINTS])),
    );
    this.node.addEventListener("close", () => this.close());
    this.node.addEventListener("keydown", (event) => this.#onKeyDown(event));
    this.#cardPane.addEventListener("beforeinput", (event) => this.#running && event.preventDefault());
    saveUnsentText();
    document.body.append(this.node);
    this.node.showModal();
  }

  /** Closes at once, and saves what was typed. A failure from then on is shown in a notification. */
  async close() {
    if (this.isClosed) return;
    this.isClosed = true;
    this.node.close();
    saveUnsentText();
    setActiveEditor(null);
    this.node.remove();
    this.#page?.images.close();
    await pendingSaves();
    this.#abort.abort();
  }

  get isBusy() {
    return Boolean(this.#running);
  }

  /** This is the text of each field in the form that has been changed, in quotation marks. */
  get typedText() {
    const fields = [...this.#cardPane.querySelectorAll("input, textarea")].filter(
      (field) => field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement,
    );
    return formatList(fields.map(({ value, defaultValue }) => value !== defaultValue && `“${value}”`));
  }

  /** Takes the document and the card away. */
  clear() {
    this.#page?.images.close();
    this.#page = this.#card = null;
    fill(this.#title, "Review");
    for (const node of [this.#pagePane, this.#cardPane]) fill(node);
    this.node.focus();
  }

  /**
   * Shows a job's pages, and returns their pane.
   * @param {string} jobId
   * @param {string} fileName
   */
  showDocument(jobId, fileName) {
    this.#page = new ReviewPage(jobId);
    fill(this.#title, fileName);
    fill(this.#pagePane, this.#page.node);
    return this.#page;
  }

  /** @param {Card} card */
  showCard(card, key = "") {
    if (this.isClosed) return;
    this.#card = card;
    this.#cardKey = key;
    if (this.#page) this.#page.onPoint = card.onPoint && ((words) => this.#running || card.onPoint?.(words));
    setActiveEditor({ isUnsent: () => !this.#running && Boolean(this.typedText), save: () => this.saveTyped() });
    this.#alert.hidden = true;
    fill(this.#cardPane, card.node);
    focusOn(card.focus ?? card.node.querySelector("[data-choice]"));
  }

  /** Submits the form, as Enter does, and resolves to whether it was saved. */
  async saveTyped() {
    const form = this.#cardPane.querySelector("form");
    if (this.isClosed && !form?.checkValidity()) this.#showError(new Error("That is not valid here."), this.typedText);
    else form?.requestSubmit();
    return this.#running ?? false;
  }

  /**
   * Runs an action that saves the card's answer, and resolves to whether it succeeded.
   * @param {() => Promise<unknown>} action
   */
  save(action) {
    const key = this.#cardKey;
    return trackSave(this.run(() => action().then(() => clearUnsaved(key))));
  }

  /**
   * Runs an action unless another is running, so that a second Enter cannot answer a question that has not been seen.
   * It shows any error, and resolves to whether the action succeeded.
   * @param {() => Promise<unknown>} action
   * @param {HTMLElement} [retryButton]
   */
  async run(action, retryButton) {
    if (this.#running) return false;
    const typed = this.typedText;
    /** @param {unknown} error */
    const onError = (error) => {
      if (isStaleRevision(error)) this.#onStale();
      const isShown = !this.isClosed && this.#card?.showRefusal?.(error);
      if (!isShown && !isAbort(error)) this.#showError(error, typed, retryButton);
      return false;
    };
    this.#alert.hidden = true;
    this.#cardPane.ariaBusy = "true";
    this.#running = action()
      .then(() => true, onError)
      .finally(() => {
        this.#running = this.#cardPane.ariaBusy = null;
      });
    return this.#running;
  }

  /**
   * @param {unknown} error
   * @param {string} typed
   * @param {HTMLElement} [retryButton]
   */
  #showError(error, typed, retryButton) {
    const place = this.#title.textContent ?? "";
    if (!this.isClosed) fill(this.#alert, errorMessage(error), typed && ` You typed ${typed}.`, " ", retryButton);
    else if (typed) reportUnsaved({ key: this.#cardKey, place }, typed, error);
    else notifyError(`${place}: the last step was not saved`, error);
    this.#alert.hidden = false;
    this.#alert.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault(); // A held key must not approve a whole batch.
    const direction = { PageUp: -1, PageDown: 1 }[event.key];
    if (!direction || !event.altKey) return;
    event.preventDefault();
    this.#page?.turn(direction);
  }
}
