// A page's attempts as steps: one for each round, with what it added.
//
// A round's `masked` boxes cover all that was read before it. So what a round added is what the next one has whited
// out, and the last one added the rest of the model's text.

import { area, meet, sharedArea } from "./boxes.js";
import { isReviewed } from "./contents.js";

const MOSTLY = 0.8; // of a passage's box: with less under masks, some of it was still to be read

/**
 * Each step has its `attempts` with their `index`, its `masked` boxes, the `areas` that it added, and the `items`
 * (cells and passages) that it was the first to read. The last two are null where the result does not tell.
 */
export function stepsOf({ page, parts }) {
  const steps = rounds(page.attempts);
  const isReadOnce = steps.every((step) => step.reading === 1);
  const written = [...parts.flatMap((part) => part.cells), ...page.elements].filter((item) => item.text && item.bbox);
  const isUnder = (masks) => (item) => masks.some((mask) => meet(mask, item.bbox));
  const isModels = (item) => !isReviewed(item) && (item.source === "model" || item.check === "corrected");
  for (const [at, step] of steps.entries()) {
    const fresh = written.filter((item) => !isUnder(step.masked)(item));
    if (steps[at + 1]?.reading === step.reading) {
      step.areas = steps[at + 1].masked;
      step.items = fresh.filter(isUnder(step.areas));
    } else if (isReadOnce) {
      const begun = written.filter((item) => item.kind && !fresh.includes(item) && share(item, step.masked) < MOSTLY);
      step.items = [...fresh, ...begun].filter(isModels);
      step.areas = step.items.map((item) => item.bbox);
    }
  }
  const read = new Set(steps.flatMap((step) => step.items ?? []));
  const items = written.filter((item) => !read.has(item) && !isModels(item) && !isReviewed(item));
  if (isReadOnce && items.length && steps.length && page.status !== "clean") {
    steps.push({ attempts: [], masked: [], reading: 1, items, areas: items.map((item) => item.bbox) });
  }
  return steps;
}

const share = (item, masks) => masks.reduce((sum, mask) => sum + sharedArea(mask, item.bbox), 0) / area(item.bbox);

/** A job that is retried reads the page again from round 0, and that is its next `reading`. */
function rounds(attempts) {
  const steps = [];
  for (const [index, attempt] of attempts.entries()) {
    const last = steps.at(-1);
    const startsOver = last && attempt.round === 0 && (last.round > 0 || !last.attempts.at(-1).error);
    if (startsOver || attempt.round !== last?.round) {
      const reading = (last?.reading ?? 1) + (startsOver ? 1 : 0);
      steps.push({ round: attempt.round, reading, masked: attempt.masked, attempts: [], areas: null, items: null });
    }
    steps.at(-1).attempts.push({ ...attempt, index });
  }
  return steps;
}
