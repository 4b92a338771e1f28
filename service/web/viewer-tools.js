// Shows the viewer's buttons for marking a table, the history and the approval, and the banners that go with them.

import { isUnfinished } from "./api.js";
import { formatDateTime } from "./display-text.js";
import { badge, button, fill, h } from "./dom.js";
import { originalDownloadMenu } from "./downloads.js";

/** @import { BBox } from "./boxes.js" */
/** @import { PageView } from "./page-view.js" */
/**
 * @typedef {object} ToolActions
 * @property {(bbox: BBox) => unknown} markTable It is given the box that was drawn on the page in view.
 * @property {() => unknown} openHistory
 * @property {() => unknown} leaveOriginal
 * @property {() => unknown} approve
 */

const MARKING_HINT =
  "Drag a box round the table. Or go to two opposite corners with the arrow keys, and press Enter at each. Esc cancels.";

export class ViewerTools {
  #pageView;
  #actions;
  /** @type {AbortController | null} It is set while a table is being marked. */
  #marking = null;
  #markButton = button("Mark a table", () => this.#markTable(), { "aria-pressed": "false" });
  #historyButton = button("History", () => this.#actions.openHistory());
  #markingHint = h("p", { class: "notice info banner", role: "status", hidden: true }, MARKING_HINT);
  #originalBanner = h("div", { class: "notice warning banner original", hidden: true });
  #approval = h("div", { class: "approval" });
  buttons = [h("div", { class: "viewer-tools" }, this.#markButton, this.#historyButton), this.#approval];
  banners = [this.#originalBanner, this.#markingHint];

  /**
   * @param {PageView} pageView
   * @param {ToolActions} actions
   */
  constructor(pageView, actions) {
    this.#pageView = pageView;
    this.#actions = actions;
  }

  /**
   * @param {Api.Job} job
   * @param {Api.Result} result
   * @param {boolean} isOriginal Whether the result is the one that was first read.
   */
  show(job, result, isOriginal) {
    const { approved_at } = result.review;
    const leaveOriginal = () => {
      this.#actions.leaveOriginal();
      this.#historyButton.focus();
    };
    this.#historyButton.hidden = isUnfinished(job);
    this.#markButton.hidden = isUnfinished(job) || isOriginal;
    const banner = isOriginal && [
      h("p", {}, h("b", {}, "As first read. "), "It has no corrections, and cannot be changed."),
      button("Back to the current result", leaveOriginal),
      originalDownloadMenu(job, result),
    ];
    fill(this.#originalBanner, banner).hidden = !isOriginal;
    if (isOriginal) fill(this.#approval);
    else if (approved_at)
      fill(this.#approval, badge({ label: `Approved ${formatDateTime(approved_at)}`, tone: "success" }));
    else fill(this.#approval, job.state === "done" && button("Approve", this.#actions.approve));
  }

  stopMarking() {
    this.#marking?.abort();
  }

  async #markTable() {
    if (this.#marking) return this.stopMarking();
    this.#marking = new AbortController();
    this.#markButton.ariaPressed = "true";
    this.#markingHint.hidden = false;
    const bbox = await this.#pageView.drawBox(this.#marking.signal);
    this.#marking = null;
    this.#markButton.ariaPressed = "false";
    this.#markingHint.hidden = true;
    if (bbox) this.#actions.markTable(bbox);
  }
}
