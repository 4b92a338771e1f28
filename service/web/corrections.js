// Changing a job's result, and approving it.

import { call, jobPath, json } from "./api.js";

const patch = (path, body) =>
  call(path, { method: "PATCH", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** `changes` has `cells`, as {row, col, text}, or `header_rows`, or both. */
export const correctTable = (jobId, tableId, changes) =>
  patch(jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), changes);

export const correctPassage = (jobId, number, index, text) =>
  patch(jobPath(jobId, `/pages/${number}/elements/${index}`), { text });

export const approve = (jobId) => json(jobPath(jobId, "/approve"), { method: "POST" });

export const resultOf = (jobId, signal) => json(jobPath(jobId, "/result?unfinished=true"), { signal });
