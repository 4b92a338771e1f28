// A job's images. They need the key, so they are fetched and kept in memory, the latest few at a time.

import { blob, call, jobPath } from "./api.js";

const KEPT = 40; // more than a page and the requests of one round

export class Images {
  #kept = new Map();
  #leaving = new AbortController();

  constructor(jobId) {
    this.jobId = jobId;
  }

  has = (number, attempt) => this.#kept.has(this.#path(number, attempt));

  /** An address for the page's image, or for the one that an attempt sent. */
  url(number, attempt) {
    const path = this.#path(number, attempt);
    const url = this.#kept.get(path) ?? this.#fetch(path);
    this.#kept.delete(path);
    this.#kept.set(path, url);
    if (this.#kept.size > KEPT) this.#drop(this.#kept.keys().next().value);
    return url;
  }

  close() {
    this.#leaving.abort();
    for (const path of this.#kept.keys()) this.#drop(path);
  }

  #path = (number, attempt) =>
    jobPath(this.jobId, `/pages/${number}/image${attempt == null ? "" : `?attempt=${attempt}`}`);

  async #fetch(path) {
    try {
      return URL.createObjectURL(await blob(await call(path, { signal: this.#leaving.signal })));
    } catch (error) {
      this.#kept.delete(path);
      throw error;
    }
  }

  #drop(path) {
    this.#kept.get(path).then(URL.revokeObjectURL, () => {});
    this.#kept.delete(path);
  }
}
