// Holds the state of one job's review: its items, which of them are checked, and which one is current.

import { ApiError, getJob, ifMatchHeader } from "./api.js";
import {
  acceptDoubt,
  addWriting,
  approve,
  correctElement,
  correctTable,
  correctValues,
  getResult,
  isEmptyChange,
  isStaleRevision,
  noChanges,
  setDocuments,
} from "./corrections.js";
import { documentsOf, hasData, isUnsure } from "./documents.js";
import { alternativeReadings, compareItems, findReviewItems, resolveItem } from "./review-items.js";

/** @import { TableChanges, TaggedResult, ValueChanges } from "./corrections.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { Reason, ReviewItem } from "./review-items.js" */
/**
 * @typedef {object} Answer
 * @property {ValueChanges} [values]
 * @property {number} [documentIndex] It says whose values they are.
 * @property {string} [text] It is an element's, or else that of writing that was not read.
 * @property {TableChanges["cells"]} [cells]
 * @property {number} [headerRows]
 * @property {boolean} [isEdited] Whether a text was changed, and not only confirmed.
 */

const CHANGED_AFTER_SAVING = "Your correction was saved, but someone else has changed the job since.";
const CHANGED_BEFORE_EDITING = "Someone else has changed the job, so the review starts again.";

export class JobReview {
  #signal;
  /** @type {Map<string, ReviewItem>} These are the items that the result has now, by their keys. */
  #open = new Map();
  /** @type {Map<string, ReviewItem>} These items stay once they have ended, so that a slip can be fixed. */
  #answered = new Map();
  /** @type {Set<string>} These are the keys of confirmed documents that have no data, whose flags cannot be dismissed. */
  #confirmed = new Set();
  hasAnswers = false;
  job;
  result;
  /** @type {FileDocument[]} */
  documents = [];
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
    return !this.#open.has(item.key);
  }

  /** @param {number} offset */
  move(offset) {
    this.position = Math.max(0, Math.min(this.position + offset, this.items.length));
  }

  /**
   * Goes to an item, or to where it was.
   * @param {ReviewItem} item
   */
  returnTo(item) {
    const index = this.items.findIndex(({ key }) => key === item.key);
    this.position = index < 0 ? this.items.filter((other) => compareItems(other, item) < 0).length : index;
  }

  /** Restarts the review and throws if someone else has changed the job, so that no editor opens on an old result. */
  async requireNewest() {
    if (ifMatchHeader(await getJob(this.job.id, this.#signal))["If-Match"] === this.result.etag) return;
    await this.#send(Promise.reject(new ApiError("stale_revision", CHANGED_BEFORE_EDITING)));
  }

  approve() {
    return this.#send(approve(this.job.id, this.result.etag));
  }

  /**
   * Saves an answer, and moves to the next unchecked item. That is the same item, if its sum still fails.
   * @param {ReviewItem | undefined} item There is none for the form with all the values.
   * @param {Answer} answer
   */
  async saveAnswer(item, answer) {
    const [from, wereOpen] = [this.currentItem, this.#open];
    await this.#apply(this.#requestFor(item, answer));
    for (const reason of item?.reasons ?? []) await this.#apply(item && this.#requestToEnd(item, reason, answer));
    if (item && (item.pointer || item.row != null || item.elementIndex != null)) this.#answered.set(item.key, item);
    const addsElement = Boolean(answer.text) && item?.elementIndex == null;
    const movesLines =
      answer.values && (answer.values.remove.length || Object.values(answer.values.values).some(Array.isArray));
    for (const [key, { elementIndex, pointer = "" }] of this.#answered) {
      if ((addsElement && elementIndex != null) || (movesLines && /\/\d/.test(pointer))) this.#answered.delete(key);
    }
    this.#goOn(from, wereOpen);
  }

  /**
   * Ends the flags about one document's pages and kind. Setting the documents would end every other's too, so a
   * document with no data waits for that until the last unsure one is confirmed.
   * @param {ReviewItem} item
   */
  async confirmDocument({ key, doc, reasons }) {
    const [from, wereOpen, { id }] = [this.currentItem, this.#open, this.job];
    const dismiss = reasons.map(({ code = "" }) => ({ pointer: "", code }));
    if (hasData(doc)) await this.#apply(correctValues(id, this.result.etag, { ...noChanges(), dismiss }, doc.index));
    else this.#confirmed.add(key);
    const isLast = !this.uncheckedItems.some((item) => item.isAboutDocument && item.key !== key && isUnsure(item.doc));
    if (isLast && this.documents.some(isUnsure)) {
      const unchanged = this.result.documents.map(({ kind, pages }) => ({ kind, pages }));
      await this.#apply(setDocuments(id, this.result.etag, unchanged));
    }
    this.#goOn(from, wereOpen);
  }

  /**
   * Fetches the result after a table or the documents were changed, which may have moved any cell, element or value.
   * @param {string} etag
   */
  async reloadAfterEditor(etag) {
    const [from, wereOpen] = [this.currentItem, this.#open];
    await this.#apply(Promise.resolve(etag));
    this.#answered.clear();
    this.#goOn(from, wereOpen);
  }

  /**
   * Moves to the first unchecked item that is new, or is not before the one that was current.
   * @param {ReviewItem | undefined} from
   * @param {Map<string, ReviewItem>} wereOpen
   */
  #goOn(from, wereOpen) {
    this.hasAnswers = true;
    this.#updateItems();
    const next = this.uncheckedItems.find(
      (item) => !wereOpen.has(item.key) || item.key === from?.key || (from && compareItems(item, from) >= 0),
    );
    this.position = next ? this.items.indexOf(next) : this.items.length;
  }

  /**
   * Starts the request that saves an answer, or returns null if there is nothing to save.
   * @param {ReviewItem | undefined} item
   * @param {Answer} answer
   */
  #requestFor(item, { values, documentIndex, text, cells, headerRows }) {
    const [{ id }, { etag }] = [this.job, this.result];
    if (values || !item)
      return values && !isEmptyChange(values) ? correctValues(id, etag, values, documentIndex) : null;
    const { page, bbox, elementIndex, tableId } = item;
    if (text != null && elementIndex != null) return correctElement(id, etag, page, elementIndex, text);
    if (text != null && bbox) return addWriting(id, etag, page, bbox, text);
    if (!tableId || (!cells?.length && headerRows == null)) return null;
    return correctTable(id, etag, tableId, { cells: cells?.length ? cells : undefined, header_rows: headerRows });
  }

  /**
   * Starts the request that ends a doubt or a region that an answer has left as it was. After a changed text, a doubt
   * about a text or a sum stays, since the change may be a slip.
   * @param {ReviewItem} item
   * @param {Reason} reason
   * @param {Answer} answer
   */
  #requestToEnd({ key, page }, { kind, detail }, { isEdited }) {
    const [{ id }, { etag, doubts }] = [this.job, this.result];
    const left = this.#open.get(key)?.reasons.find((reason) => reason.detail === detail);
    if (left?.region) return addWriting(id, etag, page, left.region, "");
    if (!left || (isEdited && (kind === "sum" || kind === "text"))) return null;
    const index = doubts.findIndex(
      (doubt) => doubt.page === page && doubt.detail === detail && doubt.bbox === left.bbox,
    );
    return index < 0 ? null : acceptDoubt(id, etag, index);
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
   * Waits for a change, if there is one, and fetches the result. If that has another ETag, it restarts and throws.
   * @param {Promise<string> | null | undefined} change
   */
  async #apply(change) {
    if (!change) return;
    const etag = await this.#send(change);
    this.result = await getResult(this.job.id, this.#signal);
    if (this.result.etag === etag) return this.#updateItems();
    this.#restart();
    throw new ApiError("stale_revision", CHANGED_AFTER_SAVING);
  }

  /** Goes back to the first item, because someone else has changed the result. */
  #restart() {
    this.#answered.clear();
    this.#confirmed.clear();
    this.#updateItems();
    this.position = 0;
  }

  #updateItems() {
    this.documents = documentsOf(this.result, this.job.options.schema);
    const open = findReviewItems(this.result, this.documents).map((item) => {
      const { subject } = resolveItem(this.result, item);
      const readings = subject ? alternativeReadings(subject, item.reasons) : [];
      return { ...item, readings: [...readings, ...(this.#answered.get(item.key)?.readings ?? [])] };
    });
    this.#open = new Map(open.filter(({ key }) => !this.#confirmed.has(key)).map((item) => [item.key, item]));
    this.items = [...new Map([...this.#answered, ...this.#open]).values()].sort(compareItems);
  }
}
