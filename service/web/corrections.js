// Changing a job's result, and approving it. Each change names the result that was on the screen, by its ETag.

import { call, jobPath, jsonOf } from "./api.js";

export const isStale = (error) => error.code === "stale_revision";

/** The ETag as the service gave it, without what a proxy adds when it compresses an answer. */
const etagOf = (response) => `"${response.headers.get("ETag")?.match(/\d+(-unfinished)?/)?.[0]}"`;

/** The result, with its `etag`. */
export async function resultOf(jobId, signal) {
  const response = await call(jobPath(jobId, "/result?unfinished=true"), { signal });
  return { ...(await jsonOf(response)), etag: etagOf(response) };
}

/** Sends a change to the result that has this ETag, and returns the new one. */
async function change(method, path, etag, body) {
  const headers = { "Content-Type": "application/json", "If-Match": etag };
  return etagOf(await call(path, { method, headers, body: body && JSON.stringify(body) }));
}

/** `changes` has `cells`, as {row, col, text}, or `header_rows`, or both. */
export const correctTable = (jobId, etag, tableId, changes) =>
  change("PATCH", jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), etag, changes);

export const correctPassage = (jobId, etag, number, index, text) =>
  change("PATCH", jobPath(jobId, `/pages/${number}/elements/${index}`), etag, { text });

export const approve = (jobId, etag) => change("POST", jobPath(jobId, "/approve"), etag);
