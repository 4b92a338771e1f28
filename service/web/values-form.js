// Builds the form that sets a schema's values: one value, the terms of a sum, a list, or all of them.

import { ApiError } from "./api.js";
import { isEmptyChange, noChanges } from "./corrections.js";
import { closest, documentText, fill, h, keyHints } from "./dom.js";
import { fieldName, valueAt } from "./field-names.js";
import { arrowDirection, onFormKey, usesArrowKeys } from "./form-keys.js";
import { editorFor, labelled } from "./value-editors.js";
import { fieldOf, ValueField } from "./value-field.js";
import { childPointer, isWithin, parentPointer, shapeAt } from "./value-shapes.js";
import { runningSums, sumTerms } from "./value-sums.js";

/** @import { ValueChanges } from "./corrections.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { Card } from "./review-dialog.js" */
/** @import { ShowRegion } from "./review-page.js" */
/**
 * @typedef {object} Question
 * @property {string} pointer It is the value that is asked about, or empty for all of them.
 * @property {{code?: string, detail: string}[]} reasons They are its flags, which the answer ends.
 * @property {string} [within] It is what to show round the value, such as its list.
 */

const SUM = "does_not_add_up";
const REFUSAL = /^`(\/[^`]*)`(.*)/s;

/**
 * @param {{doc: FileDocument, locale: string | null, showRegion: ShowRegion}} source
 * @param {Question} question
 * @param {(changes: ValueChanges) => void} onAnswer
 * @returns {Card}
 */
export function valuesForm({ doc, locale, showRegion }, { pointer, reasons, within }, onAnswer) {
  const { extraction, schema } = doc;
  const data = extraction?.data;
  const value = valueAt(data, pointer);
  const sum = reasons.find(({ code }) => code === SUM);
  const isRow = Boolean(pointer) && Array.isArray(valueAt(data, parentPointer(pointer)));
  const pointers = sum ? sumTerms(pointer, sum.detail) : [within ?? (isRow ? parentPointer(pointer) : pointer)];
  // A schema would refuse what it has flagged, and a sum is not settled by confirming one term. These are dismissed.
  const breaksSchema =
    typeof schema !== "string" && (value === undefined || reasons.some(({ code }) => code === "invalid"));
  const isConfirmed = Boolean(pointer) && !breaksSchema && reasons.some(({ code }) => code !== SUM);
  const alone = pointers.length === 1 ? pointers[0] : undefined;
  const context = { extraction, locale, schema, showRegion, confirmed: isConfirmed ? pointer : undefined, alone };
  const editors = pointers.map((at) => ({ at, editor: editorFor(context, at, valueAt(data, at)) }));
  const isSingle = editors.length === 1 && editors[0].editor instanceof ValueField;
  const sums = h("div", { class: "sums", role: "status" });
  const submitButton = h("button", { class: "primary" });
  /** @type {ValueField | undefined} */
  let lastField;

  function collect() {
    const changes = noChanges();
    for (const { at, editor } of editors) editor.collect(changes, at);
    if (!isEmptyChange(changes) || !reasons.length) return changes;
    if (extraction?.status === "failed") {
      // One value gives it data, and the service then flags each that is still needed.
      const first = childPointer("", shapeAt(schema, "").keys[0] ?? "");
      return {
        ...changes,
        values: shapeAt(schema, "").isList ? { "": [] } : { [first]: shapeAt(schema, first).isList ? [] : null },
      };
    }
    const flags = doc.problems.filter((flag) => (flag.pointer ?? "") === pointer);
    const codes = new Set(
      flags.map(({ code }) => code).filter((code) => reasons.some((reason) => reason.code === code)),
    );
    return { ...changes, dismiss: [...codes].map((code) => ({ pointer, code })) };
  }

  function refresh() {
    const shown = editors.map(({ at, editor }) => ({ at, current: editor.current }));
    /** @param {string} term */
    const read = (term) => {
      const holder = shown.find(({ at }) => isWithin(term, at));
      return holder ? valueAt(holder.current, term.slice(holder.at.length)) : valueAt(data, term);
    };
    const lines = runningSums(pointers, read);
    fill(
      sums,
      lines.map(({ text, holds }) => h("p", { class: `notice ${holds ? "success" : "warning"}` }, text)),
    );
    const isSaved = !reasons.length || editors.some(({ editor }) => editor.isEdited);
    fill(submitButton, isSaved ? "Save" : sum ? "Accept: the page says so" : pointer ? "Confirm" : "Accept as it is");
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const [field, direction] = [fieldOf(event.target), arrowDirection(event)];
    const choosesAlternative = field && (event.altKey || (isSingle && !event.shiftKey && !usesArrowKeys(field.input)));
    if (!direction || !choosesAlternative) return onFormKey(event, form);
    event.preventDefault();
    field.cycle(direction);
  }

  /** @param {unknown} error */
  function showRefusal(error) {
    const [, at, rest] = (error instanceof ApiError && error.detail.match(REFUSAL)) || [];
    const field = [...form.querySelectorAll("textarea")].map(fieldOf).find((field) => at && field?.sentAs === at);
    field?.refuse(`${fieldName(at, schema)}${rest.replace(/ and not null\.$/, " and cannot be empty.")}`);
    return Boolean(field);
  }

  const form = h(
    "form",
    { class: isSingle ? "question single" : "question", oninput: refresh, onkeydown: onKeyDown },
    h("h3", {}, sum ? "The figures do not add up" : fieldName(pointer && (within ?? pointer), schema) || "All values"),
    doc.title && h("p", { class: "muted" }, doc.title),
    reasons.map(({ detail }) => h("p", { class: "notice warning" }, documentText(detail))),
    editors.map(({ at, editor }) => (editors.length > 1 ? labelled(fieldName(at, schema), editor) : editor.node)),
    h("div", { class: "outcome" }, sums, submitButton),
    h("small", {}, "Type a value as the page has it, or click its words on the page. The page's text stays as it is."),
  );
  form.append(formHints(isSingle, Boolean(form.querySelector(".lines"))));
  form.addEventListener("focusin", (event) => {
    lastField = fieldOf(event.target) ?? lastField;
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    onAnswer(collect());
  };
  refresh();
  const asked = pointer ? form.querySelector(`[data-pointer="${CSS.escape(pointer)}"]`) : null;
  const focus = closest(asked, "textarea") ?? asked?.querySelector("textarea") ?? undefined;
  return { node: form, focus, showRefusal, onPoint: (words) => lastField?.pointAt(words) };
}

/** @type {(isSingle: boolean, hasLines: boolean) => HTMLElement} */
function formHints(isSingle, hasLines) {
  const hints = [
    [isSingle ? "↑ ↓" : "Alt ↑ ↓", "take an alternative"],
    ...(hasLines
      ? [
          ["Ctrl Enter", "add a line"],
          ["Alt Delete", "remove the line"],
        ]
      : []),
  ];
  return h("small", { class: "hints" }, keyHints(hints));
}
