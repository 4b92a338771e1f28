// Makes the buttons of a job or a batch: Review, Approve, Cancel, Retry, Extract, Delete and Download.

import { batchPath, errorCode, hasStatus, isBatch, isUnfinished, itemPath, request } from "./api.js";
import { showDialog } from "./dialogs.js";
import { batchName } from "./display-text.js";
import { button, byId, fill, focusOn, syncChildren } from "./dom.js";
import { batchDownloadMenu, jobDownloadMenu } from "./downloads.js";
import { canExtract, canRetry, canReview, canTypePages } from "./eligibility.js";
import { notifyError } from "./notifications.js";
import { requireAllSaved } from "./pending-saves.js";
import { askForSchema, askToRetry } from "./retry-dialog.js";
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
    (canReview(job) || canTypePages(job)) && reviewButton(job, onChanged),
    isUnfinished(job) && cancelButton(job, onChanged),
    canRetry(job, result) && retryButton(job, onChanged),
    canExtract(job) && extractButton(job, onChanged),
    deleteButton(job, onDeleted),
    !isUnfinished(job) && result && jobDownloadMenu(job, result),
  ];
}

/**
 * @param {Api.Batch} batch
 * @param {Record<"review" | "retry" | "data" | "statements", boolean>} available Whether any of its jobs can be
 *   reviewed, can be retried, has data, or may have a statement.
 * @param {ActionCallbacks} callbacks
 */
export function batchActions(batch, available, { onChanged, onDeleted }) {
  return [
    available.review && reviewButton(batch, onChanged),
    batch.approvable > 0 && approveButton(batch, onChanged),
    isUnfinished(batch) && cancelButton(batch, onChanged),
    available.retry && retryButton(batch, onChanged),
    !isUnfinished(batch) && batch.counts.done > 0 && extractButton(batch, onChanged),
    deleteButton(batch, onDeleted),
    !isUnfinished(batch) && batch.first_file && batchDownloadMenu(batch, available),
  ];
}

/**
 * Replaces the buttons in `container`. A download menu with the same choices stays, since it may be open.
 * @param {HTMLElement} container
 * @param {unknown[]} actions Whatever is no element is left out.
 */
export function showActions(container, actions) {
  const hadFocus = container.contains(document.activeElement);
  const menu = container.querySelector(".menu");
  const nodes = actions.filter((action) => action instanceof Element);
  syncChildren(
    container,
    nodes.map((node) => (menu?.textContent === node.textContent ? menu : node)),
  );
  if (hadFocus && !container.contains(document.activeElement)) focusOn(container.firstChild);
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
const retryButton = (item, onChanged) => button("Retry", () => askToRetry(item, onChanged));

/** @type {ActionButton} */
const extractButton = (item, onChanged) => button("Extract…", () => askForSchema(item, onChanged));

/** @type {(batch: Api.Batch, onChanged: () => void) => HTMLButtonElement} */
const approveButton = ({ id, approvable }, onChanged) =>
  button(`Approve ${approvable} complete`, async () => {
    try {
      await requireAllSaved();
      await request(batchPath(id, "/approve"), { method: "POST" });
    } catch (error) {
      notifyError("Could not approve", error);
    }
    onChanged();
  });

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
