// Opens a value of the Fields tab for editing, beside its page.

import { isEmptyChange } from "./corrections.js";
import { h } from "./dom.js";
import { resultErrorMessage } from "./error-messages.js";
import { ReviewDialog } from "./review-dialog.js";
import { valuesForm } from "./values-form.js";

/** @import { ValueChanges } from "./corrections.js" */
/** @typedef {{jobId: string, fileName: string, save: (changes: ValueChanges) => Promise<void>}} ValuesTarget */

/**
 * Opens the dialog, and resolves once it is closed and its change is saved. A value in a list opens with its list.
 * @param {ValuesTarget} target
 * @param {Api.Result} result
 * @param {import("./documents.js").FileDocument} doc
 * @param {string} pointer It is empty for all the values.
 */
export function openValueDialog({ jobId, fileName, save }, result, doc, pointer) {
  const close = () => void dialog.close();
  const dialog = new ReviewDialog(h("small"), [["Enter", "save"]], close);
  addEventListener("hashchange", close, { signal: dialog.signal });
  const page = dialog.showDocument(jobId, fileName);
  page.setResult(result, doc.pages[0]);
  const flags = pointer ? (doc.extraction?.flags.filter((flag) => flag.pointer === pointer) ?? []) : [];
  const reasons = flags.map((flag) => ({ code: flag.code, detail: resultErrorMessage(flag) }));
  const within = pointer.match(/^(.*)\/\d+(\/[^/]*)?$/)?.[1];
  /** @param {ValueChanges} changes */
  const onAnswer = (changes) =>
    dialog.save(() => (isEmptyChange(changes) ? Promise.resolve() : save(changes)).then(close));
  const card = valuesForm(
    { doc, locale: result.locale, showRegion: page.showRegion },
    { pointer, reasons, within },
    onAnswer,
  );
  dialog.showCard(card, `${jobId} value ${doc.pages[0]} ${pointer}`);
  return dialog.closed;
}
