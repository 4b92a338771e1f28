// Shows the row of tabs above the result panel.

import { button, fill, h } from "./dom.js";

/** @import { TabName } from "./page-contents.js" */

export class Tabs {
  #onChange;
  /** @type {Map<TabName, HTMLButtonElement>} */
  #buttons = new Map();
  #isUserChoice = false;
  /** @type {TabName} */
  selected = "tables";
  node = h("div", { role: "tablist", onkeydown: onArrowKey });

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * @param {[TabName, string][]} tabs Each has a name and a label.
   * @param {TabName} defaultTab It is selected unless the user has picked another.
   */
  setTabs(tabs, defaultTab) {
    this.#buttons = new Map(tabs.map(([name, label]) => [name, button(label, () => this.open(name), { role: "tab" })]));
    fill(this.node, [...this.#buttons.values()]);
    this.#markSelected(this.#isUserChoice && this.#buttons.has(this.selected) ? this.selected : defaultTab);
  }

  /**
   * Selects a tab, and has its contents drawn.
   * @param {TabName} name
   */
  open(name) {
    this.select(name);
    this.#onChange();
  }

  /**
   * Selects a tab without drawing its contents. It stays selected when the result changes.
   * @param {TabName} name
   */
  select(name) {
    this.#isUserChoice = true;
    this.#markSelected(name);
  }

  /** @param {TabName} selected */
  #markSelected(selected) {
    this.selected = selected;
    for (const [name, tab] of this.#buttons) {
      tab.ariaSelected = String(name === selected);
      tab.tabIndex = name === selected ? 0 : -1;
    }
  }
}

/** @param {KeyboardEvent} event */
function onArrowKey({ key, target }) {
  if (!(target instanceof Element)) return;
  const next = { ArrowLeft: target.previousSibling, ArrowRight: target.nextSibling }[key];
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}
