// Holds what `GET /about` says of the service: its model and its upload limits.

import { getJson } from "./api.js";

export const SLOW_MODEL_WARNING =
  "The model runs on the server's CPU, and takes minutes for each page: about four on two cores.";

/** @type {Partial<Api.About> & Pick<Api.About, "max_upload_bytes" | "max_batch_files">} */
export const serviceInfo = { max_upload_bytes: Infinity, max_batch_files: Infinity };

/** A failure is ignored: the job list reports an unreachable service, and an upload reports that it is too large. */
export async function loadServiceInfo() {
  Object.assign(serviceInfo, await getJson("about").catch(() => ({})));
}
