// The changes that the viewer makes to its job: corrections, and the approval.

import { isUnfinished, jobPath, json } from "./api.js";
import { approve, correctPassage, correctTable, isStale, resultOf } from "./corrections.js";
import { badge, button, fill, h } from "./dom.js";
import { tell } from "./tray.js";
import { when } from "./words.js";

export class Amending {
  #job = null;
  #etag = null; // of the result on the screen
  #successors = new Map(); // for each ETag, the one that a correction made here led to
  #last = Promise.resolve();
  node = h("div", { class: "approval" });

  /** `onChange(job, result)` is given both afresh. The window hears `jobchange`, for the rest of the page. */
  constructor(onChange) {
    this.onChange = onChange;
  }

  show(job, { review, etag }) {
    [this.#job, this.#etag] = [job, etag];
    const onclick = () =>
      this.#send((seen) => approve(job.id, seen)).catch((error) => tell("The job was not approved", error));
    const approved = review.approved_at && badge([`Approved ${when(review.approved_at)}`, "good"]);
    fill(this.node, approved || (job.state === "done" && button("Approve", onclick)));
  }

  /** How to save a cell and a passage, once the job has ended. */
  get correct() {
    const { id } = this.#job;
    if (isUnfinished(this.#job)) return null;
    return {
      cell: (table, { row, col }, text) =>
        this.#correct((seen) => correctTable(id, seen, table.id, { cells: [{ row, col, text }] })),
      passage: (number, index, text) => this.#correct((seen) => correctPassage(id, seen, number, index, text)),
    };
  }

  /** A result that has changed is drawn afresh, which closes the editor that would have shown the error. */
  #correct(change) {
    return this.#send(change).catch((error) => {
      if (isStale(error)) tell("The correction was not saved", error);
      throw error;
    });
  }

  /**
   * Sends changes in turn: pressing Approve saves an open cell, and that must come first. A change that waits for its
   * turn builds on those before it, and never on what someone else has changed meanwhile.
   */
  #send(change) {
    const { id } = this.#job;
    let etag = this.#etag;
    const sent = this.#last.then(async () => {
      while (this.#successors.has(etag)) etag = this.#successors.get(etag);
      try {
        const next = await change(etag);
        if (next !== etag) this.#successors.set(etag, next);
      } catch (error) {
        if (isStale(error)) await this.#reload(id);
        throw error;
      }
      await this.#reload(id);
    });
    this.#last = sent.catch(() => {});
    return sent;
  }

  async #reload(id) {
    this.onChange(...(await Promise.all([json(jobPath(id)), resultOf(id)])));
    dispatchEvent(new Event("jobchange"));
  }
}
