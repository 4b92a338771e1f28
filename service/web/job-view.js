// Shows the open job: its heading, its buttons, its progress while it runs, and its result.

import { jobActions, showActions } from "./actions.js";
import { getJob, hasStatus, isAbort, isLocked, isUnfinished } from "./api.js";
import { coalesce } from "./coalesce.js";
import { getResult } from "./corrections.js";
import {
  count,
  formatDate,
  formatDateTime,
  formatList,
  jobBadge,
  joinWithDots,
  pageCountText,
  splitPath,
} from "./display-text.js";
import { badge, button, fill, fillIfChanged, h } from "./dom.js";
import { errorMessage, problemMessage } from "./error-messages.js";
import { schemaName } from "./field-names.js";
import { streamEvents } from "./job-events.js";
import { JobProgress } from "./job-progress.js";
import { unlockForm } from "./passwords.js";
import { pendingSaves } from "./pending-saves.js";
import { pointerReleased } from "./pointer-state.js";
import { Viewer } from "./viewer.js";

/** @import { ActionCallbacks } from "./actions.js" */
/** @import { TaggedResult } from "./corrections.js" */
/** @import { JobEvent } from "./job-events.js" */

const NOT_READ_YET = { code: "not_read_yet", detail: "The page has not been read yet." };

export class JobView {
  #id;
  #callbacks;
  #abort = new AbortController();
  /** @type {Api.Job | null} */
  #job = null;
  /** @type {TaggedResult | null} */
  #result = null;
  /** This is the job's version when it was last loaded. */
  #version = "";
  /** @type {Set<number>} These pages have been read since the result was fetched. */
  #stalePages = new Set();
  /** @type {Set<number>} These pages have been read since the job last began to run. */
  #pagesRead = new Set();
  #isStreaming = false;
  #needsReload = false;
  #isViewerCurrent = false;
  #isShowingError = false;
  #heading = h("div", { class: "heading" }, h("p", { class: "muted" }, "Loading…"));
  #actions = h("div", { class: "buttons" });
  #notice = h("div", { class: "notice error", role: "alert", hidden: true });
  #progress = new JobProgress();
  viewer;

  /**
   * @param {HTMLElement} container
   * @param {string} id
   * @param {import("./viewer.js").Start} start
   * @param {ActionCallbacks} callbacks
   */
  constructor(container, id, start, callbacks) {
    this.#id = id;
    this.#callbacks = callbacks;
    this.viewer = new Viewer(id, start, {
      onPageChange: (number) => {
        history.replaceState(null, "", `#${id}/${number}`);
        if (this.#stalePages.has(number)) this.refresh();
      },
      onJobChange: () => {
        this.#isViewerCurrent = true; // Redrawing the viewer would close a cell that is being edited.
        this.#reload();
      },
    });
    const header = h("header", {}, h("a", { class: "back", href: "#" }, "‹ Jobs"), this.#heading, this.#actions);
    fill(container, header, this.#notice, this.#progress.node, this.viewer.node);
    this.refresh();
  }

  close() {
    this.#abort.abort();
    this.#progress.hide();
    this.viewer.close();
  }

  refresh = coalesce(() => this.#load().catch((error) => isAbort(error) || this.#showError(error)));

  /** Fetches the result again even if the job looks the same, since a correction need not show in the job itself. */
  #reload() {
    this.#needsReload = true;
    this.refresh();
    this.#callbacks.onChanged();
  }

  async #load() {
    const { signal } = this.#abort;
    await pendingSaves();
    const [neededReload, isViewerCurrent] = [this.#needsReload, this.#isViewerCurrent];
    this.#needsReload = this.#isViewerCurrent = false;
    const job = await getJob(this.#id, signal);
    const isChanged = neededReload || this.#version !== versionOf(job);
    if (this.#job && job.state !== this.#job.state) this.#callbacks.onChanged();
    if (job.state === "queued") this.#pagesRead.clear();
    if (!this.#job) this.#renderHeading(job);
    this.#job = job;
    if (isUnfinished(job)) this.#trackProgress(job);
    // A long document's result is large, so while the job runs it is fetched only when the page in view changes.
    if (job.progress.pages_total && (isChanged || !this.#result || this.#stalePages.has(this.viewer.pageNumber))) {
      this.#stalePages.clear();
      this.#result = await getResult(this.#id, signal);
      await pointerReleased();
      signal.throwIfAborted();
      if (!isViewerCurrent) this.viewer.show(job, this.#markPendingPages(job, this.#result));
    }
    this.#version = versionOf(job);
    if (!isUnfinished(job)) this.#progress.hide();
    this.#renderHeading(job);
    if (isChanged) this.#renderActions(job);
    if (!isChanged && !this.#isShowingError) return; // A password may be half typed in the notice.
    this.#isShowingError = false;
    const form = isLocked(job) && unlockForm(job, () => this.#reload());
    fill(this.#notice, job.error && problemMessage(job.error), form).hidden = !job.error;
  }

  /**
   * Marks as pending the pages that a retry has not come to yet, which the result still calls failed.
   * @param {Api.Job} job
   * @param {TaggedResult} result
   */
  #markPendingPages(job, result) {
    if (!isUnfinished(job)) return result;
    const pages = result.pages.map((page) =>
      page.status === "failed" && !this.#pagesRead.has(page.number) ? { ...page, error: NOT_READ_YET } : page,
    );
    return { ...result, pages };
  }

  /** @param {Api.Job} job */
  #trackProgress(job) {
    this.#progress.show(job);
    if (this.#isStreaming) return;
    this.#isStreaming = true;
    streamEvents(this.#id, (event) => this.#onEvent(event), this.#abort.signal);
  }

  /** @param {JobEvent} event */
  #onEvent(event) {
    this.#progress.logEvent(event);
    if (event.type === "running") {
      for (const number of this.#pagesRead) this.#stalePages.add(number);
      this.#pagesRead.clear();
    }
    if (event.type === "page") for (const pages of [this.#stalePages, this.#pagesRead]) pages.add(event.page);
    if (event.type === "end") this.#isStreaming = false;
    this.refresh();
  }

  /** @param {Api.Job} job */
  #renderHeading(job) {
    document.title = `${job.file.name} · Whiteout`;
    const { folder, name } = splitPath(job.file.name);
    const batchLink = job.batch_id && h("a", { href: `#${job.batch_id}` }, "‹ Back to the batch");
    const details = joinWithDots(pageCountText(job), this.#result && !isUnfinished(job) && resultSummary(this.#result));
    const about = joinWithDots(
      `Extract: ${schemaName(job.options.schema)}`,
      `Uploaded ${formatDateTime(job.created_at)}`,
      job.expires_at && `Kept until ${formatDate(job.expires_at)}`,
    );
    fillIfChanged(
      this.#heading,
      h("p", { class: "breadcrumb" }, batchLink, folder && h("bdi", { class: "muted" }, folder)),
      h("div", { class: "row" }, h("h1", {}, h("bdi", {}, name)), badge(jobBadge(job))),
      h("p", { class: "muted" }, details),
      h("p", { class: "muted" }, about),
    );
  }

  /** @param {Api.Job} job */
  #renderActions(job) {
    const callbacks = { ...this.#callbacks, onChanged: () => this.#reload() };
    showActions(this.#actions, jobActions(job, this.#result, callbacks));
  }

  /** @param {unknown} error */
  #showError(error) {
    const isGone = hasStatus(error, 401, 404);
    fill(this.#notice, errorMessage(error), " ", !isGone && button("Try again", () => this.refresh())).hidden = false;
    this.#isShowingError = true;
    if (!isGone) return;
    this.close();
    document.title = "Whiteout";
    this.#callbacks.onChanged();
    for (const node of [this.#heading, this.#actions, this.viewer.node]) fill(node);
  }
}

/** @param {Api.Job} job */
const versionOf = (job) => JSON.stringify([job.finished_at, job.review, job.revision]);

/** @param {Api.Result} result */
function resultSummary({ pages, tables, engine, review, extraction, documents }) {
  const loops = pages.flatMap((page) => page.attempts).filter((attempt) => attempt.loop).length;
  const unreadPages = pages.filter((page) => page.error).length;
  const unreadRegions = pages.flatMap((page) => (page.error ? [] : page.unread)).length;
  const toReview = formatList([
    unreadPages > 0 && count(unreadPages, "unread page"),
    unreadRegions > 0 && count(unreadRegions, "unread region"),
    review.disputed_cells > 0 && count(review.disputed_cells, "disputed cell"),
    review.doubts > 0 && count(review.doubts, "doubt"),
  ]);
  const model = engine.kind === "native" ? "no model" : engine.model;
  const verdict =
    documents.length > 1 ? count(documents.length, "document") : extraction && `data: ${extraction.status}`;
  const caught = loops > 0 && `${count(loops, "loop")} caught`;
  return joinWithDots(count(tables.length, "table"), verdict, caught, toReview, model);
}
