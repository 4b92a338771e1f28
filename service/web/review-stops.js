// The places in a result at which a review stops, and what can be changed at each.

import { area, holdsMiddle, meet } from "./boxes.js";
import { cause } from "./causes.js";
import { byPage, covers, faults } from "./contents.js";

/**
 * Down each page and through the document. A stop has its `notes`, as {kind, detail}, its `page` and `bbox` if it
 * has a place, and `tableId`, `row` and `col` if it is in a table, or the `index` of its passage.
 */
export function stopsOf(result) {
  const pages = byPage(result);
  const stops = new Map();
  const add = (place, note) => {
    const key = keyOf(place, note);
    if (!stops.has(key)) stops.set(key, { ...place, key, notes: [] });
    const { notes } = stops.get(key);
    const repeats = note.kind === "flag" && ["doubt", "disputed_cell"].includes(note.code) && notes.length;
    if (!repeats && !notes.some(({ detail }) => detail === note.detail)) notes.push(note);
  };
  for (const contents of pages.values()) {
    const { page } = contents;
    for (const { bbox, detail, reason } of contents.gaps) {
      const kind = page.error ? "page" : reason === "disputed" ? "disputed" : "unread";
      const met = kind === "page" ? [] : writingOf(contents).filter((item) => meet(item.bbox, bbox));
      const disputed = met.filter((item) => kind === "disputed" && item.check === "disputed");
      for (const item of disputed.length ? disputed : [onlyOne(met)])
        add(placeOf(contents, item, bbox), { kind, detail });
    }
    for (const note of contents.notes) {
      const place = placeOf(contents, nearest(note.about, note.bbox), note.bbox);
      add({ tableId: note.table_id, ...place }, { kind: "disputed", ...note });
    }
  }
  const doubts = new Set(result.doubts?.map(({ detail }) => detail));
  for (const flag of faults(result.extraction)) {
    if (flag.code === "doubt" && doubts.has(flag.detail)) continue;
    const note = { ...flag, kind: "flag", detail: cause(flag) };
    add(citedPlace(pages, result.extraction.citations?.[flag.pointer]), note);
  }
  return [...stops.values()].sort(inOrder);
}

const LAST = Number.MAX_SAFE_INTEGER;

export const inOrder = (a, b) => (a.page ?? LAST) - (b.page ?? LAST) || (a.bbox?.[1] ?? LAST) - (b.bbox?.[1] ?? LAST);

function keyOf({ page, bbox, tableId, row, col, index }, { pointer, code }) {
  if (row != null) return `${tableId} ${row} ${col}`;
  return index != null ? `${page} ${index}` : `${page} ${bbox} ${pointer} ${code}`;
}

const onlyOne = (items) => items.length === 1 && items[0];

/** A page's cells and passages, of those that have a place. */
const writingOf = ({ page, parts }) =>
  [...parts.flatMap(({ cells }) => cells), ...page.elements].filter(({ text, bbox }) => text != null && bbox);

/** Of several passages, the smallest that holds the place. If it spans them all, none is meant alone. */
function nearest(items, bbox) {
  if (items.length < 2) return items[0];
  const around = items.filter((item) => holdsMiddle(item.bbox, bbox) && 2 * area(item.bbox) >= area(bbox));
  return around.sort((a, b) => area(a.bbox) - area(b.bbox))[0];
}

function placeOf({ page, parts }, item, bbox) {
  const place = { page: page.number, bbox };
  if (!item) return place;
  if (item.kind) return { ...place, index: page.elements.indexOf(item) };
  const { table } = parts.find(({ cells }) => cells.includes(item));
  return { ...place, tableId: table.id, row: item.row, col: item.col };
}

function citedPlace(pages, cited) {
  const contents = pages.get(cited?.page);
  if (!contents) return {};
  const around = writingOf(contents).filter(({ bbox }) => holdsMiddle(bbox, cited.bbox));
  return placeOf(contents, nearest(around, cited.bbox), cited.bbox);
}

/** What a stop is about now: its `table`, its cell or passage as `item`, and the `terms` of its failing sums. */
export function subjectOf(result, { page, tableId, row, col, index, notes }) {
  if (index != null) return { item: result.pages.find(({ number }) => number === page).elements[index], terms: [] };
  const table = result.tables.find(({ id }) => id === tableId);
  const item = table?.cells.find((cell) => covers(cell, row, col));
  if (!item || !notes.some(({ kind }) => kind === "sum")) return { table, item, terms: [] };
  const sums = table.sums.filter((sum) => covers(item, ...sum.cell) || sum.of.some((at) => covers(item, ...at)));
  const own = sums.filter((sum) => covers(item, ...sum.cell));
  const failing = sums.filter((sum) => !sum.holds);
  const places = new Set((failing.length ? failing : own).flatMap((sum) => [sum.cell, ...sum.of].map(String)));
  return { table, item, terms: table.cells.filter((cell) => cell !== item && places.has(`${cell.row},${cell.col}`)) };
}

/** The one of a word's readings that the text has, if it has it only once. */
export const wordIn = (text, readings) =>
  readings.filter((reading) => reading && text.split(reading).length === 2).sort((a, b) => b.length - a.length)[0];

/** Each way in which the whole cell or passage was read, the present one first. A doubt has those of one word. */
export function readingsOf({ text, other_text }, notes) {
  const others = notes.flatMap(({ readings = [] }) => {
    const word = wordIn(text, readings);
    return word ? readings.map((reading) => text.split(word).join(reading)) : [];
  });
  return [...new Set([text, other_text, ...others])].filter((reading) => reading != null);
}
