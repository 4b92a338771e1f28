// Holds the state of one job's review: its items, which of them are checked, and which one is current.

import { ApiError } from "./api.js";
import { approve, correctElement, correctTable, getResult, isStaleRevision } from "./corrections.js";
import { alternativeReadings, compareItems, findReviewItems, resolveItem } from "./review-items.js";

/** @import { TableChanges, TaggedResult } from "./corrections.js" */
/** @import { Reason, ReviewItem } from "./review-items.js" */
/** @typedef {{text?: string, cells: NonNullable<TableChanges["cells"]>, headerRows?: number}} Answer */

const CHANGED_AFTER_SAVING = "Your correction was saved, but someone else has changed the job since.";

/** @type {(item: ReviewItem, reason: Reason) => string} */
const reasonKey = (item, { detail }) => `${item.key} ${detail}`;

export class JobReview {
  #signal;
  /** @type {Set<string>} */
  #checkedReasons = new Set();
  job;
  result;
  /** @type {ReviewItem[]} */
  items = [];
  /** This is the index of the current item. One past the last item is the approval. */
  position = 0;

  /**
   * @param {Api.Job} job
   * @param {TaggedResult} result
   * @param {AbortSignal} signal
   */
  constructor(job, result, signal) {
    this.job = job;
    this.result = result;
    this.#signal = signal;
    this.#updateItems();
  }

  get currentItem() {
    return this.items.at(this.position);
  }

  get uncheckedItems() {
    return this.items.filter((item) => !this.isChecked(item));
  }

  /** @param {ReviewItem} item */
  isChecked(item) {
    return item.reasons.every((reason) => this.#checkedReasons.has(reasonKey(item, reason)));
  }

  /** @param {number} offset */
  move(offset) {
    this.position = Math.max(0, Math.min(this.position + offset, this.items.length));
  }

  approve() {
    return this.#send(approve(this.job.id, this.result.etag));
  }

  /**
   * Saves an answer, and moves to the next unchecked item. That is the same item, if its sum now fails in a new way.
   * @param {ReviewItem} item
   * @param {Answer} answer
   */
  async saveAnswer(item, answer) {
    const change = this.#requestFor(item, answer);
    const etag = change && (await this.#send(change));
    for (const reason of item.reasons) this.#checkedReasons.add(reasonKey(item, reason));
    const alreadyUnchecked = new Set(this.uncheckedItems.map(({ key }) => key));
    if (etag) await this.#reload(etag);
    const current = this.items.findIndex(({ key }) => key === item.key);
    const next = this.items.findIndex(
      (other, index) => !this.isChecked(other) && (index >= current || !alreadyUnchecked.has(other.key)),
    );
    this.position = next < 0 ? this.items.length : next;
  }

  /**
   * Starts the request that saves an answer, or returns null if there is nothing to save.
   * @param {ReviewItem} item
   * @param {Answer} answer
   */
  #requestFor({ page, elementIndex, tableId }, { text, cells, headerRows }) {
    const { etag } = this.result;
    if (text != null && page != null && elementIndex != null) {
      return correctElement(this.job.id, etag, page, elementIndex, text);
    }
    if (!tableId || (!cells.length && headerRows == null)) return null;
    return correctTable(this.job.id, etag, tableId, {
      cells: cells.length ? cells : undefined,
      header_rows: headerRows,
    });
  }

  /**
   * Waits for a change, and returns the new ETag. If the job has changed meanwhile, it restarts the review and throws.
   * @param {Promise<string>} change
   */
  async #send(change) {
    try {
      return await change;
    } catch (error) {
      if (isStaleRevision(error)) {
        this.result = await getResult(this.job.id, this.#signal);
        this.#restart();
      }
      throw error;
    }
  }

  /**
   * Fetches the result after a correction. If its ETag is not the expected one, it restarts the review and throws.
   * @param {string} expectedEtag
   */
  async #reload(expectedEtag) {
    this.result = await getResult(this.job.id, this.#signal);
    if (this.result.etag === expectedEtag) return this.#updateItems();
    this.#restart();
    throw new ApiError("stale_revision", CHANGED_AFTER_SAVING);
  }

  /** Goes back to the first item with nothing checked, because someone else has changed the result. */
  #restart() {
    this.#checkedReasons.clear();
    this.#updateItems();
    this.position = 0;
  }

  /** Lists the items again. A checked one stays, so that a slip can be fixed. One that a correction resolved goes. */
  #updateItems() {
    const items = new Map(this.items.filter((item) => this.isChecked(item)).map((item) => [item.key, item]));
    for (const item of findReviewItems(this.result)) {
      const { subject } = resolveItem(this.result, item);
      const readings = subject ? alternativeReadings(subject, item.reasons) : [];
      items.set(item.key, { ...item, readings: [...readings, ...(items.get(item.key)?.readings ?? [])] });
    }
    this.items = [...items.values()].sort(compareItems);
  }
}
