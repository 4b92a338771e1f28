// Shows the review screen, which steps through the flagged items of a job, or of each job in a batch that needs it.

import { getJob, hasStatus, isBatchId, listJobs } from "./api.js";
import { getResult } from "./corrections.js";
import { joinWithDots } from "./display-text.js";
import { documentAt } from "./documents.js";
import { openDocumentsEditor } from "./documents-editor.js";
import { button, fill, h } from "./dom.js";
import { canReview } from "./eligibility.js";
import { JobReview } from "./job-review.js";
import { pendingSaves, requireAllSaved, trackSave } from "./pending-saves.js";
import { approvalCard, batchSummaryCard } from "./review-approval.js";
import { ReviewDialog } from "./review-dialog.js";
import { documentForm } from "./review-documents.js";
import { reviewForm } from "./review-form.js";
import { openTableEditor } from "./table-editor.js";
import { valuesForm } from "./values-form.js";

/** @import { ValueChanges } from "./corrections.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { Answer } from "./job-review.js" */
/** @import { ReviewItem } from "./review-items.js" */
/** @import { ReviewPage } from "./review-page.js" */

const KEY_HINTS = [
  ["Enter", "confirm"],
  ["↑ ↓", "choose"],
  ["PgDn", "skip"],
  ["PgUp", "back"],
  ["F2", "all values"],
];

/** @type {ReviewDialog | null} */
let openDialog = null;

/**
 * Opens the review screen, and resolves when it closes.
 * @param {string} id It is a job's or a batch's.
 */
export function openReview(id) {
  closeReview();
  openDialog = new ReviewScreen(id).dialog;
  return openDialog.closed;
}

export function closeReview() {
  openDialog?.close();
  openDialog = null;
}

class ReviewScreen {
  #id;
  #isBatch;
  /** @type {Set<string>} */
  #visitedJobIds = new Set();
  /** @type {Api.Job[]} */
  #queue = [];
  /** @type {{review: JobReview, page: ReviewPage} | null} */
  #current = null;
  #isShowingAllValues = false;
  #progress = h("small", { role: "status" });
  #navigation = h(
    "span",
    { class: "buttons", hidden: true },
    button("Back", () => this.#move(-1)),
    button("Skip", () => this.#move(1)),
  );
  dialog = new ReviewDialog([this.#progress, this.#navigation], KEY_HINTS, () => this.#render());

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
    this.#isBatch = isBatchId(id);
    this.dialog.node.addEventListener("keydown", (event) => {
      const offset = { PageUp: -1, PageDown: 1 }[event.key];
      if (event.altKey || (!offset && event.key !== "F2")) return;
      event.preventDefault();
      if (offset) this.#move(offset);
      else this.#showAllValues();
    });
    this.#goToNextJob();
  }

  #goToNextJob() {
    if (this.dialog.isClosed) return;
    const retryButton = button("Try again", () => this.#goToNextJob());
    this.dialog.run(() => this.#loadNextJob(), retryButton);
  }

  /**
   * Opens the next job. At the end of a batch it lists the jobs again, to find those that have finished meanwhile.
   * @returns {Promise<void>}
   */
  async #loadNextJob() {
    const { dialog } = this;
    const { signal } = dialog;
    if (!this.#isBatch && this.#visitedJobIds.size) return dialog.close();
    this.#current = null;
    this.#navigation.hidden = true;
    fill(this.#progress);
    dialog.clear();
    await pendingSaves();
    if (!this.#isBatch) this.#queue = [await getJob(this.#id, signal)];
    else if (!this.#queue.length) {
      const jobs = (await listJobs({ batch_id: this.#id }, Infinity, signal)).items.reverse();
      this.#queue = jobs.filter((job) => canReview(job) && !this.#visitedJobIds.has(job.id));
      if (!this.#queue.length) return dialog.showCard({ node: batchSummaryCard(jobs, () => dialog.close()) });
    }
    const [job] = this.#queue;
    const result = await getResult(job.id, signal).catch((error) => {
      if (this.#isBatch && hasStatus(error, 404)) return null; // The job has been deleted, so it is skipped.
      throw error;
    });
    this.#queue.shift();
    this.#visitedJobIds.add(job.id);
    if (!result) return this.#loadNextJob();
    this.#current = { review: new JobReview(job, result, signal), page: dialog.showDocument(job.id, job.file.name) };
    this.#render();
  }

  /** Saves what was typed, and resolves to whether the card can now be left. */
  async #canLeaveCard() {
    return !this.dialog.isBusy && (!this.dialog.typedText || this.dialog.saveTyped());
  }

  /**
   * Goes to another item. What was typed is saved first, which moves on by itself, and if that fails the item stays.
   * @param {number} offset
   */
  async #move(offset) {
    const review = this.#current?.review;
    const [item, wasTyped, wasAside] = [review?.currentItem, this.dialog.typedText, this.#isShowingAllValues];
    if (!review || !(await this.#canLeaveCard()) || (wasTyped && (offset > 0 || wasAside))) return;
    if (wasTyped && item) review.returnTo(item);
    if (!wasAside) review.move(offset);
    this.#render();
  }

  #render() {
    if (!this.#current || this.dialog.isClosed) return;
    const { review, page } = this.#current;
    const { currentItem: item, items, position, result } = review;
    const visited = this.#visitedJobIds.size;
    const progress = joinWithDots(
      this.#isBatch && `File ${visited} of ${visited + this.#queue.length}`,
      item && `${position + 1} of ${items.length} to review`,
    );
    fill(this.#progress, progress);
    this.#navigation.hidden = !items.length;
    this.#isShowingAllValues = false;
    page.setResult(result);
    if (item) this.#showForm(documentAt(review.documents, item.doc.pages[0]), item);
    else this.#showApproval(review);
    const nextPage = items.at(position + 1)?.page;
    if (nextPage) page.images.url(nextPage).catch(() => {}); // This only prefetches. The page view reports a failure.
  }

  /**
   * @param {FileDocument} doc
   * @param {ReviewItem} [item] Without it, the form has all the document's values.
   */
  #showForm(doc, item) {
    if (!this.#current) return;
    const { review, page } = this.#current;
    const { job, result } = review;
    const { showRegion } = page;
    /** @param {Answer} answer */
    const onAnswer = (answer) => this.dialog.save(() => review.saveAnswer(item, answer).then(() => this.#render()));
    /** @param {ValueChanges} values */
    const onValues = (values) => onAnswer({ values, documentIndex: doc.index });
    const { pointer = "", reasons = [] } = item ?? {};
    const onEdit = () => this.#openEditor(item);
    const onConfirm = () => item && this.dialog.save(() => review.confirmDocument(item).then(() => this.#render()));
    const buildCard = () => {
      if (item?.isAboutDocument) return { node: documentForm(doc, reasons, { onConfirm, onEdit }) };
      if (item && item.pointer == null)
        return { node: reviewForm(review, item, { onAnswer, showRegion, onReshape: onEdit }) };
      return valuesForm({ doc, locale: result.locale, showRegion }, { pointer, reasons }, onValues);
    };
    if (item) showRegion(item.page, item.bbox);
    else if (!doc.pages.includes(page.number)) showRegion(doc.pages[0]);
    this.dialog.showCard(buildCard(), `${job.id} ${item?.key ?? doc.pages[0]}`);
    if (item) showRegion(item.page, item.bbox); // The card may have changed the pane's width.
  }

  /** @param {number} [pageNumber] Its document's values are shown. It is the page in view, unless it is given. */
  async #showAllValues(pageNumber = this.#current?.page.number ?? 0) {
    const findDocument = () => this.#current && documentAt(this.#current.review.documents, pageNumber);
    const doc = findDocument()?.extraction && (await this.#canLeaveCard()) && findDocument(); // A save replaces it.
    if (!doc) return;
    this.#isShowingAllValues = true;
    this.#navigation.hidden = false;
    this.#showForm(doc);
  }

  /** @param {ReviewItem} [item] Its table is opened for reshaping. If it has none, the file's documents are. */
  async #openEditor(item) {
    if (!this.#current) return;
    const { review, page } = this.#current;
    if (!(await this.#canLeaveCard()) || !(await this.dialog.run(() => review.requireNewest()))) return;
    const { job, result } = review;
    /** @param {string} etag */
    const onSaved = (etag) => this.dialog.run(() => review.reloadAfterEditor(etag).then(() => this.#render()));
    if (item?.tableId) openTableEditor({ jobId: job.id, result, tableId: item.tableId, page: item.page, onSaved });
    else openDocumentsEditor({ job, result, page: page.number, onSaved });
  }

  /** @param {JobReview} review */
  #showApproval(review) {
    const onApprove = async () => {
      const approve = () => requireAllSaved().then(() => trackSave(review.approve()));
      if (await this.dialog.run(approve)) this.#goToNextJob();
    };
    const onGoBack = () => this.#move(review.items.indexOf(review.uncheckedItems[0]) - review.position);
    const node = approvalCard(review, {
      onApprove,
      onGoBack,
      onLeave: () => this.#goToNextJob(),
      onEditValues: (doc) => this.#showAllValues(doc.pages[0]),
      onEditDocuments: () => this.#openEditor(),
    });
    this.dialog.showCard({ node });
  }
}
