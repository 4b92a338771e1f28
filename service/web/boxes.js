// Measures bounding boxes, which are [x0, y0, x1, y1] in a page's own units.

/** @typedef {Api.Region["bbox"]} BBox */

/** @param {BBox} box */
export const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

/** @type {(box: BBox, x: number, y: number) => boolean} */
export const containsPoint = ([x0, y0, x1, y1], x, y) => x0 <= x && x <= x1 && y0 <= y && y <= y1;

/** @type {(outer: BBox, inner: BBox) => boolean} */
export const containsCentre = (outer, [x0, y0, x1, y1]) => containsPoint(outer, (x0 + x1) / 2, (y0 + y1) / 2);

/** @type {(a: BBox, b: BBox) => number[]} */
const intersectionSize = (a, b) =>
  [0, 1].map((axis) => Math.max(0, Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis])));

/** @type {(a: BBox, b: BBox) => number} */
export const intersectionArea = (a, b) => intersectionSize(a, b).reduce((width, height) => width * height);

/**
 * Returns whether two boxes share more than an edge: over half of their shortest side, both across and down.
 * @param {BBox} a
 * @param {BBox} b
 */
export function overlaps(a, b) {
  const minLength = Math.min(a[3] - a[1], b[3] - b[1], a[2] - a[0], b[2] - b[0]) / 2;
  return intersectionSize(a, b).every((length) => length > minLength);
}

/**
 * Returns the item with the smallest box, or undefined if there are no items.
 * @type {<Item extends {bbox: BBox}>(items: Item[]) => Item | undefined}
 */
export const smallest = (items) => items.toSorted((a, b) => area(a.bbox) - area(b.bbox))[0];

/**
 * @template {{bbox?: BBox | null}} Item
 * @param {Item} item
 * @returns {item is Item & {bbox: BBox}}
 */
export const hasBox = (item) => Boolean(item.bbox);
