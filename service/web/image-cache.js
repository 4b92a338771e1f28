// Keeps a job's most recently used images in memory. An <img> cannot send the API key, so they are fetched.

import { jobPath, readBlob, request } from "./api.js";

const MAX_IMAGES = 40; // This is more than a page and the requests of one round.

export class ImageCache {
  #jobId;
  /** @type {Map<string, Promise<string>>} */
  #urls = new Map();
  #abort = new AbortController();

  /** @param {string} jobId */
  constructor(jobId) {
    this.#jobId = jobId;
  }

  /** @type {(pageNumber: number, attempt?: number) => boolean} */
  has = (pageNumber, attempt) => this.#urls.has(this.#path(pageNumber, attempt));

  /**
   * Returns an object URL for a page's image, or for the image that one of its attempts sent to the model.
   * @param {number} pageNumber
   * @param {number} [attempt]
   */
  url(pageNumber, attempt) {
    const path = this.#path(pageNumber, attempt);
    const url = this.#urls.get(path) ?? this.#fetch(path);
    this.#urls.delete(path);
    this.#urls.set(path, url);
    const [oldest] = this.#urls.keys();
    if (this.#urls.size > MAX_IMAGES) this.#evict(oldest);
    return url;
  }

  close() {
    this.#abort.abort();
    for (const path of this.#urls.keys()) this.#evict(path);
  }

  /** @type {(pageNumber: number, attempt?: number) => string} */
  #path = (pageNumber, attempt) =>
    jobPath(this.#jobId, `/pages/${pageNumber}/image${attempt == null ? "" : `?attempt=${attempt}`}`);

  /** @param {string} path */
  async #fetch(path) {
    try {
      return URL.createObjectURL(await readBlob(await request(path, { signal: this.#abort.signal })));
    } catch (error) {
      this.#urls.delete(path);
      throw error;
    }
  }

  /** @param {string} path */
  #evict(path) {
    this.#urls.get(path)?.then(URL.revokeObjectURL, () => {});
    this.#urls.delete(path);
  }
}
