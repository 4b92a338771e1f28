// Creates, finds and updates DOM elements. A string only ever becomes a text node, never markup.

import { count } from "./display-text.js";

/** @typedef {Node | string | false | null | undefined | Child[]} Child A child that is false or nullish is left out. */
/**
 * @typedef {{[Type in keyof HTMLElementEventMap as `on${Type}`]?: (event: HTMLElementEventMap[Type]) => unknown} &
 *   Record<string, unknown>} Attributes Names that start with "on" are listeners. False or nullish values are left out.
 */
/** @typedef {{label: string, tone: "success" | "warning" | "error" | "info" | "neutral"}} Badge */

export const STRIKETHROUGH = /~~(~?[^\s~](?:(?!~~).)*)(?<=\S)~~/gs;
const SCROLL_MARGIN_PIXELS = 16;
const ITEMS_PER_CLICK = 200;

/**
 * Returns the first element that matches a selector, and throws unless it is of the given class.
 * @template {Element} Found
 * @param {string} selector
 * @param {new () => Found} type
 * @param {ParentNode} root
 */
export function find(selector, type, root = document) {
  const node = root.querySelector(selector);
  if (!(node instanceof type)) throw new Error(`The page has no ${type.name} at ${selector}.`);
  return node;
}

/** @param {string} id */
export const byId = (id) => find(`#${id}`, HTMLElement);

/**
 * Returns the nearest element that matches a selector, from an event's target upwards.
 * @type {(target: EventTarget | null, selector: string) => Element | null}
 */
export const closest = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

/** @param {Node | null | undefined} node */
export function focusOn(node) {
  if (node instanceof HTMLElement) node.focus();
}

/**
 * Creates an HTML element.
 * @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: Attributes, ...children: Child[]) =>
 *   HTMLElementTagNameMap[Tag]}
 */
export const h = (tag, attributes, ...children) =>
  fill(setAttributes(document.createElement(tag), attributes), children);

/**
 * Creates an SVG element.
 * @type {<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes?: Attributes, ...children: Child[]) =>
 *   SVGElementTagNameMap[Tag]}
 */
export const svg = (tag, attributes, ...children) =>
  fill(setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

/** @type {(label: Child, onclick: () => unknown, attributes?: Attributes) => HTMLButtonElement} */
export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

/** @param {Badge} badge */
export const badge = ({ label, tone }) => h("span", { class: `badge ${tone}` }, label);

/** @param {string[][]} hints Each is a key and what it does. */
export const keyHints = (hints) => hints.map(([key, action]) => h("span", {}, h("kbd", {}, key), " ", action));

/** @param {(string | false | null)[]} names */
export const classNames = (...names) => [...new Set(names)].filter(Boolean).join(" ");

/**
 * Returns a document's text as children, with whatever is between `~~` struck out.
 * @param {string} text
 */
export const documentText = (text) =>
  text.split(STRIKETHROUGH).map((part, index) => (index % 2 ? h("del", {}, part) : part));

/**
 * Replaces an element's children, and returns the element.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  /** @param {Child} child */
  const append = (child) => {
    if (Array.isArray(child)) child.forEach(append);
    else if (child) parent.append(child);
  };
  parent.replaceChildren();
  append(children);
  return parent;
}

/**
 * Replaces an element's children only if they would look different, so that the focus and any selection survive.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fillIfChanged(parent, ...children) {
  const fresh = fill(/** @type {Element} */ (parent.cloneNode()), children);
  if (!fresh.isEqualNode(parent)) fill(parent, [...fresh.childNodes]);
}

/**
 * Replaces an element's children. If one of them had the focus, the new child at `focusIndex` gets it.
 * @param {Element} parent
 * @param {Child} children
 */
export function fillKeepingFocus(parent, children, focusIndex = 0) {
  const hadFocus = parent.contains(document.activeElement);
  fill(parent, children);
  if (hadFocus) focusOn(parent.children[focusIndex]);
}

/**
 * Makes `rows` the children of `list`. Rows that stay are not moved, or they would lose the focus.
 * @param {Element} list
 * @param {Element[]} rows
 */
export function syncChildren(list, rows) {
  const kept = new Set(rows);
  for (const row of [...list.children]) if (!kept.has(row)) row.remove();
  let next = list.firstChild;
  for (const row of rows) {
    if (row === next) next = row.nextSibling;
    else list.insertBefore(row, next);
  }
}

/**
 * @template {Element} Target
 * @param {Target} node
 * @param {Attributes} attributes
 */
function setAttributes(node, attributes = {}) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : String(value));
  }
  return node;
}

/**
 * Scrolls an element into view inside `container`, clear of a sticky table header, without scrolling the window.
 * @param {Element} node
 * @param {Element} container
 */
export function scrollWithin(node, container) {
  /** @type {(start: number, end: number, viewStart: number, viewEnd: number) => number} */
  const distance = (start, end, viewStart, viewEnd) => {
    const [before, after] = [start - SCROLL_MARGIN_PIXELS - viewStart, end + SCROLL_MARGIN_PIXELS - viewEnd];
    if (before < 0 !== after < 0) return 0;
    return Math.abs(before) < Math.abs(after) ? before : after;
  };
  const header = node.closest("tbody")?.previousSibling;
  const isSticky = header instanceof HTMLElement && getComputedStyle(header).position === "sticky";
  const covered = isSticky ? header.offsetHeight : 0;
  for (let parent = node.parentElement; parent && container.contains(parent); parent = parent.parentElement) {
    const [inner, outer] = [node.getBoundingClientRect(), parent.getBoundingClientRect()];
    parent.scrollBy(
      distance(inner.left, inner.right, outer.left, outer.right),
      distance(inner.top - covered, inner.bottom, outer.top, outer.bottom),
    );
  }
}

/**
 * Renders the first items into `parent`, and returns a button that renders more of them.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Element} render
 */
export function showMoreButton(parent, items, render) {
  const showMore = () => {
    const start = parent.childElementCount;
    parent.append(...items.slice(start, start + ITEMS_PER_CLICK).map((item, index) => render(item, start + index)));
    const remaining = items.length - parent.childElementCount;
    fill(more, `Show more (${count(remaining, "item")} left)`).hidden = !remaining;
  };
  const more = button("", showMore, { class: "plain jump" });
  showMore();
  return more;
}
