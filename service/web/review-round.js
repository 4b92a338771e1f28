// One document's review: its stops, which of them are checked, and where the reviewer is.

import { Problem } from "./api.js";
import { approve, correctPassage, correctTable, isStale, resultOf } from "./corrections.js";
import { inOrder, readingsOf, stopsOf, subjectOf } from "./review-stops.js";

const CHANGED = new Problem("stale_revision", "Your answer is saved, but someone else has changed the job since.");

const noteKey = (stop, { detail }) => `${stop.key} ${detail}`;

export class Round {
  #checked = new Set();
  stops = [];
  at = 0; // one past the last stop is the approval

  constructor(job, signal) {
    Object.assign(this, { job, signal });
  }

  get stop() {
    return this.stops[this.at];
  }

  get left() {
    return this.stops.filter((stop) => !this.isChecked(stop));
  }

  isChecked = (stop) => stop.notes.every((note) => this.#checked.has(noteKey(stop, note)));

  /** Fetches the result, and throws `stale_revision` if its ETag is not the `expected` one. */
  async load(expected) {
    this.result = await resultOf(this.job.id, this.signal);
    if (expected && this.result.etag !== expected) return this.#startAgain(CHANGED);
    this.#findStops();
  }

  /** Someone else has changed the result, so nothing counts as checked. */
  #startAgain(error) {
    this.#checked.clear();
    this.#findStops();
    this.at = 0;
    throw error;
  }

  /** Sends a change. If the job has changed meanwhile, this loads it afresh before it throws. */
  async #change(send) {
    try {
      return await send();
    } catch (error) {
      if (!isStale(error)) throw error;
      this.result = await resultOf(this.job.id, this.signal);
      this.#startAgain(error);
    }
  }

  approve = () => this.#change(() => approve(this.job.id, this.result.etag));

  /** A stop that was checked stays, so that a slip can be gone back to. One that a correction cleared up goes. */
  #findStops() {
    const stops = new Map(this.stops.filter(this.isChecked).map((stop) => [stop.key, stop]));
    for (const stop of stopsOf(this.result)) {
      const { item } = subjectOf(this.result, stop);
      const readings = [...(item ? readingsOf(item, stop.notes) : []), ...(stops.get(stop.key)?.readings ?? [])];
      stops.set(stop.key, { ...stop, readings });
    }
    this.stops = [...stops.values()].sort(inOrder);
  }

  move(way) {
    this.at = Math.max(0, Math.min(this.at + way, this.stops.length));
  }

  /** Save an answer, and go to what is unchecked next. That is the same stop, if its sum now fails in a new way. */
  async settle({ text, cells, headerRows }) {
    const { stop, job } = this;
    let { etag } = this.result;
    if (text != null) etag = await this.#change(() => correctPassage(job.id, etag, stop.page, stop.index, text));
    const changes = { ...(cells.length && { cells }), ...(headerRows != null && { header_rows: headerRows }) };
    const isOfTable = Object.keys(changes).length > 0;
    if (isOfTable) etag = await this.#change(() => correctTable(job.id, etag, stop.tableId, changes));
    for (const note of stop.notes) this.#checked.add(noteKey(stop, note));
    const before = new Set(this.left.map(({ key }) => key));
    if (isOfTable || text != null) await this.load(etag);
    const here = this.stops.findIndex(({ key }) => key === stop.key);
    const next = this.stops.findIndex((each, at) => !this.isChecked(each) && (at >= here || !before.has(each.key)));
    this.at = next < 0 ? this.stops.length : next;
  }
}
