// One document's review: its stops, which of them are checked, and where the reviewer is.

import { correctPassage, correctTable, resultOf } from "./corrections.js";
import { inOrder, readingsOf, stopsOf, subjectOf } from "./review-stops.js";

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

  /** A stop that was checked stays, so that a slip can be gone back to. One that a correction cleared up goes. */
  async load() {
    this.result = await resultOf(this.job.id, this.signal);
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
    if (text != null) await correctPassage(job.id, stop.page, stop.index, text);
    const changes = { ...(cells.length && { cells }), ...(headerRows != null && { header_rows: headerRows }) };
    const isOfTable = Object.keys(changes).length > 0;
    if (isOfTable) await correctTable(job.id, stop.tableId, changes);
    for (const note of stop.notes) this.#checked.add(noteKey(stop, note));
    const before = new Set(this.left.map(({ key }) => key));
    if (isOfTable || text != null) await this.load();
    const here = this.stops.findIndex(({ key }) => key === stop.key);
    const next = this.stops.findIndex((each, at) => !this.isChecked(each) && (at >= here || !before.has(each.key)));
    this.at = next < 0 ? this.stops.length : next;
  }
}
