// Fetches, corrects and approves a job's result. Each change sends the ETag of the result that was on the screen.

import { errorCode, jobPath, readJson, request } from "./api.js";

/** @typedef {Api.Result & {etag: string}} TaggedResult */
/** @typedef {{cells?: Pick<Api.Cell, "row" | "col" | "text">[], header_rows?: number}} TableChanges */

const MAX_KEEPALIVE_CHARACTERS = 10_000; // A browser allows 64 kB for all such requests together.

/** @param {unknown} error */
export const isStaleRevision = (error) => errorCode(error) === "stale_revision";

/**
 * Returns the ETag as the service gave it, without what a proxy adds when it compresses a response.
 * @param {Response} response
 */
const etagOf = (response) => `"${response.headers.get("ETag")?.match(/\d+(-unfinished)?/)?.[0]}"`;

/**
 * @param {string} jobId
 * @param {AbortSignal} [signal]
 * @returns {Promise<TaggedResult>}
 */
export async function getResult(jobId, signal) {
  const response = await request(jobPath(jobId, "/result?unfinished=true"), { signal });
  /** @type {Api.Result} */
  const result = await readJson(response);
  return { ...result, etag: etagOf(response) };
}

/**
 * Sends a change to the result that has this ETag, and returns the new ETag.
 * @param {"PATCH" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {string} etag
 * @param {object} [body]
 */
async function sendChange(method, path, etag, body) {
  const headers = { "Content-Type": "application/json", "If-Match": etag };
  const json = body && JSON.stringify(body);
  const keepalive = (json?.length ?? 0) < MAX_KEEPALIVE_CHARACTERS; // The request then outlives a closed window.
  return etagOf(await request(path, { method, headers, body: json, keepalive }));
}

/** @type {(jobId: string, etag: string, tableId: string, changes: TableChanges) => Promise<string>} */
export const correctTable = (jobId, etag, tableId, changes) =>
  sendChange("PATCH", jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), etag, changes);

/** @type {(jobId: string, etag: string, pageNumber: number, index: number, text: string) => Promise<string>} */
export const correctElement = (jobId, etag, pageNumber, index, text) =>
  sendChange("PATCH", jobPath(jobId, `/pages/${pageNumber}/elements/${index}`), etag, { text });

/** @type {(jobId: string, etag: string) => Promise<string>} */
export const approve = (jobId, etag) => sendChange("POST", jobPath(jobId, "/approve"), etag);

/** @typedef {{rows?: string[][], header_rows?: number, proposal?: {page: number, index: number}}} TableShape */

/** @type {(jobId: string, etag: string, tableId: string, shape: TableShape) => Promise<string>} */
export const reshapeTable = (jobId, etag, tableId, shape) =>
  sendChange("PUT", jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), etag, shape);

/** @type {(jobId: string, etag: string, table: Api.Region & TableShape) => Promise<string>} */
export const addTable = (jobId, etag, table) => sendChange("POST", jobPath(jobId, "/tables"), etag, table);

/** @type {(jobId: string, etag: string, tableId: string) => Promise<string>} */
export const removeTable = (jobId, etag, tableId) =>
  sendChange("DELETE", jobPath(jobId, `/tables/${encodeURIComponent(tableId)}`), etag);

/** @type {(jobId: string, etag: string, pageNumber: number, bbox: Api.Region["bbox"], text: string) => Promise<string>} */
export const addWriting = (jobId, etag, pageNumber, bbox, text) =>
  sendChange("POST", jobPath(jobId, `/pages/${pageNumber}/elements`), etag, { bbox, text });

/** @type {(jobId: string, etag: string, revision: number) => Promise<string>} */
export const revert = (jobId, etag, revision) => sendChange("POST", jobPath(jobId, "/revert"), etag, { revision });

/**
 * @typedef {object} ValueChanges
 * @property {Record<string, unknown>} values
 * @property {Record<string, string>} texts
 * @property {Record<string, Api.Region>} places
 * @property {string[]} remove
 * @property {{pointer: string, code: string}[]} dismiss
 */

/** @type {(jobId: string, etag: string, changes: ValueChanges, documentIndex?: number) => Promise<string>} */
export const correctValues = (jobId, etag, changes, documentIndex) =>
  sendChange(
    "PATCH",
    jobPath(jobId, `/extraction${documentIndex == null ? "" : `?document=${documentIndex}`}`),
    etag,
    changes,
  );

/** @type {(jobId: string, etag: string, documents: Pick<Api.Document, "kind" | "pages">[]) => Promise<string>} */
export const setDocuments = (jobId, etag, documents) =>
  sendChange("PUT", jobPath(jobId, "/documents"), etag, { documents });

/** @returns {ValueChanges} */
export const noChanges = () => ({ values: {}, texts: {}, places: {}, remove: [], dismiss: [] });

/** @param {ValueChanges} changes */
export const isEmptyChange = ({ values, texts, remove, dismiss }) =>
  [values, texts, remove, dismiss].every((part) => !Object.keys(part).length);

/** @type {(jobId: string, etag: string, index: number) => Promise<string>} */
export const acceptDoubt = (jobId, etag, index) => sendChange("DELETE", jobPath(jobId, `/doubts/${index}`), etag);
