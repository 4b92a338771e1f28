// Changing a job's result, and approving it. Each change names the result that was on the screen, by its ETag.

import { call, jobPath, jsonOf } from "./api.js";

export const isStale = (error) => error.code === "stale_revision";

/** The result, with its `etag`. */
export async function resultOf(jobId, signal) {
  const response = await call(jobPath(jobId, "/result?unfinished=true"), { signal });
  return { ...(await jsonOf(response)), etag: response.headers.get("ETag") };
}

/** Sends a change to the result that has this ETag, and returns the new one. */
async function change(method, path, etag, body) {
  const headers = { "Content-Type": "application/json", "If-Match": etag };
  return (await call(path, { method, headers, body: body && JSON.stringify(body) })).headers.get("ETag");
}

/** `changes` has `cells`, as {row, col, text}, or `header_rows`, or both. */
export const correctTable = (jobId, etag, tableId, changes) =>
  change("PATCH", jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), etag, changes);

export const correctPassage = (jobId, etag, number, index, text) =>
  change("PATCH", jobPath(jobId, `/pages/${number}/elements/${index}`), etag, { text });

export const approve = (jobId, etag) => change("POST", jobPath(jobId, "/approve"), etag);
