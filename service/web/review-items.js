// Finds the items that the review screen asks about, and what can be corrected at each.

import { area, containsCentre, hasBox, overlaps, smallest } from "./boxes.js";
import { resultErrorMessage } from "./error-messages.js";
import { cellCovers, cellsAndElements, extractionProblems, groupByPage, isElement } from "./page-contents.js";

/** @import { BBox } from "./boxes.js" */
/** @import { PageContents, TextItem } from "./page-contents.js" */
/** @typedef {{kind: string, detail: string, readings?: string[], pointer?: string, code?: string}} Reason */
/**
 * @typedef {object} ItemLocation
 * @property {number} [page]
 * @property {BBox | null} [bbox]
 * @property {string | null} [tableId]
 * @property {number} [row]
 * @property {number} [col]
 * @property {number} [elementIndex]
 */
/** @typedef {ItemLocation & {key: string, reasons: Reason[], readings: string[]}} ReviewItem */

const LAST = Number.MAX_SAFE_INTEGER;

/**
 * Returns a result's review items, by page and from the top down. All the reasons at one location make one item.
 * @param {Api.Result} result
 */
export function findReviewItems(result) {
  const pages = groupByPage(result);
  /** @type {Map<string, ReviewItem>} */
  const items = new Map();
  /** @type {(location: ItemLocation, reason: Reason) => void} */
  const add = (location, reason) => {
    const key = itemKey(location, reason);
    const item = items.get(key) ?? { ...location, key, reasons: [], readings: [] };
    items.set(key, item);
    const restatesDoubt = (reason.code === "doubt" || reason.code === "disputed_cell") && item.reasons.length > 0;
    if (!restatesDoubt && !item.reasons.some(({ detail }) => detail === reason.detail)) item.reasons.push(reason);
  };
  for (const contents of pages.values()) {
    for (const { bbox, detail, reason } of contents.unread) {
      const kind = contents.page.error ? "page" : reason === "disputed" ? "disputed" : "unread";
      const overlapping = kind === "page" ? [] : locatedText(contents).filter((text) => overlaps(text.bbox, bbox));
      const disputed = overlapping.filter((text) => kind === "disputed" && text.check === "disputed");
      const subjects = disputed.length ? disputed : [overlapping.length === 1 ? overlapping[0] : undefined];
      for (const subject of subjects) add(locate(contents, subject, bbox), { kind, detail });
    }
    for (const doubt of contents.doubts) {
      add({ tableId: doubt.table_id, ...locate(contents, bestMatch(doubt.subjects, doubt.bbox), doubt.bbox) }, doubt);
    }
  }
  const doubtDetails = new Set(result.doubts.map(({ detail }) => detail));
  for (const problem of extractionProblems(result.extraction)) {
    if (problem.code === "doubt" && doubtDetails.has(problem.detail)) continue;
    const citation = problem.pointer == null ? undefined : result.extraction?.citations[problem.pointer];
    add(locateCitation(pages, citation), { ...problem, kind: "flag", detail: resultErrorMessage(problem) });
  }
  return [...items.values()].sort(compareItems);
}

/** @type {(a: ReviewItem, b: ReviewItem) => number} */
export const compareItems = (a, b) =>
  (a.page ?? LAST) - (b.page ?? LAST) || (a.bbox?.[1] ?? LAST) - (b.bbox?.[1] ?? LAST);

/**
 * @param {ItemLocation} location
 * @param {Reason} reason
 */
function itemKey({ page, bbox, tableId, row, col, elementIndex }, { pointer, code }) {
  if (row != null) return `${tableId} ${row} ${col}`;
  return elementIndex != null ? `${page} ${elementIndex}` : `${page} ${bbox} ${pointer} ${code}`;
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
 * @param {Map<number, PageContents>} pages
 * @param {Api.Region} [citation]
 * @returns {ItemLocation}
 */
function locateCitation(pages, citation) {
  const contents = citation && pages.get(citation.page);
  if (!contents) return {};
  const candidates = locatedText(contents).filter(({ bbox }) => containsCentre(bbox, citation.bbox));
  return locate(contents, bestMatch(candidates, citation.bbox), citation.bbox);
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
