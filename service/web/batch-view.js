// Shows the open batch: its counts, its buttons and its files.

import { batchActions, showActions } from "./actions.js";
import { getBatch, hasStatus, isAbort, isLocked, isUnfinished, listJobs } from "./api.js";
import { coalesce } from "./coalesce.js";
import {
  approvalCountsText,
  batchBadge,
  batchCountsText,
  batchName,
  formatDateTime,
  formatList,
  jobBadge,
  joinWithDots,
  pageCountText,
  splitPath,
  verdictText,
} from "./display-text.js";
import { badge, button, fill, fillIfChanged, h, syncChildren } from "./dom.js";
import { canRetry, canReview, mayHaveStatement } from "./eligibility.js";
import { errorMessage, problemMessage } from "./error-messages.js";
import { schemaName } from "./field-names.js";
import { delayMessage } from "./job-progress.js";
import { unlockForm, unlockJob } from "./passwords.js";
import { pendingSaves } from "./pending-saves.js";
import { pointerReleased } from "./pointer-state.js";

/** @import { ActionCallbacks } from "./actions.js" */

const FILES_PER_LOAD = 500;

/** @param {Api.Job} job */
const hasPages = (job) => job.progress.pages_total > 0;

export class BatchView {
  #id;
  #callbacks;
  #abort = new AbortController();
  #limit = FILES_PER_LOAD;
  /** @type {Api.Job[]} */
  #jobs = [];
  /** @type {Map<string, HTMLLIElement>} */
  #rows = new Map();
  #actionsState = "";
  #heading = h("div", { class: "heading" }, h("p", { class: "muted" }, "Loading…"));
  #actions = h("div", { class: "buttons" });
  #notice = h("div", { class: "notice", role: "status", hidden: true });
  #files = h("ul", { class: "batch-files", "aria-label": "Files in this batch" });
  #earlierButton = button("Show earlier files", () => this.#showEarlier(), { class: "earlier", hidden: true });

  /**
   * @param {HTMLElement} container
   * @param {string} id
   * @param {ActionCallbacks} callbacks
   */
  constructor(container, id, callbacks) {
    this.#id = id;
    this.#callbacks = callbacks;
    const header = h("header", {}, h("a", { class: "back", href: "#" }, "‹ Jobs"), this.#heading, this.#actions);
    fill(container, header, this.#notice, this.#earlierButton, this.#files);
    this.refresh();
  }

  close() {
    this.#abort.abort();
  }

  refresh = coalesce(() => this.#load().catch((error) => isAbort(error) || this.#showError(error)));

  async #load() {
    const { signal } = this.#abort;
    await pendingSaves();
    const batch = await getBatch(this.#id, signal);
    const { items, hasMore } = await listJobs({ batch_id: this.#id }, this.#limit, signal);
    await pointerReleased();
    signal.throwIfAborted();
    this.#jobs = items.reverse();
    document.title = `${batchName(batch)} · Whiteout`;
    const title = h("div", { class: "row" }, h("h1", {}, h("bdi", {}, batchName(batch))), badge(batchBadge(batch)));
    const schemas = new Set(this.#jobs.filter(hasPages).map((job) => schemaName(job.options.schema)));
    const lines = [
      batchCountsText(batch),
      approvalCountsText(batch),
      joinWithDots(
        schemas.size > 0 && `Extract: ${formatList([...schemas])}`,
        `Uploaded ${formatDateTime(batch.created_at)}`,
      ),
    ];
    fillIfChanged(
      this.#heading,
      title,
      lines.map((line) => line && h("p", { class: "muted" }, line)),
    );
    this.#showNotice("warning", this.#jobs.filter(isUnfinished).map(delayMessage).find(Boolean));
    this.#renderActions(batch, hasMore);
    this.#rows = new Map(this.#jobs.map((job) => [job.id, this.#renderRow(job, schemas.size > 1)]));
    syncChildren(this.#files, [...this.#rows.values()]);
    this.#earlierButton.hidden = !hasMore;
  }

  /**
   * @param {Api.Batch} batch
   * @param {boolean} hasMore Whether some files are not loaded. Of those, only the number that need review is known.
   */
  #renderActions(batch, hasMore) {
    const mayHaveOthers = hasMore && batch.needs_review > 0;
    const available = {
      review: mayHaveOthers || this.#jobs.some(canReview),
      retry: mayHaveOthers || this.#jobs.some((job) => canRetry(job)),
      data: hasMore || this.#jobs.some((job) => job.data_status),
      statements: hasMore || this.#jobs.some(mayHaveStatement),
    };
    const state = JSON.stringify([available, isUnfinished(batch), batch.approvable, batch.counts.done > 0]);
    if (state === this.#actionsState) return;
    this.#actionsState = state;
    showActions(this.#actions, batchActions(batch, available, this.#callbacks));
  }

  /**
   * Returns a job's row. It is redrawn only when the job changes, since a password may be half typed in it.
   * @param {Api.Job} job
   * @param {boolean} namesSchema Whether to say which schema it has, since the batch has several.
   */
  #renderRow(job, namesSchema) {
    const row = this.#rows.get(job.id) ?? h("li");
    const schema = namesSchema && hasPages(job) && schemaName(job.options.schema);
    const details = joinWithDots(schema, verdictText(job), pageCountText(job));
    const state = JSON.stringify([jobBadge(job), details, job.error, job.revision]);
    if (row.dataset.state === state) return row;
    row.dataset.state = state;
    const { folder, name } = splitPath(job.file.name);
    const form = isLocked(job) && unlockForm(job, (password) => this.#unlockOthers(job, password));
    return fill(
      row,
      h("a", { href: `#${job.id}` }, h("bdi", {}, h("span", { class: "muted" }, folder), name)),
      h("small", {}, details),
      badge(jobBadge(job)),
      job.error && h("div", { class: "file-error" }, h("p", {}, problemMessage(job.error)), form),
    );
  }

  /**
   * Tries a password on the other locked files, since files that come together often share one.
   * @param {Api.Job} unlocked
   * @param {string} password
   */
  async #unlockOthers(unlocked, password) {
    const { onChanged } = this.#callbacks;
    const others = this.#jobs.filter((job) => isLocked(job) && job.id !== unlocked.id);
    onChanged();
    for (const job of others) await unlockJob(job, password).then(onChanged, () => {});
  }

  #showEarlier() {
    this.#limit += FILES_PER_LOAD;
    this.refresh();
  }

  /**
   * @param {"warning" | "error"} tone
   * @param {string} [text]
   */
  #showNotice(tone, text) {
    fillIfChanged(this.#notice, text);
    this.#notice.className = `notice ${tone}`;
    this.#notice.hidden = !text;
  }

  /** @param {unknown} error */
  #showError(error) {
    this.#showNotice("error", errorMessage(error));
    if (!hasStatus(error, 401, 404)) return;
    this.close();
    document.title = "Whiteout";
    for (const node of [this.#heading, this.#actions, this.#files]) fill(node);
    this.#earlierButton.hidden = true;
    this.#callbacks.onChanged();
  }
}
