// Puts the items of a job's history into words.

import { count, tableName } from "./display-text.js";
import { KIND_NAMES, kindAndPages } from "./documents.js";
import { plainWords } from "./error-messages.js";
import { fieldName, inWords, isContainer } from "./field-names.js";

/** @typedef {{pages: Api.Page[], tables: Api.Table[], schema: unknown}} Names What a pointer's indexes refer to. */

/** @type {Record<Api.HistoryItem["action"], string>} */
const ACTIONS = {
  read: "had the file read",
  set_values: "checked or changed values",
  set_documents: "set the documents' pages and kinds",
  correct_table: "corrected a table",
  reshape_table: "reshaped a table",
  add_table: "added a table",
  remove_table: "made a table plain text",
  correct_element: "corrected a text",
  add_element: "checked an unread region",
  accept_doubt: "accepted a doubt",
  correct: "made corrections",
  approve: "approved the result",
  revert: "went back to version",
  retry: "had the file read again",
};

/** @param {Api.HistoryItem} item */
export const actionText = ({ action, reverted_to }) => `${ACTIONS[action]} ${reverted_to ?? ""}`.trim();

/**
 * Names the place of a change, such as "Table 1, row 3, column 2".
 * @param {Api.Change} change
 * @param {Names} names A table that is not in `tables` is named by its place in the document.
 * @returns {string}
 */
export function placeText({ pointer, old, new: now }, { pages, tables, schema }) {
  const [, root, index, part, ...rest] = pointer.split("/");
  const [first, second] = rest.map((key) => Number(key) + 1);
  if (root === "documents") {
    const inner = { pointer: ["", part, ...rest].join("/"), old, new: now };
    const within = part === "extraction" ? placeText(inner, { pages, tables, schema }) : part;
    return [`Document ${Number(index) + 1}`, within].filter(Boolean).join(", ");
  }
  if (root === "extraction") {
    if (index !== "data") return "Dismissed flag";
    return fieldName(pointer.slice("/extraction/data".length), schema) || "All the data";
  }
  if (root === "pages") {
    const page = `Page ${pages[Number(index)]?.number ?? Number(index) + 1}`;
    return part === "unread" ? `${page}, unread region` : `${page}, text block ${first}`;
  }
  if (root !== "tables") return "Accepted doubt";
  const outline = old ?? now;
  const id = !part && isContainer(outline) ? String(outline.id) : tables[Number(index)]?.id;
  const table = id ? tableName(id) : `The table in place ${Number(index) + 1}`;
  const within = [part === "header_rows" && "header rows", first && `row ${first}`, second && `column ${second}`];
  return [table, ...within].filter(Boolean).join(", ");
}

/**
 * Writes the old or the new value of the change at a pointer.
 * @param {unknown} value
 * @param {string} pointer
 */
export function changedText(value, pointer) {
  if (/^\/documents\/\d+\/kind$/.test(pointer)) return KIND_NAMES[/** @type {Api.Document["kind"]} */ (value)];
  return valueText(value, /^(\/documents\/\d+)?\/extraction\/data/.test(pointer));
}

/**
 * Writes a value, which may be a row, a table's or a document's outline, a text block, a region or a doubt.
 * @param {unknown} value
 * @param {boolean} isData It is part of a schema's data, whose keys may have any name.
 * @returns {string}
 */
function valueText(value, isData) {
  if (Array.isArray(value)) return value.map((item) => valueText(item, isData)).join(" | ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (!isContainer(value)) return String(value ?? "") || "(empty)";
  if (isData) {
    const entries = Object.entries(value).filter(([, item]) => item != null);
    return entries.map(([key, item]) => `${inWords(key)}: ${valueText(item, true)}`).join(", ");
  }
  if ("pages" in value) return kindAndPages(/** @type {Pick<Api.Document, "kind" | "pages">} */ (value));
  if ("n_rows" in value) return `${count(Number(value.n_rows), "row")}, ${count(Number(value.n_cols), "column")}`;
  if (typeof value.detail === "string") return plainWords(value.detail);
  return String(value.text ?? `(${inWords(String(value.kind ?? value.reason ?? value.code))})`);
}
