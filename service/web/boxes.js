// Boxes, as [x0, y0, x1, y1] in a page's own units.

export const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

export const holds = ([x0, y0, x1, y1], x, y) => x0 <= x && x <= x1 && y0 <= y && y <= y1;

export const holdsMiddle = (box, [x0, y0, x1, y1]) => holds(box, (x0 + x1) / 2, (y0 + y1) / 2);

/** The width and height of what two boxes share. */
const shared = (a, b) => [0, 1].map((n) => Math.max(0, Math.min(a[n + 2], b[n + 2]) - Math.max(a[n], b[n])));

export const sharedArea = (a, b) => shared(a, b).reduce((width, height) => width * height);

/** Whether they share more than an edge: half of the lower one's height, and as much across. */
export function meet(a, b) {
  const least = Math.min(a[3] - a[1], b[3] - b[1], a[2] - a[0], b[2] - b[0]) / 2;
  return shared(a, b).every((length) => length > least);
}
