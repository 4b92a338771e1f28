// Finds the items that the review screen asks about, and what can be corrected at each.

import { area, containsCentre, hasBox, overlaps, smallest } from "./boxes.js";
import { documentAt, isDocumentFlag, kindAndPages } from "./documents.js";
import { resultErrorMessage } from "./error-messages.js";
import { isContainer, valueAt } from "./field-names.js";
import { cellCovers, cellsAndElements, groupByPage, isElement } from "./page-contents.js";
import { placeOf } from "./value-places.js";

/** @import { BBox } from "./boxes.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { PageContents, TextItem } from "./page-contents.js" */
/**
 * @typedef {object} Reason
 * @property {string} kind
 * @property {string} detail
 * @property {string[]} [readings]
 * @property {string} [code] It is a flag's.
 * @property {BBox | null} [bbox] It is a doubt's.
 * @property {BBox} [region] It is the box of unread or disputed writing.
 */
/**
 * @typedef {object} ItemLocation
 * @property {number} page
 * @property {BBox | null} [bbox]
 * @property {string | null} [tableId]
 * @property {number} [row]
 * @property {number} [col]
 * @property {number} [elementIndex]
 * @property {string} [pointer] It is a flagged value's, and empty for a flag about all the data.
 * @property {boolean} [isAboutDocument] Whether it asks about a document's pages or kind.
 * @property {number} [stage] Items of a lower stage come first, since their answers may end the later ones.
 */
/** @typedef {ItemLocation & {key: string, doc: FileDocument, reasons: Reason[], readings: string[]}} ReviewItem */

const LAST = Number.MAX_SAFE_INTEGER;
const STAGES = { page: 0, value: 1, sumOrList: 2, data: 3 };

/**
 * Returns a result's review items, in the order in which to ask them. All the reasons at one place or value make one.
 * @param {Api.Result} result
 * @param {FileDocument[]} documents
 */
export function findReviewItems(result, documents) {
  const pages = groupByPage(result);
  /** @type {Map<string, ReviewItem>} */
  const items = new Map();
  /** @type {(location: ItemLocation, reason: Reason, doc?: FileDocument) => void} */
  const add = (location, reason, doc = documentAt(documents, location.page)) => {
    const key = itemKey(location, doc);
    const item = items.get(key) ?? { ...location, key, doc, reasons: [], readings: [] };
    items.set(key, item);
    if (!item.reasons.some(({ detail }) => detail === reason.detail)) item.reasons.push(reason);
  };
  for (const contents of pages.values()) {
    for (const { bbox, detail, reason } of contents.unread) {
      const kind = contents.page.error ? "page" : reason === "disputed" ? "disputed" : "unread";
      const overlapping = kind === "page" ? [] : locatedText(contents).filter((text) => overlaps(text.bbox, bbox));
      const disputed = overlapping.filter((text) => kind === "disputed" && text.check === "disputed");
      const holders = overlapping.filter((text) => kind === "disputed" || containsCentre(text.bbox, bbox));
      const subjects = disputed.length ? disputed : [overlapping.length === 1 ? holders.at(0) : undefined];
      for (const subject of subjects) add(locate(contents, subject, bbox), { kind, detail, region: bbox });
    }
    for (const doubt of contents.doubts) {
      add({ tableId: doubt.table_id, ...locate(contents, bestMatch(doubt.subjects, doubt.bbox), doubt.bbox) }, doubt);
    }
  }
  const doubtDetails = new Set(result.doubts.map(({ detail }) => detail));
  for (const doc of documents)
    for (const problem of doc.problems) {
      if (problem.code === "doubt" && doubtDetails.has(problem.detail)) continue;
      const { pointer = "", code } = problem;
      const [page] = doc.pages;
      const isSumOrList = code === "does_not_add_up" || isContainer(valueAt(doc.extraction?.data, pointer));
      const stage = pointer ? (isSumOrList ? STAGES.sumOrList : STAGES.value) : STAGES.data;
      const location = isDocumentFlag(problem)
        ? { page, isAboutDocument: true }
        : { page, ...placeOf(doc.extraction, pointer), pointer, stage };
      add(location, { kind: "flag", code, detail: resultErrorMessage(problem) }, doc);
    }
  return [...items.values()].sort(compareItems);
}

/**
 * Puts the questions about pages and kinds first, since their answers decide the rest. Each document's items follow.
 * @type {(a: ReviewItem, b: ReviewItem) => number}
 */
export const compareItems = (a, b) =>
  Number(!a.isAboutDocument) - Number(!b.isAboutDocument) ||
  a.doc.pages[0] - b.doc.pages[0] ||
  (a.stage ?? STAGES.page) - (b.stage ?? STAGES.page) ||
  a.page - b.page ||
  (a.bbox?.[1] ?? LAST) - (b.bbox?.[1] ?? LAST) ||
  a.key.localeCompare(b.key, "en", { numeric: true });

/**
 * @param {ItemLocation} location
 * @param {FileDocument} doc
 */
function itemKey({ page, bbox, tableId, row, col, elementIndex, pointer, isAboutDocument }, doc) {
  if (isAboutDocument) return kindAndPages(doc);
  if (pointer != null) return `value ${doc.pages[0]} ${pointer}`;
  if (row != null) return `${tableId} ${row} ${col}`;
  return elementIndex != null ? `${page} ${elementIndex}` : `${page} ${bbox}`;
}

/**
 * Returns a page's cells and elements that have both a text and a box.
 * @param {PageContents} contents
 */
const locatedText = (contents) =>
  cellsAndElements(contents)
    .filter(hasBox)
    .filter(({ text }) => text != null);

/**
 * Returns the only candidate, or the smallest that contains the box. A box that spans several matches none.
 * @param {TextItem[]} candidates
 * @param {BBox | null} bbox
 */
function bestMatch(candidates, bbox) {
  if (candidates.length < 2 || !bbox) return candidates.at(0);
  return smallest(
    candidates.filter(hasBox).filter((text) => containsCentre(text.bbox, bbox) && 2 * area(text.bbox) >= area(bbox)),
  );
}

/**
 * @param {PageContents} contents
 * @param {TextItem | undefined} subject
 * @param {BBox | null} bbox
 * @returns {ItemLocation}
 */
function locate({ page, tableParts }, subject, bbox) {
  const location = { page: page.number, bbox };
  if (!subject) return location;
  if (isElement(subject)) return { ...location, elementIndex: page.elements.indexOf(subject) };
  const tableId = tableParts.find(({ cells }) => cells.includes(subject))?.table.id;
  return { ...location, tableId, row: subject.row, col: subject.col };
}

/**
 * Looks an item up in the current result: its table, its cell or element, and the other cells of its failing sums.
 * @param {Api.Result} result
 * @param {ReviewItem} item
 * @returns {{table?: Api.Table, subject?: TextItem, operands: Api.Cell[]}}
 */
export function resolveItem(result, { page, tableId, row, col, elementIndex, reasons }) {
  if (elementIndex != null) {
    return { subject: result.pages.find(({ number }) => number === page)?.elements[elementIndex], operands: [] };
  }
  const table = result.tables.find(({ id }) => id === tableId);
  const subject = table?.cells.find((cell) => cellCovers(cell, row, col));
  if (!table || !subject || !reasons.some(({ kind }) => kind === "sum")) return { table, subject, operands: [] };
  const sums = table.sums.filter((sum) => [sum.cell, ...sum.of].some((position) => cellCovers(subject, ...position)));
  const failing = sums.filter((sum) => !sum.holds);
  const shown = failing.length ? failing : sums.filter((sum) => cellCovers(subject, ...sum.cell));
  const positions = new Set(shown.flatMap((sum) => [sum.cell, ...sum.of].map(String)));
  const operands = table.cells.filter((cell) => cell !== subject && positions.has(`${cell.row},${cell.col}`));
  return { table, subject, operands };
}

/**
 * Returns the longest of a word's readings that occurs exactly once in the text.
 * @param {string} text
 * @param {string[]} readings
 */
export const doubtfulWord = (text, readings) =>
  readings
    .filter((reading) => reading && text.split(reading).length === 2)
    .sort((a, b) => b.length - a.length)
    .at(0);

/**
 * Returns each reading of a whole cell or element, the current one first. A doubt gives the readings of only one word.
 * @param {TextItem} subject
 * @param {Reason[]} reasons
 */
export function alternativeReadings(subject, reasons) {
  const text = subject.text ?? "";
  const others = reasons.flatMap(({ readings = [] }) => {
    const word = doubtfulWord(text, readings);
    return word ? readings.map((reading) => text.split(word).join(reading)) : [];
  });
  const secondReading = isElement(subject) ? null : subject.other_text;
  return [...new Set([text, secondReading, ...others])].filter((reading) => reading != null);
}
