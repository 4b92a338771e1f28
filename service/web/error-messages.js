// Turns errors into messages for users. The API's own are written for programmers, and name fields, flags and settings.

import { ApiError } from "./api.js";
import { inWords } from "./field-names.js";

const ASK = "Tell this service's administrator.";
const TRY_LATER = "Try again shortly. If it goes on, tell this service's administrator.";
const RELOAD = "That part of the document is no longer there. Reload the page.";

/** @type {Partial<Record<string, string>>} A code that is not here keeps its message, less any advice to programmers. */
const REWORDED = {
  key_needed: "This service needs an API key.",
  other_site: `The service does not answer at this address. ${ASK}`,
  has_corrections: "This would discard corrections or an approval.",
  password_needed: "The file is locked. Enter its password.",
  password_wrong: "That password does not open the file.",
  job_not_finished: "The file is still being read. Wait until it is done.",
  batch_not_finished: "The batch is still being read. Wait until it is done.",
  no_result: "The file has not been read, so it has no result.",
  table_not_found: RELOAD,
  element_not_found: RELOAD,
  attempt_not_found: RELOAD,
  empty: "None of the values to extract was found in the document.",
  several_documents: "The file has several documents with values. Check that each has its own pages.",
  too_many_files: "There are too many files for one upload. Send them in smaller groups.",
  queue_full: "Too many files are waiting to be read. Try again when some are done.",
  file_needed: "No file arrived. Choose it again.",
  idempotency_conflict: "The file has changed since it was first sent. Choose it again.",
  upload_stalled: "The upload stopped halfway. Send it again.",
  bad_body: "The request did not arrive whole. Try again.",
  no_model: "This service has no model. Choose the mode “Native”, or tell its administrator.",
  fetch_not_allowed: "This service may not fetch a file from that address.",
  file_missing: `The service has lost one of this job's files. ${ASK}`,
  storage_full: "The service's disk is full. Delete some jobs, or tell its administrator.",
  storage_unavailable: `The service cannot reach its files. ${TRY_LATER}`,
  database_unavailable: `The service cannot reach its database. ${TRY_LATER}`,
  broker_unavailable: `The service cannot reach its queue. ${TRY_LATER}`,
  export_failed: `The download could not be made. ${TRY_LATER}`,
  internal_error: `Something went wrong in the service. ${ASK}`,
  worker_lost: `The service kept stopping on this file, and may be short of memory. ${ASK}`,
  no_workers: "The service is not reading any files at the moment.",
  model_unreachable: "The model could not be reached.",
  model_error: "The model failed, or did not answer.",
  model_unauthorized: "The model server rejected this service's key.",
  model_not_found: "The model server does not have the model.",
  model_bad_answer: "The model server's answers cannot be understood.",
  model_drops_tags: "The model server is not set up for this model.",
  field_refused: "The model server does not accept one of this service's settings.",
};

/** These are the page's own labels for the fields of a request. */
const OPTION_LABELS = new Map([
  ["model_only", "Use only the model's text"],
  ["ocr_languages", "OCR languages"],
  ["min_confidence", "Flag values under this confidence"],
  ["text", "Correction"],
]);
const URL_IN_MESSAGE = /(?: at)? ?\bhttps?:\/\/\S*[^\s.,:;)]/g;
const FOR_PROGRAMMERS = /WHITEOUT_|(?<!\S)--[a-z]|=true\b|\/v1\/|\/docs\b|pip install /;
const QUOTATION = /(“[^”]*”)/;

/** @type {[RegExp, string][]} */
const PHRASES = [
  [/WHITEOUT_\w+ \(([^)]*)\)/g, "the limit of $1"],
  [/Raise it, or choose some with `pages`\./, "Choose some of them under Options."],
  [/Give a locale to settle it\./, "Check it against the page."],
  [/ Install tesseract-ocr,.*/, " This service's administrator can add the language."],
  [/^`schema` cannot/, "The schema cannot"],
  [/^At \([\d, -]+\), in p[tx] from the top left: /, ""],
  [/ There are \d+ flags\.$/, ""],
  [/\b([Tt]able|header of) t(\d+)\b/g, "$1 $2"],
  [/\bheader of (?=\d)/g, "header of table "],
];

/** @param {string} name */
const optionLabel = (name) => `“${OPTION_LABELS.get(name) ?? inWords(name).replace(/^./, (c) => c.toUpperCase())}”`;

/**
 * Rewrites a message about a document for users. Whatever it quotes from the document stays as it is.
 * @param {string} detail
 */
export function plainWords(detail) {
  /** @param {string} text */
  const rewrite = (text) =>
    PHRASES.reduce((result, [phrase, plain]) => result.replace(phrase, plain), text).replace(/`([\w.]+)`/g, (_, name) =>
      optionLabel(name),
    );
  return detail
    .split(QUOTATION)
    .map((part, index) => (index % 2 ? part : rewrite(part)))
    .join("");
}

/** @param {Api.Problem} problem */
export function problemMessage({ code, detail }) {
  const sentences = plainWords(detail).split(/(?<=\.) /);
  const forUsers = sentences.filter((sentence) => !FOR_PROGRAMMERS.test(sentence));
  return REWORDED[code] ?? (forUsers.join(" ") || `The service is not set up for this. ${ASK}`);
}

/**
 * Returns the message for anything that was thrown.
 * @param {unknown} error
 */
export function errorMessage(error) {
  if (error instanceof ApiError) return problemMessage(error);
  return error instanceof Error ? error.message : String(error);
}

/**
 * Says why a page or an extraction failed, or why a value is flagged. Users should not see the model server's URL.
 * @param {Api.Problem | Api.Flag} problem
 */
export function resultErrorMessage(problem) {
  const { code, detail } = problem;
  const isAboutValue = "pointer" in problem && !REWORDED[code] && !detail.includes("model server");
  return isAboutValue ? plainWords(detail) : problemMessage({ code, detail: detail.replace(URL_IN_MESSAGE, "") });
}
