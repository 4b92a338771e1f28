// The changes that the viewer makes to its job: corrections, and the approval.

import { isUnfinished, jobPath, json } from "./api.js";
import { approve, correctPassage, correctTable, resultOf } from "./corrections.js";
import { badge, button, fill, h } from "./dom.js";
import { tell } from "./tray.js";
import { when } from "./words.js";

export class Amending {
  #job = null;
  #last = Promise.resolve();
  node = h("div", { class: "approval" });

  /** `onChange(job, result)` is given both afresh. The window hears `jobchange`, for the rest of the page. */
  constructor(onChange) {
    this.onChange = onChange;
  }

  show(job, { review }) {
    this.#job = job;
    const onclick = () => this.#send(() => approve(job.id)).catch((error) => tell("The job was not approved", error));
    const approved = review.approved_at && badge([`Approved ${when(review.approved_at)}`, "good"]);
    fill(this.node, approved || (job.state === "done" && button("Approve", onclick)));
  }

  /** How to save a cell and a passage, once the job has ended. */
  get correct() {
    const { id } = this.#job;
    if (isUnfinished(this.#job)) return null;
    return {
      cell: (table, { row, col }, text) =>
        this.#send(() => correctTable(id, table.id, { cells: [{ row, col, text }] })),
      passage: (number, index, text) => this.#send(() => correctPassage(id, number, index, text)),
    };
  }

  /** In turn: pressing Approve saves an open cell, and that must come first. */
  #send(change) {
    const { id } = this.#job;
    const sent = this.#last.then(async () => {
      await change();
      this.onChange(...(await Promise.all([json(jobPath(id)), resultOf(id)])));
      dispatchEvent(new Event("jobchange"));
    });
    this.#last = sent.catch(() => {});
    return sent;
  }
}
