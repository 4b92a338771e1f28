// Groups a page's attempts into steps, one for each round, and works out what each step added.
//
// A round's `masked` boxes cover everything that was read before it. So what a round added is what the next round
// masked, and the last round added the rest of the model's text.

import { area, hasBox, intersectionArea, overlaps } from "./boxes.js";
import { cellsAndElements, isElement, isReviewed } from "./page-contents.js";

/** @import { BBox } from "./boxes.js" */
/** @import { PageContents, TextItem } from "./page-contents.js" */
/** @typedef {Api.Attempt & {index: number}} IndexedAttempt */
/**
 * @typedef {object} Step
 * @property {number} run It counts from 1. A job that is retried reads the page again from round 0, in its next run.
 * @property {number} round
 * @property {IndexedAttempt[]} attempts The last step has none if it is the fallback to the text layer or OCR.
 * @property {BBox[]} masked
 * @property {BBox[]} addedBoxes
 * @property {TextItem[] | null} addedItems They are what it read first. It is null if the result does not tell.
 */

const MIN_MASKED_SHARE = 0.8; // If less of an element's box was masked, some of it was still to be read.

/** @param {PageContents} contents */
export function recoverySteps(contents) {
  const steps = groupByRound(contents.page.attempts);
  const isSingleRun = steps.every((step) => step.run === 1);
  const items = cellsAndElements(contents)
    .filter(hasBox)
    .filter((item) => item.text);
  for (const [index, step] of steps.entries()) {
    const unmasked = items.filter((item) => !isMasked(item.bbox, step.masked));
    const next = steps.at(index + 1);
    if (next?.run === step.run) {
      step.addedBoxes = next.masked;
      step.addedItems = unmasked.filter((item) => isMasked(item.bbox, next.masked));
    } else if (isSingleRun) {
      const partlyMasked = items.filter(
        (item) => isElement(item) && !unmasked.includes(item) && maskedShare(item.bbox, step.masked) < MIN_MASKED_SHARE,
      );
      const added = [...unmasked, ...partlyMasked].filter(isFromModel);
      step.addedItems = added;
      step.addedBoxes = added.map((item) => item.bbox);
    }
  }
  const readByModel = new Set(steps.flatMap((step) => step.addedItems ?? []));
  const rest = items.filter((item) => !readByModel.has(item) && !isFromModel(item) && !isReviewed(item));
  if (isSingleRun && rest.length && steps.length && contents.page.status !== "clean") {
    const addedBoxes = rest.map((item) => item.bbox);
    steps.push({ run: 1, round: steps.length, attempts: [], masked: [], addedBoxes, addedItems: rest });
  }
  return steps;
}

/** @param {TextItem} item */
const isFromModel = (item) => !isReviewed(item) && (item.source === "model" || item.check === "corrected");

/** @type {(bbox: BBox, masks: BBox[]) => boolean} */
const isMasked = (bbox, masks) => masks.some((mask) => overlaps(mask, bbox));

/** @type {(bbox: BBox, masks: BBox[]) => number} */
const maskedShare = (bbox, masks) => masks.reduce((sum, mask) => sum + intersectionArea(mask, bbox), 0) / area(bbox);

/** @param {Api.Attempt[]} attempts */
function groupByRound(attempts) {
  /** @type {Step[]} */
  const steps = [];
  for (const [index, attempt] of attempts.entries()) {
    const { round, masked } = attempt;
    const last = steps.at(-1);
    const startsNewRun = last && round === 0 && (last.round > 0 || !attempts[index - 1].error);
    if (last?.round === round && !startsNewRun) last.attempts.push({ ...attempt, index });
    else {
      const run = (last?.run ?? 1) + (startsNewRun ? 1 : 0);
      steps.push({ run, round, masked, attempts: [{ ...attempt, index }], addedBoxes: [], addedItems: null });
    }
  }
  return steps;
}
