// Shows the data that was extracted by a schema. Each value is linked to the place that it cites, and can be edited.

import { documentBadge, isDocumentFlag } from "./documents.js";
import { badge, button, classNames, focusOn, h, showMoreButton } from "./dom.js";
import { resultErrorMessage } from "./error-messages.js";
import { fieldLabel, fieldName, isContainer } from "./field-names.js";
import { openValueDialog } from "./value-dialog.js";
import { childPointer, isWithin, shapeAt } from "./value-shapes.js";

/** @import { Child } from "./dom.js" */
/** @import { PanelContext } from "./result-panel.js" */

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isFlatObject = (value) => isContainer(value) && !Array.isArray(value) && !Object.values(value).some(isContainer);

/** Rounds down, so that only a certain value shows 100%. */
const percent = (/** @type {number} */ chance) => `${Math.floor(chance * 100 + 1e-9)}%`;

/** @param {Api.Extraction["alternatives"][string][number]} other */
const alternativeText = ({ value, confidence }) =>
  !isContainer(value) && `It could be ${value ?? "blank"} (${percent(confidence)}).`;

/**
 * @param {Api.Extraction} extraction
 * @param {Api.Result} result
 * @param {PanelContext} context
 */
export function extractionSection(extraction, result, context) {
  const { doc } = context;
  const { status, data, error, flags, confidence = {}, alternatives = {}, reviewed = [] } = extraction;
  const citations = new Map(Object.entries(extraction.citations));
  /** @type {Map<string, string[]>} */
  const flagDetails = new Map();
  for (const flag of flags) {
    flagDetails.set(flag.pointer, [...(flagDetails.get(flag.pointer) ?? []), resultErrorMessage(flag)]);
  }

  /** @param {string} pointer */
  const isReviewed = (pointer) => reviewed.some((outer) => isWithin(pointer, outer));

  /** @param {string} pointer */
  const edit = async (pointer) => {
    if (!context.corrections) return;
    await openValueDialog(context.corrections.valuesTarget(doc.index), result, doc, pointer);
    focusOn(document.querySelector(pointer ? `.fields [data-pointer="${CSS.escape(pointer)}"]` : "#all-values"));
  };

  /** @type {(node: HTMLElement, pointer: string) => HTMLElement} */
  const editable = (node, pointer) => {
    node.ondblclick = () => edit(pointer);
    node.onkeydown = (event) => {
      if (!["Enter", "F2"].includes(event.key) || event.repeat) return;
      event.preventDefault();
      edit(pointer);
    };
    return node;
  };

  /** @param {string} pointer */
  const confidenceAt = (pointer) => {
    const chance = confidence[pointer];
    return chance != null && percent(chance);
  };

  /** @param {string} pointer */
  const renderConfidence = (pointer) => {
    const chance = confidenceAt(pointer);
    return chance && h("small", { class: "confidence", title: "The chance that this is right" }, chance);
  };

  /** @type {(tag: "p" | "td", value: unknown, pointer: string) => HTMLElement} */
  const renderScalar = (tag, value, pointer) => {
    const citation = citations.get(pointer);
    const classes = classNames(
      flagDetails.has(pointer) && "disputed",
      isReviewed(pointer) && "reviewed",
      typeof value === "number" && "number",
      value == null && "muted",
    );
    // A cell's confidence is drawn by the style sheet, so that it is not copied as part of a figure.
    const chance = tag === "td" && confidenceAt(pointer);
    const node = h(
      tag,
      { class: classes, dir: "auto", "data-confidence": chance, "data-pointer": pointer },
      String(value ?? "not given"),
    );
    const uncited = value == null ? "The document does not give this value." : "This value has no place on a page.";
    const details = flagDetails.get(pointer) ?? [citation ? `On page ${citation.page}.` : uncited];
    const caption = [
      isReviewed(pointer) && "Set or confirmed by a reviewer.",
      ...details,
      ...(alternatives[pointer] ?? []).map(alternativeText),
    ]
      .filter(Boolean)
      .join(" ");
    return context.link(editable(node, pointer), { ...citation, caption, key: `value ${pointer}` });
  };

  /** @type {(value: unknown, pointer: string) => Child} */
  const renderValue = (value, pointer) => {
    if (!isContainer(value)) return renderScalar("p", value, pointer);
    const { keys } = shapeAt(doc.schema, pointer, value);
    if (!keys.length && !Object.keys(value).length) {
      const node = h(
        "p",
        { class: classNames("muted", isReviewed(pointer) && "reviewed"), "data-pointer": pointer },
        "none",
      );
      return context.link(editable(node, pointer), { caption: "It has no lines.", key: `value ${pointer}` });
    }
    if (Array.isArray(value))
      return value.every(isFlatObject) ? renderTable(value, pointer) : renderList(value, pointer);
    const entries = keys.map((key) => {
      const [at, child] = [childPointer(pointer, key), Object.hasOwn(value, key) ? value[key] : null];
      const [label, shown, chance] = [fieldLabel(at, doc.schema), renderValue(child, at), renderConfidence(at)];
      if (!isContainer(child)) return h("div", { class: "pair" }, h("dt", {}, label), h("dd", {}, shown, chance));
      const name = h("dt", { class: classNames(flagDetails.has(at) && "flagged") }, label, chance);
      return h("div", { class: "branch" }, name, h("dd", {}, shown));
    });
    return h("dl", {}, entries);
  };

  /** @type {(items: unknown[], pointer: string) => Child} */
  const renderList = (items, pointer) => {
    const list = h("ol");
    const more = showMoreButton(list, items, (item, index) =>
      h("li", {}, renderValue(item, childPointer(pointer, index))),
    );
    return [list, more];
  };

  /** @type {(items: Record<string, unknown>[], pointer: string) => Child} */
  const renderTable = (items, pointer) => {
    const keys = [...new Set(items.flatMap(Object.keys))];
    const headings = keys.map((key) => h("th", {}, fieldLabel(childPointer(`${pointer}/0`, key), doc.schema)));
    const body = h("tbody");
    const more = showMoreButton(body, items, (item, index) => {
      const rowPointer = childPointer(pointer, index);
      const cells = keys.map((key) =>
        renderScalar("td", Object.hasOwn(item, key) ? item[key] : null, childPointer(rowPointer, key)),
      );
      return h("tr", { class: classNames(flagDetails.has(rowPointer) && "flagged") }, cells);
    });
    return [
      h(
        "table",
        { role: "grid", "aria-readonly": String(!context.corrections) },
        h("thead", {}, h("tr", {}, headings)),
        body,
      ),
      more,
    ];
  };

  const problems = doc.problems.filter((problem) => !isDocumentFlag(problem));
  const renderProblems = () =>
    problems.map((problem) => {
      const { pointer } = problem;
      const caption = resultErrorMessage(problem);
      const tone = problem === error ? "error" : "warning";
      const name = pointer && h("b", {}, fieldName(pointer, doc.schema), ": ");
      const node = h("p", { class: `notice ${tone}` }, name, caption);
      return context.link(editable(node, pointer ?? ""), {
        ...(pointer != null && citations.get(pointer)),
        item: problem,
        caption,
      });
    });

  const errorAddsToFlags = error && flags.length > 0 && !flags.some((flag) => error.detail.includes(flag.detail));
  const editLabel = [data == null ? "Type the values " : "All values ", h("kbd", { "aria-hidden": "true" }, "V")];
  const editButton =
    context.corrections && button(editLabel, () => edit(""), { id: "all-values", "aria-keyshortcuts": "v" });
  return h(
    "section",
    { class: "fields" },
    h(
      "div",
      { class: "row" },
      h("h3", {}, doc.title || "Fields of the whole document"),
      h("span", { class: "buttons" }, badge(documentBadge(doc)), editButton),
    ),
    status === "complete" &&
      result.review.needed &&
      !doc.title &&
      h("p", { class: "muted" }, "The data is complete. What needs review is elsewhere in the document."),
    errorAddsToFlags && h("p", {}, resultErrorMessage(error)),
    problems.length > 0 && h("div", { class: "notices" }, renderProblems()),
    data != null && renderValue(data, ""),
  );
}
