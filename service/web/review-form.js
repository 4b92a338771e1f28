// The question at one stop of a review: why it is in doubt, its readings, and what can be typed.

import { button, fill, h, written } from "./dom.js";
import { subjectOf, wordIn } from "./review-stops.js";
import { tableName } from "./words.js";

const TITLES = {
  page: "This page was not read",
  unread: "Unread writing",
  disputed: "Two readings differ",
  text: "An unsure reading",
  sum: "The figures do not add up",
  structure: "The layout may be otherwise",
  layout: "Check the whole page",
  flag: "A field to check",
};
const CONFIRMABLE = ["disputed", "text", "structure"]; // saving the same text settles these for good
const ROWS_SHOWN = 3; // below the header, where that is on another page

/** `onAnswer({text, cells, headerRows})` is given what to save. `onLook(page, bbox)` is told what is being typed. */
export function question(round, { onAnswer, onLook }) {
  const { stop, result } = round;
  const { table, item, terms } = subjectOf(result, stop);
  const has = (...kinds) => stop.notes.some(({ kind }) => kinds.includes(kind));
  const readings = item ? [...new Set([item.text, ...stop.readings])] : [];
  const boxes = new Map(
    [item, ...terms].filter(Boolean).map((each) => [each, textBox(each, each === item ? stop.notes : [])]),
  );
  const header = table && has("structure") && headerRows(table, stop.page);
  const isOfHeader = header && stop.notes.some(({ detail }) => detail.includes("header"));

  function answer(event) {
    event.preventDefault();
    const isConfirmed = (each) => each === item && has(...CONFIRMABLE) && !round.isChecked(stop);
    const typed = [...boxes].filter(([each, box]) => box.value !== box.defaultValue || isConfirmed(each));
    onAnswer({
      text: table ? null : typed[0]?.[1].value,
      cells: table ? typed.map(([{ row, col }, box]) => ({ row, col, text: box.value })) : [],
      headerRows: header ? header.input.valueAsNumber : null,
    });
  }
  const take = (text) => () => {
    boxes.get(item).value = text;
    form.requestSubmit();
  };
  const reading = (text, at) =>
    button([h("small", {}, at ? "The other reading" : "As it stands"), " ", shown(text)], take(text), {
      class: "reading",
      "data-choice": true,
    });
  const look = (each) => () => (terms.includes(each) ? onLook(each.page, each.bbox) : onLook(stop.page, stop.bbox));
  const entry = (each, label) => h("label", { onfocusin: look(each) }, label, boxes.get(each));

  const form = h(
    "form",
    { class: "question", onsubmit: answer, onkeydown: (event) => onKey(event, boxes.get(item)) },
    h("h3", {}, TITLES[stop.notes[0].kind] ?? "Check this"),
    h("p", { class: "quiet" }, whereabouts(stop, table, item), round.isChecked(stop) && " · checked"),
    stop.notes.map((note) => notice(note, result.extraction)),
    isOfHeader && header.node,
    readings.length > 1 && h("div", { class: "readings", onfocusin: look(item) }, readings.map(reading)),
    item && entry(item, readings.length > 1 ? "Or type what the page says" : "What the page says"),
    terms.length > 0 && h("h4", {}, "The other figures of this sum"),
    terms.length > 0 &&
      h(
        "div",
        { class: "terms" },
        terms.map((cell) => entry(cell, h("bdi", {}, cellName(table, cell)))),
      ),
    header && !isOfHeader && header.node,
    h("button", { class: "primary", "data-choice": !item && !header }, item || header ? "Confirm" : "I have seen it"),
  );
  return form;
}

const shown = (text) => h("bdi", {}, text ? written(text) : h("i", {}, "nothing"));

/** Typing replaces the word in doubt, or else a whole cell. It never wipes a passage for the sake of one word. */
function textBox({ text, kind }, notes) {
  const word = wordIn(
    text,
    notes.flatMap(({ readings = [] }) => readings),
  );
  const start = word ? text.indexOf(word) : kind && /\s/.test(text) ? text.length : 0;
  const end = word ? start + word.length : text.length;
  const onfocus = ({ target }) => target.value === text && target.setSelectionRange(start, end);
  return h("textarea", { rows: 1, dir: "auto", spellcheck: "false", "data-choice": true, onfocus }, text);
}

function notice({ kind, detail, pointer }, extraction) {
  const names = pointer ? pointer.split("/").slice(1) : [];
  const path = names.map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));
  const value = path.reduce((part, name) => part?.[name], extraction?.data);
  const said = value == null ? " (not given)" : typeof value === "object" ? "" : ` (${value})`;
  const tone = ["page", "unread"].includes(kind) ? "bad" : "doubt";
  return h("p", { class: `notice ${tone}` }, pointer && h("b", {}, path.join(" › "), said, ": "), written(detail));
}

const whereabouts = ({ page }, table, cell) =>
  [page ? `Page ${page}` : "The whole document", table && tableName(table.id), table && cell && cellName(table, cell)]
    .filter(Boolean)
    .join(" · ");

/** By its row's label and its column's heading. */
function cellName({ rows, header_rows }, { row, col }) {
  const label = rows[row].find((text, at) => at !== col && /\p{L}/u.test(text)) ?? `Row ${row + 1}`;
  const heading = row >= header_rows && rows.slice(0, header_rows).findLast((texts) => texts[col])?.[col];
  return heading ? `${label}, ${heading}` : label;
}

/** A count of the header's rows, over this page's part of the table as that count would have it. */
function headerRows({ rows, cells, header_rows }, number) {
  const here = new Set(cells.filter(({ page }) => page === number).map(({ row }) => row));
  const body = h("tbody");
  const draw = () => {
    const count = input.valueAsNumber || 0;
    const row = (texts, at) => texts.map((text) => h(at < count ? "th" : "td", { dir: "auto" }, written(text)));
    fill(
      body,
      rows.map((texts, at) => (at < count + ROWS_SHOWN || here.has(at)) && h("tr", {}, row(texts, at))),
    );
  };
  const limits = { min: 0, max: rows.length, required: true };
  const input = h("input", { type: "number", value: header_rows, ...limits, "data-choice": true, oninput: draw });
  input.onfocus = () => input.select();
  draw();
  const preview = h("div", { class: "preview" }, h("table", { "aria-label": "The table as it was read" }, body));
  return { input, node: [h("label", {}, "Header rows", input), preview] };
}

function onKey(event, typing) {
  const { key, target, currentTarget: form } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isText = target.matches("textarea");
  const way = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (key === "Enter" && isText && !event.shiftKey) {
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  } else if (way && !event.shiftKey && !target.matches("input") && !(isText && isInLines(target))) {
    event.preventDefault();
    const choices = [...form.querySelectorAll("[data-choice]")];
    choices[choices.indexOf(target) + way]?.focus();
  } else if (/^\S$/u.test(key) && target.matches(".reading")) typing.focus();
}

/** The arrow keys belong to the caret once it is in a text of several lines. */
const isInLines = (box) =>
  box.selectionEnd - box.selectionStart < box.value.length &&
  box.scrollHeight > 2 * parseFloat(getComputedStyle(box).lineHeight);
