// Decides which jobs are worth a retry, a review, a schema or a format.

import { isUnfinished } from "./api.js";
import { serviceInfo } from "./service-info.js";

// The file itself causes these errors, and a retry would open the same file.
const PERMANENT_ERRORS = ["file_broken", "file_empty", "unsupported_type", "image_too_large", "too_many_pages"];
const EMPTY_FILE_SHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/**
 * Returns whether a retry could improve the job.
 * @param {Api.Job} job
 * @param {Api.Result | null} [result] The job's result, if it is loaded.
 */
export function canRetry(job, result) {
  if (job.state === "cancelled") return true;
  if (isUnfinished(job) || job.file.sha256 === EMPTY_FILE_SHA256) return false;
  if (!job.progress.pages_total) return !PERMANENT_ERRORS.includes(job.error?.code ?? "");
  if (job.state !== "done" || result?.doubts.some(({ kind }) => kind === "layout")) return true;
  if (job.result_status === "partial") {
    return serviceInfo.model !== "none" || Boolean(result?.pages.some((page) => page.error));
  }
  const hasOwnSchema = Boolean(job.options.schema) && typeof job.options.schema === "object";
  return hasOwnSchema && canReview(job) && result?.extraction?.status !== "complete";
}

/**
 * Returns whether a retry should switch to the model, without which a partial page would come out the same.
 * @param {Api.Job} job
 */
export const retryNeedsModel = (job) =>
  job.result_status === "partial" && job.options.mode === "native" && serviceInfo.model !== "none";

/** @param {Api.Job} job */
export const canExtract = (job) => job.state === "done";

/** @param {Api.Job} job */
export const mayHaveStatement = ({ data_status, options: { schema } }) =>
  Boolean(data_status) && (schema === "auto" || schema === "bank_statement");

/** @param {Api.Job} job */
export const canReview = (job) => job.state === "done" && Boolean(job.review?.needed);

/**
 * Returns whether every page of a job failed, so that a review can only type them. A batch's review passes it by.
 * @param {Api.Job} job
 */
export const canTypePages = (job) => job.state === "failed" && job.progress.pages_total > 0 && !job.review?.approved_at;
