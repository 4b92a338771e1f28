// Which jobs can gain by a retry or a review.

import { about } from "./about.js";
import { isUnfinished } from "./api.js";

// These are faults of the file itself, and a retry would open the same file.
const HOPELESS = ["file_broken", "file_empty", "unsupported_type", "image_too_large", "too_many_pages"];
const OF_NO_BYTES = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"; // SHA-256

const hasError = (page) => page.error;

/** `result` is the job's, where it is at hand. */
export function canRetry(job, result) {
  if (isUnfinished(job) || job.file.sha256 === OF_NO_BYTES) return false;
  if (!job.progress.pages_total) return !HOPELESS.includes(job.error?.code);
  if (job.state !== "done" || result?.doubts.some(({ kind }) => kind === "layout")) return true;
  if (job.result_status === "partial") return about.model !== "none" || Boolean(result?.pages.some(hasError));
  const isFilledByModel = Boolean(job.options.schema) && typeof job.options.schema === "object";
  return isFilledByModel && job.review.needed && result?.extraction?.status !== "complete";
}

/** Without a model, a partial page would be read just as it was. */
export const needsModel = (job) =>
  job.result_status === "partial" && job.options.mode === "native" && about.model !== "none";

export const canReview = (job) => job.state === "done" && job.review.needed;
