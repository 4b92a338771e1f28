// A row of tabs.

import { button, fill, h } from "./dom.js";

export class Tabs {
  #buttons = new Map();
  #isUsersChoice = false;
  chosen = null;
  node = h("div", { role: "tablist", onkeydown: (event) => this.#move(event) });

  constructor(onChange) {
    this.onChange = onChange;
  }

  /** `labels` by name. The `best` is shown, unless the user has picked another. */
  offer(labels, best) {
    this.#buttons = new Map(
      Object.entries(labels).map(([name, label]) => [name, button(label, () => this.pick(name), { role: "tab" })]),
    );
    fill(this.node, [...this.#buttons.values()]);
    this.#choose(this.#isUsersChoice && this.#buttons.has(this.chosen) ? this.chosen : best);
  }

  pick(name) {
    this.keep(name);
    this.onChange();
  }

  /** It stays chosen when the result changes. */
  keep(name) {
    this.#isUsersChoice = true;
    this.#choose(name);
  }

  #choose(name) {
    this.chosen = name;
    for (const [each, tab] of this.#buttons) {
      Object.assign(tab, { ariaSelected: String(each === name), tabIndex: each === name ? 0 : -1 });
    }
  }

  #move({ key, target }) {
    const next = { ArrowLeft: target.previousSibling, ArrowRight: target.nextSibling }[key];
    next?.focus();
    next?.click();
  }
}
