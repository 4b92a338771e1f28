// Makes the buttons of a job or a batch: Review, Cancel, Retry, Delete and Download.

import { errorCode, hasStatus, ifMatchHeader, isBatch, isUnfinished, itemPath, request } from "./api.js";
import { isStaleRevision } from "./corrections.js";
import { showDialog } from "./dialogs.js";
import { batchName } from "./display-text.js";
import { button, byId, fill, find } from "./dom.js";
import { batchDownloadMenu, jobDownloadMenu } from "./downloads.js";
import { canRetry, canReview, retryNeedsModel } from "./eligibility.js";
import { notifyError } from "./notifications.js";
import { openReview } from "./review-screen.js";

/** @import { JobOrBatch } from "./api.js" */
/** @typedef {{onChanged: () => void, onDeleted: (item: JobOrBatch) => void}} ActionCallbacks */

/**
 * @param {Api.Job} job
 * @param {Api.Result | null} result
 * @param {ActionCallbacks} callbacks
 */
export function jobActions(job, result, { onChanged, onDeleted }) {
  return [
    canReview(job) && reviewButton(job, onChanged),
    isUnfinished(job) && cancelButton(job, onChanged),
    canRetry(job, result) && retryButton(job, onChanged),
    deleteButton(job, onDeleted),
    !isUnfinished(job) && result && jobDownloadMenu(job),
  ];
}

/**
 * @param {Api.Batch} batch
 * @param {{review: boolean, retry: boolean}} available Whether any of its jobs can be reviewed, or retried.
 * @param {ActionCallbacks} callbacks
 */
export function batchActions(batch, available, { onChanged, onDeleted }) {
  return [
    available.review && reviewButton(batch, onChanged),
    isUnfinished(batch) && cancelButton(batch, onChanged),
    available.retry && retryButton(batch, onChanged),
    deleteButton(batch, onDeleted),
    !isUnfinished(batch) && batch.first_file && batchDownloadMenu(batch),
  ];
}

/** @typedef {(item: JobOrBatch, onChanged: () => void) => HTMLButtonElement} ActionButton */

/** @type {ActionButton} */
const reviewButton = (item, onChanged) =>
  button("Review", () => openReview(item.id).then(onChanged), { class: "primary" });

/** @type {ActionButton} */
const cancelButton = (item, onChanged) =>
  button("Cancel", async () => {
    try {
      await request(itemPath(item, "/cancel"), { method: "POST" });
    } catch (error) {
      if (!errorCode(error).endsWith("_finished")) notifyError("Could not cancel", error);
    }
    onChanged();
  });

/** @type {ActionButton} */
const retryButton = (item, onChanged) =>
  button("Retry", async () => {
    const job = isBatch(item) ? null : item;
    byId("retry-pages").hidden = job?.error?.code !== "page_out_of_range";
    byId("discard").hidden = true;
    const submitted = showDialog("retry-dialog", (form) => sendRetry(item, form, onChanged));
    if (job && retryNeedsModel(job)) find("#retry-dialog [name=mode]", HTMLSelectElement).value = "model";
    if (await submitted) onChanged();
  });

/**
 * Retries a job or a batch. Discarding corrections is offered only once the service has said that there are any.
 * @param {JobOrBatch} item
 * @param {HTMLFormElement} form
 * @param {() => void} onChanged
 */
async function sendRetry(item, form, onChanged) {
  const query = find("#discard input", HTMLInputElement).checked ? "?discard_corrections=true" : "";
  try {
    const headers = isBatch(item) ? {} : ifMatchHeader(item);
    await request(itemPath(item, `/retry${query}`), { method: "POST", headers, body: new FormData(form) });
  } catch (error) {
    if (errorCode(error) === "has_corrections") byId("discard").hidden = false;
    if (!isStaleRevision(error)) throw error;
    find("#retry-dialog", HTMLDialogElement).close();
    notifyError("Could not retry", error);
    onChanged();
  }
}

/** @type {(item: JobOrBatch, onDeleted: ActionCallbacks["onDeleted"]) => HTMLButtonElement} */
const deleteButton = (item, onDeleted) =>
  button("Delete", async () => {
    fill(byId("delete-title"), isBatch(item) ? "Delete this batch and all its files?" : "Delete this job?");
    const name = fill(byId("delete-name"), isBatch(item) ? batchName(item) : item.file.name);
    const isDeleted = await showDialog("delete-dialog", async () => {
      try {
        await request(itemPath(item), { method: "DELETE" });
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
    });
    fill(name);
    if (isDeleted) onDeleted(item);
  });
