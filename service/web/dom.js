// Making and moving elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

/** `on…` attributes are listeners. Attributes and children that are null, undefined or false are left out. */
export const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

export const badge = ([label, tone]) => h("span", { class: `badge ${tone}` }, label);

export const STRUCK = /~~(~?[^\s~](?:(?!~~).)*)(?<=\S)~~/gs;

/** A document's text, with what stands between `~~` struck out. */
export const written = (text) => text.split(STRUCK).map((part, at) => (at % 2 ? h("del", {}, part) : part));

const isThere = (value) => value != null && value !== false;

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity).filter(isThere)) node.append(child);
  return node;
}

/** Leaves `node` alone if it would look the same, so that the focus and a selection stay. */
export function refill(node, ...children) {
  const fresh = fill(node.cloneNode(), children);
  return fresh.isEqualNode(node) ? node : fill(node, [...fresh.childNodes]);
}

/** Make `rows` the children of `list`. Those that stay are not moved, or the focus would be lost. */
export function arrange(list, rows) {
  const kept = new Set(rows);
  for (const row of [...list.children]) if (!kept.has(row)) row.remove();
  let next = list.firstChild;
  for (const row of rows) {
    if (row === next) next = row.nextSibling;
    else list.insertBefore(row, next);
  }
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isThere(value)) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

const MARGIN = 16; // pixels kept clear round what is brought into view

/** Scroll `node` into view inside `frame`, and leave the window where it is. */
export function reveal(node, frame) {
  const shift = (start, end, from, to) => {
    const [before, after] = [start - MARGIN - from, end + MARGIN - to];
    return before < 0 === after < 0 ? (Math.abs(before) < Math.abs(after) ? before : after) : 0;
  };
  const head = node.closest("tbody")?.previousSibling;
  const covered = head && getComputedStyle(head).position === "sticky" ? head.offsetHeight : 0;
  for (let box = node.parentElement; frame.contains(box); box = box.parentElement) {
    const [inner, outer] = [node.getBoundingClientRect(), box.getBoundingClientRect()];
    box.scrollBy(
      shift(inner.left, inner.right, outer.left, outer.right),
      shift(inner.top - covered, inner.bottom, outer.top, outer.bottom),
    );
  }
}
