// Shows how a page was read: a button for each step of its recovery, and a card that describes the selected step.

import { count, formatList, formatPercent, OUTCOME_BADGES, STATUS_BADGES, strategyText } from "./display-text.js";
import { badge, button, h } from "./dom.js";
import { resultErrorMessage } from "./error-messages.js";
import { isElement, isPending, isUnreached } from "./page-contents.js";

/** @import { Badge } from "./dom.js" */
/** @import { TextItem } from "./page-contents.js" */
/** @import { IndexedAttempt, Step } from "./recovery-steps.js" */

/**
 * Returns a button for each step, and a last one for the result.
 * @param {Api.Page} page
 * @param {Step[]} steps
 * @param {number} selectedIndex
 * @param {(index: number) => void} onSelect
 */
export function stepButtons(page, steps, selectedIndex, onSelect) {
  const entries = steps.map((step) => ({ name: stepName(step), ...stepBadge(step) }));
  return [...entries, { name: "Result", ...pageBadge(page) }].map(({ name, label, tone }, index) =>
    button([h("b", {}, name), " ", h("small", {}, label)], () => onSelect(index), {
      class: `step ${tone}`,
      "aria-pressed": String(index === selectedIndex),
    }),
  );
}

/**
 * @param {Api.Page} page
 * @returns {Badge}
 */
function pageBadge(page) {
  if (isUnreached(page)) return { label: isPending(page) ? "Not read yet" : "Not read", tone: "neutral" };
  const { label, tone } = STATUS_BADGES[page.status];
  return { label: page.error ? label : `${label}, ${formatPercent(page.coverage)} read`, tone };
}

/** @param {Step} step */
function stepName({ attempts, round, run }) {
  if (!attempts.length) return "Last resort";
  return `${round ? `Retry ${round}` : "First pass"}${run > 1 ? ", again" : ""}`;
}

/**
 * @param {Step} step
 * @returns {Badge}
 */
function stepBadge({ attempts, addedItems }) {
  const last = attempts.at(-1);
  if (!last) return { label: addedItems?.some((item) => item.source === "ocr") ? "OCR" : "text layer", tone: "info" };
  if (attempts.some((attempt) => attempt.loop)) return OUTCOME_BADGES.loop;
  if (attempts.every((attempt) => attempt.outcome !== "complete")) return OUTCOME_BADGES[last.outcome];
  return { label: addedItems?.length ? `+ ${itemCounts(addedItems)[0]}` : "answered", tone: "info" };
}

/**
 * Returns such texts as "3 cells" and "1 text block", leaving out a count of 0.
 * @param {TextItem[]} items
 */
function itemCounts(items) {
  const elements = items.filter(isElement).length;
  const cells = items.length - elements;
  return [cells > 0 && count(cells, "cell"), elements > 0 && count(elements, "text block")].filter(Boolean);
}

/**
 * @param {Step} step
 * @param {(attempt: IndexedAttempt) => HTMLElement} renderThumbnail
 */
export function stepCard(step, renderThumbnail) {
  const { attempts } = step;
  const tokens = attempts.reduce((sum, attempt) => sum + attempt.output_tokens, 0);
  const seconds = attempts.reduce((sum, attempt) => sum + attempt.seconds, 0);
  const cost = `${count(attempts.length, "request")} · ${count(tokens, "token")} · ${seconds.toFixed(1)} s`;
  const errors = new Set(attempts.flatMap(({ error }) => (error ? [resultErrorMessage(error)] : [])));
  return h(
    "section",
    { class: "card step-card", "aria-label": stepName(step) },
    h("div", { class: "row" }, h("h3", {}, stepName(step)), attempts.length > 0 && h("small", {}, cost)),
    h("p", {}, inputDescription(step), " ", addedDescription(step)),
    attempts.map(loopNotice),
    [...errors].map((error) => h("p", { class: "notice error" }, error)),
    attempts.length > 0 && h("div", { class: "thumbnails" }, attempts.map(renderThumbnail)),
  );
}

/** @param {Step} step */
function inputDescription({ attempts, masked }) {
  if (!attempts.length) return "Whatever the model missed was taken from the PDF's text layer or from OCR.";
  const inputs = formatList([...new Set(attempts.map((attempt) => strategyText(attempt.strategy)))]);
  if (!masked.length) return `The model was sent ${inputs}.`;
  return `All that had been read was whited out, and the model was sent ${inputs}.`;
}

/** @param {Step} step */
function addedDescription({ attempts, addedItems }) {
  if (!addedItems) return null;
  if (!addedItems.length) return "It added no new cell or text block.";
  return h("mark", {}, `${attempts.length ? "It added" : "That completed"} ${formatList(itemCounts(addedItems))}.`);
}

/** @param {Api.Attempt} attempt */
function loopNotice({ loop, output_tokens }) {
  if (!loop) return null;
  return h(
    "div",
    { class: "notice error" },
    `The model began to repeat itself, and was stopped after ${count(output_tokens, "token")}.`,
    loop.unit && h("code", {}, `${loop.unit}… × ${loop.repeats}`),
  );
}

/**
 * @param {IndexedAttempt} attempt
 * @param {HTMLImageElement} image
 * @param {() => void} onclick
 */
export function thumbnailButton(attempt, image, onclick) {
  const [number, outcome] = [attempt.index + 1, OUTCOME_BADGES[attempt.outcome]];
  const caption = h("span", { class: "row" }, h("small", {}, `#${number}`), badge(outcome));
  const label = `Show the image of request ${number}, ${outcome.label}`;
  return button([image, caption], onclick, {
    class: "thumbnail",
    title: label,
    "aria-label": label,
    "aria-pressed": "false",
  });
}
