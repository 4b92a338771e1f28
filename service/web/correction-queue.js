// Sends the viewer's corrections and its approval, one at a time and in order.

import { getJob } from "./api.js";
import { approve, correctElement, correctTable, getResult, isStaleRevision } from "./corrections.js";
import { notifyError } from "./notifications.js";

/** @import { TaggedResult } from "./corrections.js" */
/** @typedef {(etag: string) => Promise<string>} Change A request that takes a result's ETag and returns the next. */

export class CorrectionQueue {
  #jobId;
  #onReloaded;
  /** @type {Map<string, string>} This maps each ETag to the one that a change from this queue led to. */
  #nextEtags = new Map();
  #lastChange = Promise.resolve();
  /** This is the ETag of the result on the screen. */
  etag = "";

  /**
   * @param {string} jobId
   * @param {(job: Api.Job, result: TaggedResult) => void} onReloaded It is called after each change.
   */
  constructor(jobId, onReloaded) {
    this.#jobId = jobId;
    this.#onReloaded = onReloaded;
  }

  approve() {
    return this.#enqueue((etag) => approve(this.#jobId, etag)).catch((error) =>
      notifyError("The job was not approved", error),
    );
  }

  /**
   * @param {string} tableId
   * @param {Api.Cell} cell
   * @param {string} text
   */
  correctCell(tableId, { row, col }, text) {
    return this.#correct((etag) => correctTable(this.#jobId, etag, tableId, { cells: [{ row, col, text }] }));
  }

  /**
   * @param {number} pageNumber
   * @param {number} index
   * @param {string} text
   */
  correctElement(pageNumber, index, text) {
    return this.#correct((etag) => correctElement(this.#jobId, etag, pageNumber, index, text));
  }

  /**
   * Queues a correction. A stale result is redrawn, which closes the editor, so that error goes in a notification.
   * @param {Change} change
   */
  #correct(change) {
    return this.#enqueue(change).catch((error) => {
      if (isStaleRevision(error)) notifyError("The correction was not saved", error);
      throw error;
    });
  }

  /**
   * Sends a change after the earlier ones: pressing Approve saves an open cell, and that must come first. A queued
   * change builds on those before it, and never on what someone else has changed meanwhile.
   * @param {Change} change
   */
  #enqueue(change) {
    const shownEtag = this.etag;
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
    this.#onReloaded(...(await Promise.all([getJob(this.#jobId), getResult(this.#jobId)])));
  }
}
