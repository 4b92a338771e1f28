// Edits one value of a schema's data: by typing it, by taking an alternative, or by pointing at words on the page.

import { button, fill, h } from "./dom.js";
import { fieldName, isContainer } from "./field-names.js";
import { alternativePlace, placeOf } from "./value-places.js";
import { shapeAt } from "./value-shapes.js";
import { roughNumber } from "./value-sums.js";

/** @import { ValueChanges } from "./corrections.js" */
/** @import { EditorContext } from "./value-editors.js" */
/** @import { Words } from "./value-places.js" */
/** @typedef {{value: unknown, label: string, place?: Api.Region}} Choice */

const MAX_OPTIONS_SHOWN = 8;
const READINGS = /(?:could|may)(?: also)? be ((?:-?\d[\d.-]*\d|-?\d)(?: or -?\d[\d.-]*?)*)\.(?: |$)/;

/** @type {WeakMap<EventTarget, ValueField>} */
const fields = new WeakMap();

/** @type {(input: EventTarget | null) => ValueField | undefined} */
export const fieldOf = (input) => (input ? fields.get(input) : undefined);

/**
 * Writes a value for typing over. Three decimals get a fourth, so that no locale reads them as thousands.
 * @param {unknown} value
 */
const textOf = (value) => (typeof value === "number" ? String(value).replace(/\.\d{3}$/, "$&0") : String(value ?? ""));

/**
 * Returns the readings of an ambiguous date or number, which only the message of a flag or a refusal has.
 * @param {string} detail
 */
const readingsIn = (detail) =>
  (detail.match(READINGS)?.[1].split(" or ") ?? []).map((text) => (Number.isNaN(Number(text)) ? text : Number(text)));

export class ValueField {
  #context;
  #value;
  #isConfirmed;
  /** @type {Api.Region | undefined} */
  #place;
  /** @type {Choice[]} */
  #choices = [];
  /** @type {Words | null} */
  #pointedAt = null;
  #buttons = h("div", { class: "choices" });
  #refusal = h("small", { class: "notice error", role: "alert", hidden: true });
  /** This is the pointer under which the value was last sent. */
  sentAs = "";
  input;
  node;

  /**
   * @param {EditorContext} context
   * @param {string} pointer
   * @param {unknown} value
   * @param {boolean} isNew Whether its row is not in the data, so that nothing is known of it.
   */
  constructor(context, pointer, value, isNew) {
    const extraction = isNew ? null : context.extraction;
    const flags = extraction?.flags.filter((flag) => flag.pointer === pointer) ?? [];
    this.#context = context;
    this.#value = value ?? null;
    this.#isConfirmed = !isNew && pointer === context.confirmed;
    const attributes = { rows: 1, dir: "auto", spellcheck: "false", "data-choice": true, "data-pointer": pointer };
    const label = fieldName(pointer, context.schema);
    this.input = h(
      "textarea",
      { ...attributes, "aria-label": label, class: flags.length > 0 && "flagged" },
      textOf(value),
    );
    this.node = h("div", { class: "value" }, this.input, this.#refusal, this.#buttons);
    fields.set(this.input, this);
    this.input.oninput = () => {
      this.#refusal.hidden = true;
      this.#markChoice();
    };
    this.input.onfocus = () => {
      this.#place ??= placeOf(extraction, pointer);
      this.input.select();
      this.#showPlace();
    };
    const { options } = shapeAt(context.schema, pointer, value);
    const others = (extraction?.alternatives?.[pointer] ?? []).filter((other) => !isContainer(other.value));
    const readings = flags.flatMap(({ code, detail }) => (code.startsWith("ambiguous") ? readingsIn(detail) : []));
    this.#offer([
      { value: this.#value, label: "As it is" },
      ...others.map((other) => ({ value: other.value, label: "Alternative", place: alternativePlace(other) })),
      ...readings.map((reading) => ({ value: reading, label: "Other reading", place: extraction?.citations[pointer] })),
      ...(options.length > MAX_OPTIONS_SHOWN ? [] : options).map((option) => ({ value: option, label: "Option" })),
      ...(pointer === context.alone ? [{ value: null, label: "Leave it" }] : []),
    ]);
  }

  get isEdited() {
    return this.input.value !== this.input.defaultValue || Boolean(this.#pointedPlace);
  }

  /** This is the value for a running sum. */
  get current() {
    return this.#choice ? this.#choice.value : roughNumber(this.input.value, this.#context.locale);
  }

  /**
   * Adds the value to a request, if it is changed or is the one to confirm.
   * @param {ValueChanges} changes
   * @param {string} pointer
   */
  collect(changes, pointer) {
    this.#refusal.hidden = true;
    this.sentAs = pointer;
    if (!this.isEdited && !this.#isConfirmed) return;
    const choice = this.#choice;
    const place = this.#pointedPlace ?? choice?.place;
    if (choice) changes.values[pointer] = choice.value;
    else changes.texts[pointer] = this.input.value;
    if (place && this.input.value.trim()) changes.places[pointer] = place;
  }

  /** @param {number} direction It is 1 for the next choice, and -1 for the one before. */
  cycle(direction) {
    const total = this.#choices.length;
    const index = this.#choice ? this.#choices.indexOf(this.#choice) + direction : Math.min(0, direction);
    if (total > 1) this.#choose(this.#choices[(index + total) % total]);
  }

  /** @param {Words} words */
  pointAt(words) {
    this.#pointedAt = words;
    this.#fill(words.text);
  }

  /**
   * Shows why the service refused the text. If the text has two readings, it offers both.
   * @param {string} message
   */
  refuse(message) {
    const place = this.#pointedPlace;
    this.#offer(readingsIn(message).map((value) => ({ value, label: "Reading", place })));
    fill(this.#refusal, message.replace("Send the one", "Choose the one")).hidden = false;
    this.input.focus();
  }

  get #choice() {
    return this.#choices.find(({ value }) => textOf(value) === this.input.value);
  }

  /** This is the place of the words that were pointed at, for as long as the text is a part of them. */
  get #pointedPlace() {
    const [words, text] = [this.#pointedAt, this.input.value.trim()];
    return text && words?.text.includes(text) ? { page: words.page, bbox: words.bbox } : undefined;
  }

  /** @param {Choice[]} choices */
  #offer(choices) {
    for (const choice of choices) {
      if (this.#choices.every(({ value }) => textOf(value) !== textOf(choice.value))) this.#choices.push(choice);
    }
    if (this.#choices.length < 2) return;
    const buttons = this.#choices.map((choice) => {
      const text = h("bdi", {}, textOf(choice.value) || h("i", {}, "empty"));
      return button([h("small", {}, choice.label), " ", text], () => this.#choose(choice), { tabindex: -1 });
    });
    fill(this.#buttons, buttons);
    this.#markChoice();
  }

  /** @param {Choice} choice */
  #choose(choice) {
    this.#pointedAt = null;
    this.#fill(textOf(choice.value));
  }

  /** @param {string} text */
  #fill(text) {
    this.input.value = text;
    this.input.focus();
    this.input.select();
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
    this.#showPlace();
  }

  #markChoice() {
    for (const [index, node] of [...this.#buttons.children].entries()) {
      node.ariaPressed = String(this.#choices[index] === this.#choice);
    }
  }

  #showPlace() {
    const place = this.#pointedPlace ?? this.#choice?.place ?? this.#place;
    this.#context.showRegion(place?.page, place?.bbox);
  }
}
