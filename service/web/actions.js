// What can be done to a job or a batch: review, cancel, retry, delete and download.

import { call, ifUnchanged, isBatch, isUnfinished, pathOf } from "./api.js";
import { isStale } from "./corrections.js";
import { ask } from "./dialogs.js";
import { button, byId, fill } from "./dom.js";
import { batchMenu, downloadMenu } from "./downloads.js";
import { canRetry, canReview, needsModel } from "./offers.js";
import { openReview } from "./review.js";
import { tell } from "./tray.js";
import { batchName } from "./words.js";

export function jobActions(job, result, { onChanged, onDeleted }) {
  return [
    canReview(job) && review({ jobId: job.id }, onChanged),
    isUnfinished(job) && cancel(job, onChanged),
    canRetry(job, result) && retry(job, onChanged),
    erase(job, job.file.name, onDeleted),
    !isUnfinished(job) && result && downloadMenu(job),
  ];
}

/** `offers` says whether any of its jobs can be reviewed, and whether any can be retried. */
export function batchActions(batch, offers, { onChanged, onDeleted }) {
  return [
    offers.review && review({ batchId: batch.id }, onChanged),
    isUnfinished(batch) && cancel(batch, onChanged),
    offers.retry && retry(batch, onChanged),
    erase(batch, batchName(batch), onDeleted),
    !isUnfinished(batch) && batch.first_file && batchMenu(batch),
  ];
}

const review = (what, onChanged) => button("Review", () => openReview(what).then(onChanged), { class: "primary" });

const cancel = (item, onChanged) =>
  button("Cancel", async () => {
    await call(pathOf(item, "/cancel"), { method: "POST" }).catch(
      (error) => error.code?.endsWith("_finished") || tell("It was not cancelled", error),
    );
    onChanged();
  });

const retry = (item, onChanged) =>
  button("Retry", async () => {
    byId("retry-dialog").querySelector("label:has([name=pages])").hidden = item.error?.code !== "page_out_of_range";
    byId("discard").hidden = true;
    const asked = ask("retry-dialog", (form) => sendRetry(item, form, onChanged));
    if (needsModel(item)) byId("retry-dialog").querySelector("[name=mode]").value = "model";
    if (await asked) onChanged();
  });

/** Discarding corrections is offered only once the service has said that there are any. */
async function sendRetry(item, form, onChanged) {
  const query = byId("discard").control.checked ? "?discard_corrections=true" : "";
  try {
    const headers = isBatch(item) ? {} : ifUnchanged(item);
    await call(pathOf(item, `/retry${query}`), { method: "POST", headers, body: new FormData(form) });
  } catch (error) {
    if (error.code === "has_corrections") byId("discard").hidden = false;
    if (isStale(error)) {
      byId("retry-dialog").close();
      tell("It was not retried", error);
      return onChanged();
    }
    throw error;
  }
}

const erase = (item, name, onDeleted) =>
  button("Delete", async () => {
    fill(byId("delete-title"), isBatch(item) ? "Delete this batch and all its files?" : "Delete this job?");
    const named = fill(byId("delete-dialog").querySelector("bdi"), name);
    const send = () =>
      call(pathOf(item), { method: "DELETE" }).catch((error) => error.status === 404 || Promise.reject(error));
    const isDeleted = await ask("delete-dialog", send);
    fill(named);
    if (isDeleted) onDeleted(item);
  });
