// Sends the viewer's corrections and its approval, one at a time and in order.

import { getJob } from "./api.js";
import { approve, correctElement, correctTable, correctValues, getResult, isStaleRevision } from "./corrections.js";
import { tableName } from "./display-text.js";
import { notifyError } from "./notifications.js";
import { requireAllSaved, trackSave } from "./pending-saves.js";
import { pointerReleased } from "./pointer-state.js";

/** @import { TaggedResult } from "./corrections.js" */
/** @import { SaveTarget } from "./inline-editor.js" */
/** @typedef {(etag: string) => Promise<string>} Change A request that takes a result's ETag and returns the next. */

export class CorrectionQueue {
  #jobId;
  #onReloaded;
  /** @type {Map<string, string>} This maps each ETag to the one that a change from this queue led to. */
  #nextEtags = new Map();
  #lastChange = Promise.resolve();
  #fileName = "";
  #etag = "";

  /**
   * @param {string} jobId
   * @param {(job: Api.Job, result: TaggedResult) => void} onReloaded It is called after each change.
   */
  constructor(jobId, onReloaded) {
    this.#jobId = jobId;
    this.#onReloaded = onReloaded;
  }

  /**
   * Says which result is on the screen. Every change is made to the result that was there when it was begun.
   * @param {string} fileName
   * @param {string} etag
   */
  setShown(fileName, etag) {
    this.#fileName = fileName;
    this.#etag = etag;
  }

  /** Approves the result once all that was typed is saved. */
  async approve() {
    const shownEtag = this.#etag;
    try {
      await requireAllSaved();
      await trackSave(this.#enqueue(shownEtag, (etag) => approve(this.#jobId, etag)));
    } catch (error) {
      notifyError("The job was not approved", error);
    }
  }

  /**
   * @param {string} tableId
   * @param {Api.Cell} cell
   */
  cellTarget(tableId, { row, col }) {
    const where = `${tableName(tableId).toLowerCase()}, row ${row + 1}, column ${col + 1}`;
    return this.#target(where, (etag, text) =>
      correctTable(this.#jobId, etag, tableId, { cells: [{ row, col, text }] }),
    );
  }

  /**
   * @param {number} pageNumber
   * @param {number} index
   */
  elementTarget(pageNumber, index) {
    const where = `page ${pageNumber}, text block ${index + 1}`;
    return this.#target(where, (etag, text) => correctElement(this.#jobId, etag, pageNumber, index, text));
  }

  /**
   * @param {string} where
   * @param {(etag: string, text: string) => Promise<string>} correct
   * @returns {SaveTarget}
   */
  #target(where, correct) {
    const shownEtag = this.#etag;
    return {
      key: `${this.#jobId} ${where}`,
      place: `${this.#fileName}, ${where}`,
      save: (text) => this.#enqueue(shownEtag, (etag) => correct(etag, text)),
    };
  }

  /**
   * Sends a change after the earlier ones. It builds on those, and never on what someone else has changed meanwhile.
   * @param {string} shownEtag
   * @param {Change} change
   */
  #enqueue(shownEtag, change) {
    const sent = this.#lastChange.then(async () => {
      const etag = this.#latestEtag(shownEtag);
      try {
        const next = await change(etag);
        if (next !== etag) this.#nextEtags.set(etag, next);
      } catch (error) {
        if (isStaleRevision(error)) await this.#reload();
        throw error;
      }
      await this.#reload();
    });
    this.#lastChange = sent.catch(() => {});
    return sent;
  }

  /**
   * @param {string} etag
   * @returns {string}
   */
  #latestEtag(etag) {
    const next = this.#nextEtags.get(etag);
    return next ? this.#latestEtag(next) : etag;
  }

  async #reload() {
    try {
      const [job, result] = await Promise.all([getJob(this.#jobId), getResult(this.#jobId)]);
      await pointerReleased();
      this.#onReloaded(job, result);
    } catch (error) {
      notifyError("The newest result could not be loaded", error);
    }
  }

  /** Shows the newest result, after a change that was not sent through this queue. */
  reload() {
    return this.#reload();
  }

  /**
   * @param {number} [documentIndex]
   * @returns {import("./value-dialog.js").ValuesTarget}
   */
  valuesTarget(documentIndex) {
    const [jobId, shownEtag] = [this.#jobId, this.#etag];
    return {
      jobId,
      fileName: this.#fileName,
      save: (changes) => this.#enqueue(shownEtag, (etag) => correctValues(jobId, etag, changes, documentIndex)),
    };
  }
}
