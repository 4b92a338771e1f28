// Lists the documents in a job's file, each with its own values, and puts them into words.

import { count, joinWithDots } from "./display-text.js";
import { isContainer } from "./field-names.js";

/** @import { Badge } from "./dom.js" */
/** @typedef {Api.Document["kind"]} Kind */
/** @typedef {Api.Problem & Partial<Api.Flag>} DataProblem */
/**
 * @typedef {object} FileDocument
 * @property {number} [index] It is its place in the result's `documents`. A whole file that stands in for one has none.
 * @property {Kind} [kind]
 * @property {number[]} pages
 * @property {Api.Extraction | null} extraction
 * @property {Api.Original | null} [duplicate_of]
 * @property {unknown} schema It is the one that the extraction has.
 * @property {DataProblem[]} problems They say why it needs a look.
 * @property {string} title It tells the document from the file's others, and is empty if there are none.
 */

/** @type {Record<Kind, string>} */
export const KIND_NAMES = { invoice: "Invoice", receipt: "Receipt", bank_statement: "Bank statement", other: "Other" };

/** @type {Record<Api.Extraction["status"], Badge>} */
const STATUS_BADGES = {
  complete: { label: "Complete", tone: "success" },
  partial: { label: "Partial", tone: "warning" },
  failed: { label: "Failed", tone: "error" },
};

const SEVERAL_DOCUMENTS = "several_documents";
const DOCUMENT_FLAGS = ["unsure_pages", "unsure_kind", "wrong_kind", SEVERAL_DOCUMENTS];

/**
 * Returns whether a flag is about a document's pages or kind, and not about its values.
 * @param {{code?: string}} problem
 */
export const isDocumentFlag = ({ code = "" }) => DOCUMENT_FLAGS.includes(code);

/** @param {FileDocument} doc */
export const isUnsure = ({ problems }) =>
  problems.some(({ code }) => code === "unsure_pages" || code === "unsure_kind");

/** @param {FileDocument} doc */
export const hasData = ({ extraction }) => extraction?.data != null;

/**
 * Returns a result's documents. If it lists none, as with a user's own schema, the whole file is the only one.
 * @param {Api.Result} result
 * @param {unknown} schema It is the job's.
 * @returns {FileDocument[]}
 */
export function documentsOf({ documents, extraction, pages }, schema) {
  if (!documents.length) {
    return [
      { pages: pages.map(({ number }) => number), extraction, schema, problems: problemsOf(extraction), title: "" },
    ];
  }
  const listed = documents.map((doc, index) => ({
    ...doc,
    index,
    schema: schema === "auto" ? doc.kind : schema,
    problems: doc.extraction ? problemsOf(doc.extraction) : [...doc.flags],
    title: documents.length > 1 ? joinWithDots(`Document ${index + 1}`, kindAndPages(doc)) : "",
  }));
  // Only the result's own copy of the leading extraction has this flag, which asks for no review under `auto`.
  const several = schema !== "auto" && extraction?.flags.find(({ code }) => code === SEVERAL_DOCUMENTS);
  const leading = listed.find(({ kind }) => kind === schema) ?? listed.find(hasData) ?? listed[0];
  if (several) leading.problems.unshift(several);
  return listed;
}

/**
 * Returns why an extraction is not complete: its flags, or else its error.
 * @param {Api.Extraction | null} extraction
 * @returns {DataProblem[]}
 */
function problemsOf(extraction) {
  if (extraction?.flags.length) return [...extraction.flags];
  return extraction?.error ? [extraction.error] : [];
}

/** @type {<Doc extends {pages: number[]}>(documents: Doc[], pageNumber: number) => Doc} */
export const documentAt = (documents, pageNumber) =>
  documents.findLast(({ pages }) => pages[0] <= pageNumber) ?? documents[0];

/** @param {number[]} pages */
export const pagesText = (pages) => (pages.length > 1 ? `pages ${pages[0]}–${pages.at(-1)}` : `page ${pages[0]}`);

/** @param {{kind?: Kind, pages: number[]}} doc */
export const kindAndPages = ({ kind = "other", pages }) => `${KIND_NAMES[kind]}, ${pagesText(pages)}`;

/**
 * @param {FileDocument} doc
 * @returns {Badge}
 */
export function documentBadge(doc) {
  const { extraction, problems } = doc;
  if (isUnsure(doc)) return { label: "Unsure", tone: "warning" };
  if (problems.some(({ code }) => code === "wrong_kind")) return { label: "Another kind", tone: "warning" };
  return extraction ? STATUS_BADGES[extraction.status] : { label: "No values", tone: "neutral" };
}

/**
 * Returns the values by which a document is known: who issued it, its number, its date and its amount.
 * @param {FileDocument} doc
 */
export function keyValues({ extraction }) {
  const data = extraction?.data;
  if (!isContainer(data)) return { about: "", amount: "" };
  const about = [data.seller ?? data.bank, data.number ?? data.account, data.date ?? data.period_end];
  const amount = data.total ?? data.closing_balance;
  const figure = typeof amount === "number" && amount.toLocaleString("en", { minimumFractionDigits: 2 });
  return {
    about: joinWithDots(...about.map((value) => String(value ?? ""))),
    amount: figure ? `${figure} ${data.currency ?? ""}`.trim() : "",
  };
}

/**
 * Counts a file's documents, and those of them that need a look or are duplicates.
 * @param {FileDocument[]} documents
 */
export function documentCountsText(documents) {
  const toCheck = documents.filter(({ problems }) => problems.length).length;
  const duplicates = documents.filter((doc) => doc.duplicate_of).length;
  return joinWithDots(
    count(documents.length, "document"),
    toCheck > 0 && `${toCheck} to check`,
    duplicates > 0 && count(duplicates, "duplicate"),
  );
}
