// Lets the user correct a cell or a text block in place.

import { fill, h } from "./dom.js";
import { errorMessage } from "./error-messages.js";

/** @typedef {(text: string) => Promise<void>} Save It saves the text and redraws the element, or throws. */
/** @typedef {{text: string, selectionStart: number, selectionEnd: number}} Draft */

/**
 * Makes Enter, F2 or a double click open an editor in `node`.
 * @param {HTMLElement} node
 * @param {string} text
 * @param {Save} save
 */
export function makeEditable(node, text, save) {
  /** @param {Event} event */
  const start = (event) => {
    if (node.querySelector(".editor")) return;
    event.preventDefault();
    openEditor(node, text, save);
  };
  node.addEventListener("dblclick", start);
  node.addEventListener("keydown", (event) => ["Enter", "F2"].includes(event.key) && !event.repeat && start(event));
}

/**
 * Returns what is typed in the focused editor and not yet sent, or null if no editor has the focus.
 * @returns {Draft | null}
 */
export function currentDraft() {
  const editor = document.activeElement;
  if (!(editor instanceof HTMLTextAreaElement && editor.matches(".editor:read-write"))) return null;
  return { text: editor.value, selectionStart: editor.selectionStart, selectionEnd: editor.selectionEnd };
}

/**
 * @param {HTMLElement} node
 * @param {Draft} draft
 */
export function restoreDraft(node, { text, selectionStart, selectionEnd }) {
  node.dispatchEvent(new MouseEvent("dblclick"));
  const editor = node.querySelector("textarea");
  if (!editor) return;
  editor.value = text;
  editor.setSelectionRange(selectionStart, selectionEnd);
}

/**
 * Opens the editor. As in a spreadsheet, leaving it saves a change. In a flagged cell or text block, Enter saves even
 * the same text, which confirms it.
 * @param {HTMLElement} node
 * @param {string} text
 * @param {Save} save
 */
function openEditor(node, text, save) {
  const originalChildren = [...node.childNodes];
  const editor = h("textarea", { class: "editor", rows: 1, dir: "auto", "aria-label": "Correction" }, text);
  const alert = h("small", { class: "notice error", role: "alert", hidden: true });
  const isChanged = () => editor.value !== editor.defaultValue;
  const hasLostFocus = () => editor.isConnected && document.activeElement !== editor;

  function close() {
    if (document.activeElement === editor) node.focus();
    fill(node, originalChildren);
  }

  async function commit() {
    if (editor.readOnly) return;
    editor.readOnly = true;
    try {
      await save(editor.value);
    } catch (error) {
      fill(alert, "Not saved. ", errorMessage(error)).hidden = false;
    }
    editor.readOnly = false;
  }

  // Chromium also blurs an element that is being removed, so this waits to see whether the editor is still there.
  editor.onblur = () => setTimeout(() => hasLostFocus() && (isChanged() ? commit() : close()));
  editor.onkeydown = (event) => {
    event.stopPropagation(); // Letters and arrows are also the page's shortcuts.
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (event.repeat) return;
    if (isChanged() || node.classList.contains("disputed")) commit();
    else close();
  };
  fill(node, editor, alert);
  editor.focus();
  editor.select();
}
