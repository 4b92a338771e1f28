// A result, one page at a time: the image on one side, and what was read from it on the other.

import { Amending } from "./amending.js";
import { isUnfinished } from "./api.js";
import { byPage, doubts } from "./contents.js";
import { button, fill, h, reveal } from "./dom.js";
import { download } from "./downloads.js";
import { Images } from "./images.js";
import { Pager } from "./pager.js";
import { panel, tabsOf } from "./panel.js";
import { Pointing } from "./pointing.js";
import { Sheet } from "./sheet.js";
import { stepsOf } from "./steps.js";
import { requestButton, stepCard, stepper } from "./story.js";
import { Tabs } from "./tabs.js";

export class Viewer {
  #job = null;
  #result = null;
  #pages = new Map();
  #doubts = [];
  #doubt = -1;
  #steps = [];
  #step = 0; // one past the last step is the result
  #images;
  #sheet;
  #pointing;
  #pager = new Pager(
    (number) => this.#toPage(number),
    (way) => this.zoom(way),
  );
  #tabs = new Tabs(() => this.#drawPanel());
  #amending = new Amending((job, result) => this.#result && this.show(job, result));
  #stepper = h("div", { class: "steps", role: "group", "aria-label": "How this page was read" });
  #review = button("", () => this.review(1), { class: "review", "aria-keyshortcuts": "n" });
  #panel = h("div", { class: "panel", role: "tabpanel", "aria-label": "What was read", tabindex: -1 });
  #caption = h("p", { class: "caption", role: "status" });

  /** `onTurn(number)` is told of each page that is turned to. */
  constructor(jobId, number, onTurn) {
    Object.assign(this, { number, onTurn });
    this.#images = new Images(jobId);
    this.#sheet = new Sheet(this.#images, (...place) => this.#pointing.point(this.number, ...place));
    this.#pointing = new Pointing(this.#panel, this.#caption, {
      onLight: (target, scrolls) => this.#light(target, scrolls),
      onEdge: (way, from) => this.#tabs.chosen !== "fields" && this.turn(way) && this.#pointing.enter(way, from),
    });
    const left = h("div", { class: "pane" }, this.#pager.node, this.#sheet.node);
    const right = h(
      "div",
      { class: "pane" },
      h("div", { class: "bar" }, this.#tabs.node, this.#review),
      this.#panel,
      this.#caption,
    );
    const top = h("div", { class: "above" }, this.#stepper, this.#amending.node);
    this.node = h("div", { class: "viewer", hidden: true }, top, h("div", { class: "panes" }, left, right));
  }

  show(job, result) {
    const [{ scrollTop, scrollLeft }, resume] = [this.#panel, this.#pointing.bookmark()];
    [this.#job, this.#result, this.#pages] = [job, result, byPage(result)];
    [this.#doubts, this.#doubt] = [doubts(this.#pages, result.extraction), -1];
    if (!this.#pages.has(this.number)) this.number = result.pages[0].number;
    this.node.hidden = false;
    this.#pager.offer(result.pages);
    const best = result.extraction ? "fields" : result.tables.length || isUnfinished(job) ? "tables" : "text";
    this.#tabs.offer(tabsOf(result), best);
    this.#amending.show(job, result);
    this.#drawReview();
    this.#drawPage();
    this.#drawPanel();
    this.#panel.scrollTo(scrollLeft, scrollTop);
    resume();
  }

  close() {
    this.#result = null;
    this.#images.close();
  }

  /** Gives whether there was a page to turn to. */
  turn(way) {
    const number = this.#result && this.#pager.beside(way);
    if (number) this.#toPage(number);
    return Boolean(number);
  }

  zoom(way) {
    this.#sheet.zoom(way);
  }

  step(way) {
    const places = this.#steps.length + 1;
    if (this.#result) this.#toStep((this.#step + way + places) % places);
  }

  review(way) {
    const { length } = this.#doubts;
    if (!this.#result || !length) return;
    this.#doubt = (this.#doubt < 0 && way < 0 ? length - 1 : this.#doubt + way + length) % length;
    const { item, number = this.number, tab } = this.#doubts[this.#doubt];
    this.#tabs.keep(tab ?? (this.#tabs.chosen === "text" ? "text" : "tables"));
    this.#turnTo(number);
    this.#drawPanel();
    this.#drawReview();
    this.#pointing.find(item);
  }

  get #contents() {
    return this.#pages.get(this.number);
  }

  #toPage(number) {
    const hadStep = this.#steps[this.#step];
    this.#turnTo(number);
    if (this.#tabs.chosen !== "fields" || hadStep) this.#drawPanel(); // the fields are those of every page
  }

  #turnTo(number) {
    this.number = number;
    this.#drawPage();
    this.onTurn(number);
  }

  #toStep(at) {
    this.#step = at;
    this.#drawStep();
    reveal(this.#stepper.children[at], this.#stepper);
    this.#drawPanel();
  }

  /** A field may cite another page than the one in view. */
  #light(target, scrolls) {
    if (scrolls && target.page !== this.number && this.#pages.has(target.page)) {
      this.#panel.querySelector(".story")?.remove();
      this.#turnTo(target.page);
    }
    this.#sheet.light(target?.page === this.number && target.bbox, scrolls);
  }

  #drawPage() {
    this.#steps = stepsOf(this.#contents);
    this.#step = this.#steps.length;
    this.#pager.show(this.number);
    this.#sheet.light(null);
    this.#drawStep();
  }

  #drawStep() {
    const hadFocus = this.#stepper.contains(document.activeElement);
    fill(
      this.#stepper,
      stepper(this.#contents.page, this.#steps, this.#step, (at) => this.#toStep(at)),
    );
    if (hadFocus) this.#stepper.children[this.#step].focus();
    this.#sheet.show(this.#contents, this.#steps[this.#step]);
  }

  #drawReview() {
    const { length } = this.#doubts;
    const what = `${length} ${this.#result.review.approved_at ? "accepted" : "to review"}`;
    const place = this.#doubt < 0 ? what : `${this.#doubt + 1} of ${what}`;
    fill(this.#review, place, " ", h("kbd", { "aria-hidden": "true" }, "N")).hidden = !length;
  }

  #drawPanel() {
    const [hadFocus, step] = [this.#panel.contains(document.activeElement), this.#steps[this.#step]];
    const added = new Set(step?.items);
    const later = new Set(step?.items && this.#steps.slice(this.#step + 1).flatMap((each) => each.items ?? []));
    const link = (node, target) => {
      node.classList.toggle("is-added", added.has(target.item));
      node.classList.toggle("is-later", later.has(target.item) && !added.has(target.item));
      return this.#pointing.add(node, target);
    };
    const save = !isUnfinished(this.#job) && ((format, id) => download(this.#job, format, id));
    const [toPage, toText] = [(number) => this.#toPage(number), () => this.#tabs.pick("text")];
    const view = { link, save, toPage, toText, correct: this.#amending.correct };
    this.#pointing.clear();
    this.#sheet.showImage();
    fill(
      this.#panel,
      step && stepCard(step, (attempt) => this.#request(attempt)),
      panel(this.#tabs.chosen, this.#result, this.#pages, this.number, view),
    );
    this.#panel.scrollTo(0, 0);
    if (hadFocus) this.#panel.focus();
  }

  /** Pressing it puts the image that was sent in the page's place. */
  #request(attempt) {
    const image = h("img", { alt: "" });
    this.#images.url(this.number, attempt.index).then(
      (src) => (image.src = src),
      () => image.remove(),
    );
    const node = requestButton(attempt, image, () => {
      const isShown = node.ariaPressed !== "true";
      for (const each of node.parentElement.children) each.ariaPressed = String(isShown && each === node);
      this.#sheet.showImage(isShown ? attempt.index : null);
    });
    return node;
  }
}
