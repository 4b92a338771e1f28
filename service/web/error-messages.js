// Turns errors into messages for users.

import { ApiError } from "./api.js";

/** @type {Partial<Record<string, string>>} The API's own messages for these codes are written for programmers. */
const REWORDED = {
  key_needed: "This service needs an API key.",
  has_corrections: "Retrying would discard the corrections that were made.",
  password_needed: "The file is locked. Enter its password.",
  password_wrong: "That password does not open the file.",
};

/** @type {Partial<Record<string, string>>} */
const MODEL_ERRORS = {
  model_unreachable: "The model could not be reached.",
  model_error: "The model failed, or did not answer.",
  model_unauthorized: "The model server rejected this service's key.",
  model_not_found: "The model server does not have the model.",
};
const URL_IN_MESSAGE = /(?: at)? ?\bhttps?:\/\/\S*[^\s.,:;)]/g;

/** @param {Api.Problem} problem */
export const problemMessage = ({ code, detail }) => REWORDED[code] ?? detail.replace(/`(\w+)`/g, "“$1”");

/**
 * Returns the message for anything that was thrown.
 * @param {unknown} error
 */
export function errorMessage(error) {
  if (error instanceof ApiError) return problemMessage(error);
  return error instanceof Error ? error.message : String(error);
}

/**
 * Says why a page or an extraction failed, without the model server's URL, which users should not see.
 * @param {Api.Problem} problem
 */
export const resultErrorMessage = (problem) =>
  MODEL_ERRORS[problem.code] ?? problemMessage(problem).replace(URL_IN_MESSAGE, "");
