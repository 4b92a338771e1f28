// Edits an object or a list of a schema's data. A list is a grid, in which lines are changed, added and removed.

import { count } from "./display-text.js";
import { button, closest, fill, focusOn, h, syncChildren } from "./dom.js";
import { fieldLabel, isContainer } from "./field-names.js";
import { ValueField } from "./value-field.js";
import { childPointer, shapeAt } from "./value-shapes.js";

/** @import { ValueChanges } from "./corrections.js" */
/** @import { ShowRegion } from "./review-page.js" */
/**
 * @typedef {object} EditorContext
 * @property {Api.Extraction | null} extraction
 * @property {string | null} locale
 * @property {unknown} schema
 * @property {ShowRegion} showRegion
 * @property {string} [confirmed] This pointer's value is saved even if it is not changed.
 * @property {string} [alone] This is the pointer of the form's only value.
 */
/** @typedef {ValueField | ObjectEditor | ListEditor} Editor */
/** @typedef {{editor: Editor, node: HTMLElement, value: unknown, index?: number, isAdded: boolean}} Row */

/**
 * @param {EditorContext} context
 * @param {string} pointer
 * @param {unknown} value
 * @param {boolean} isNew Whether it is in a row that is not in the data.
 * @returns {Editor}
 */
export function editorFor(context, pointer, value, isNew = false) {
  const { isList, keys } = shapeAt(context.schema, pointer, value);
  if (isList) return new ListEditor(context, pointer, value, isNew);
  if (keys.length || isContainer(value)) return new ObjectEditor(context, pointer, value, isNew);
  return new ValueField(context, pointer, value, isNew);
}

/** @type {(label: string, editor: Editor) => HTMLElement} */
export const labelled = (label, editor) =>
  h("div", { class: editor instanceof ValueField ? "named" : "group" }, h("span", {}, label), editor.node);

class ObjectEditor {
  #confirmedValue;
  /** @type {Map<string, Editor>} */
  editors = new Map();
  node = h("div", { class: "values" });

  /**
   * @param {EditorContext} context
   * @param {string} pointer
   * @param {unknown} value
   * @param {boolean} isNew
   */
  constructor(context, pointer, value, isNew) {
    this.#confirmedValue = !isNew && pointer === context.confirmed ? (value ?? null) : undefined;
    for (const key of shapeAt(context.schema, pointer, value).keys) {
      const at = childPointer(pointer, key);
      const editor = editorFor(context, at, isContainer(value) ? value[key] : undefined, isNew);
      this.editors.set(key, editor);
      this.node.append(labelled(fieldLabel(at, context.schema), editor));
    }
  }

  /** @returns {boolean} */
  get isEdited() {
    return [...this.editors.values()].some((editor) => editor.isEdited);
  }

  /** @returns {unknown} */
  get current() {
    return Object.fromEntries([...this.editors].map(([key, editor]) => [key, editor.current]));
  }

  /** @type {(changes: ValueChanges, pointer: string) => void} */
  collect(changes, pointer) {
    if (this.#confirmedValue !== undefined) changes.values[pointer] = this.#confirmedValue;
    for (const [key, editor] of this.editors) editor.collect(changes, childPointer(pointer, key));
  }
}

class ListEditor {
  #context;
  #pointer;
  #isConfirmed;
  #length;
  /** @type {string[]} These are the keys of a row. There are none unless each row is an object of single values. */
  #columns;
  /** @type {Row[]} These are the data's own rows, less the removed and with the added ones. */
  #ownRows;
  /** @type {Row[]} */
  #rows;
  #body = h("tbody");
  /** This input differs from its default once the lines do, so that leaving the form saves them. */
  #marker = h("input", { hidden: true });
  #addButton = button("Add a line", () => this.#add(this.#rows.length), { class: "plain", "data-choice": true });
  node;

  /**
   * @param {EditorContext} context
   * @param {string} pointer
   * @param {unknown} value
   * @param {boolean} isNew
   */
  constructor(context, pointer, value, isNew) {
    const { schema, extraction } = context;
    const values = Array.isArray(value) ? value : [];
    const first = childPointer(pointer, 0);
    const keys = shapeAt(schema, first, values.length ? values[0] : undefined).keys;
    const isFlat = keys.every((key) => !isContainer(shapeAt(schema, childPointer(first, key), values[0]?.[key]).blank));
    this.#context = context;
    this.#pointer = pointer;
    this.#isConfirmed = !isNew && pointer === context.confirmed;
    this.#length = values.length;
    this.#columns = isFlat ? [...new Set([...keys, ...values.filter(isContainer).flatMap(Object.keys)])] : [];
    this.#rows = this.#ownRows = values.map((row, index) => ({ ...this.#row(row, index, isNew), index }));
    const others = isNew ? [] : (extraction?.alternatives?.[pointer] ?? []).map((other) => other.value);
    const headings = this.#columns.map((key) => h("th", {}, fieldLabel(childPointer(first, key), schema)));
    this.node = h(
      "div",
      { class: "lines", "data-pointer": pointer, onkeydown: (event) => this.#onKeyDown(event) },
      others.filter(Array.isArray).map((rows) => this.#alternativeButton(rows)),
      h("table", {}, h("thead", {}, h("tr", {}, headings)), this.#body),
      this.#addButton,
      this.#marker,
    );
    fill(
      this.#body,
      this.#rows.map(({ node }) => node),
    );
  }

  /** @returns {boolean} */
  get isEdited() {
    return Boolean(this.#marker.value) || this.#rows.some(({ editor }) => editor.isEdited);
  }

  /** @returns {unknown} */
  get current() {
    return this.#rows.map(({ editor }) => editor.current);
  }

  /**
   * Adds the changes to a request. Setting a whole list confirms all its rows, so that is done only where it must be.
   * @param {ValueChanges} changes
   * @param {string} pointer
   */
  collect(changes, pointer) {
    const rows = this.#rows.filter(({ isAdded, editor }) => !isAdded || editor.isEdited);
    const isWhole = this.#isConfirmed || this.#rows !== this.#ownRows || rows.slice(0, -1).some((row) => row.isAdded);
    if (isWhole) changes.values[pointer] = rows.map(({ value }) => value);
    else {
      const kept = new Set(rows.map(({ index }) => index));
      for (let index = 0; index < this.#length; index++)
        if (!kept.has(index)) changes.remove.push(`${pointer}/${index}`);
      if (rows.at(-1)?.isAdded) changes.values[`${pointer}/-`] = rows.at(-1)?.value;
    }
    for (const [position, { editor, index }] of rows.entries()) {
      editor.collect(changes, childPointer(pointer, isWhole ? position : (index ?? this.#length)));
    }
  }

  /**
   * @param {unknown} value It is undefined for an added row.
   * @param {number} position
   * @param {boolean} isNew
   * @returns {Row}
   */
  #row(value, position, isNew) {
    const pointer = childPointer(this.#pointer, position);
    const blanks = Object.fromEntries(this.#columns.map((key) => [key, null]));
    const shown = this.#columns.length ? Object.assign(blanks, value) : value;
    const editor = editorFor(this.#context, pointer, shown, isNew);
    const isGrid = editor instanceof ObjectEditor && this.#columns.length > 0;
    const cells = isGrid ? [...editor.editors.values()] : [editor];
    const attributes = { class: "plain", tabindex: -1, "aria-label": "Remove the line", title: "Remove the line" };
    /** @type {HTMLElement} */
    const node = h(
      "tr",
      { class: isGrid && "line", "data-pointer": pointer },
      cells.map((cell) => h("td", {}, cell.node)),
      h(
        "td",
        {},
        button("×", () => this.#remove(node), attributes),
      ),
    );
    const isAdded = value === undefined;
    return { editor, node, value: isAdded ? shapeAt(this.#context.schema, pointer, shown).blank : value, isAdded };
  }

  /** @param {unknown[]} values */
  #alternativeButton(values) {
    const rows = values.map((value, position) => this.#row(value, position, true));
    const label = `Take the other reading, with ${count(values.length, "line")}`;
    const toggle = () => {
      this.#rows = this.#rows === rows ? this.#ownRows : rows;
      fill(node, this.#rows === rows ? "Go back to the lines as they were" : label);
      this.#showRows(0);
    };
    const node = button(label, toggle, { class: "other-lines", "data-choice": true });
    return node;
  }

  /** @param {number} position */
  #add(position) {
    this.#rows.splice(position, 0, this.#row(undefined, position, true));
    this.#showRows(position);
  }

  /** @param {Element} node */
  #remove(node) {
    const position = this.#rows.findIndex((row) => row.node === node);
    this.#rows.splice(position, 1);
    this.#showRows(Math.min(position, this.#rows.length - 1));
  }

  /** @param {number} focusPosition */
  #showRows(focusPosition) {
    const isSame = this.#rows.filter(({ index }) => index != null).length === this.#length;
    this.#marker.value = isSame && this.#rows === this.#ownRows ? "" : "other lines";
    syncChildren(
      this.#body,
      this.#rows.map(({ node }) => node),
    );
    focusOn(this.#rows[focusPosition]?.node.querySelector("[data-choice]") ?? this.#addButton);
    this.node.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    if (closest(event.target, ".lines") !== this.node) return;
    const position = this.#rows.findIndex(({ node }) => node === closest(event.target, "tr"));
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#add(position + 1 || this.#rows.length);
    else if (event.key === "Delete" && event.altKey && position >= 0) this.#remove(this.#rows[position].node);
    else return;
    event.preventDefault();
  }
}
