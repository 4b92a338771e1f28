// Opens the dialog in which a reviewer moves the boundaries between a file's documents, and changes their kinds.

import { getResult, isStaleRevision, setDocuments } from "./corrections.js";
import { count, joinWithDots } from "./display-text.js";
import { documentAt, documentsOf, isUnsure, KIND_NAMES, keyValues } from "./documents.js";
import { areSameDocuments, DocumentsDraft } from "./documents-draft.js";
import { badge, button, fill, focusOn, h, keyHints, scrollWithin } from "./dom.js";
import { Modal } from "./modal.js";
import { ReviewPage } from "./review-page.js";

/** @import { TaggedResult } from "./corrections.js" */
/** @import { Kind } from "./documents.js" */
/** @import { DraftDocument } from "./documents-draft.js" */
/**
 * @typedef {object} EditorOptions
 * @property {Api.Job} job
 * @property {TaggedResult} result
 * @property {number} page It is the one to start at.
 * @property {(etag: string) => Promise<unknown>} onSaved
 */

const KEY_HINTS = [
  ["← →", "pages"],
  ["↑ ↓", "documents"],
  ["Alt S", "split"],
  ["Alt J", "join"],
  ["Alt K", "kind"],
  ["Alt N", "next unsure"],
  ["Ctrl Enter", "save"],
];

/** @param {EditorOptions} options */
export const openDocumentsEditor = (options) => void new DocumentsEditor(options);

class DocumentsEditor {
  #options;
  #etag;
  #draft;
  #modal;
  #page;
  #number = 0;
  #split = button("Split before this page", () => this.#change(() => this.#draft.splitBefore(this.#number)));
  #join = button("Join with previous", () => this.#change(() => this.#draft.joinWithPrevious(this.#number)));
  #nextUnsure = button("Next unsure", () => this.#goToUnsure());
  #undo = button("Undo", () => this.#change(() => this.#draft.undo()));
  #kind = h(
    "select",
    { "aria-label": "Kind" },
    Object.entries(KIND_NAMES).map(([value, name]) => h("option", { value }, name)),
  );
  #list = h("ol", { class: "draft-documents", "aria-label": "Documents", onkeydown: (event) => this.#onArrow(event) });
  #notes = h("div", { class: "document-notes", role: "status" });

  /** @param {EditorOptions} options */
  constructor(options) {
    const { job, result, page } = options;
    this.#options = options;
    this.#etag = result.etag;
    this.#draft = new DocumentsDraft(documentsOf(result, job.options.schema));
    this.#modal = new Modal(`Documents in ${job.file.name}`, "beside-page", () => this.#draft.isChanged);
    this.#page = new ReviewPage(job.id);
    this.#kind.onchange = () =>
      this.#change(() => this.#draft.setKind(this.#number, /** @type {Kind} */ (this.#kind.value)));
    this.#modal.node.addEventListener("keydown", (event) => this.#onShortcut(event));
    this.#modal.node.addEventListener("close", () => this.#modal.isKept || this.#page.images.close());
    const tools = h("div", { class: "table-tools" }, this.#kind, this.#split, this.#join, this.#undo, this.#nextUnsure);
    const right = h(
      "div",
      { class: "pane" },
      tools,
      this.#list,
      this.#notes,
      h("small", { class: "hints" }, keyHints(KEY_HINTS)),
    );
    this.#modal.open(
      h("div", { class: "panes" }, this.#page.node, right),
      button("Save", () => this.#modal.run(() => this.#save()), { class: "primary" }),
    );
    this.#render();
    this.#page.onTurn = (number) => this.#markPage(number);
    this.#page.setResult(result, page);
    this.#pageButton(page)?.scrollIntoView({ block: "center" });
    this.#focusPage();
  }

  /** @param {() => void} edit */
  #change(edit) {
    if (this.#modal.isBusy) return;
    edit();
    this.#modal.clearAlert();
    this.#render();
    this.#markPage(this.#number);
    if (document.activeElement !== this.#kind) this.#focusPage();
  }

  /** @param {DraftDocument} doc */
  #isUnsure = (doc) => {
    const saved = this.#draft.savedAs(doc);
    return Boolean(saved && isUnsure(saved));
  };

  #render() {
    const { documents, replaced, canUndo } = this.#draft;
    const unsure = documents.filter(this.#isUnsure).length;
    const reviewed = replaced.filter(({ extraction }) => extraction?.reviewed.length).length;
    /** @param {string} text */
    const warning = (text) => h("p", { class: "notice warning" }, text);
    const { scrollTop } = this.#list;
    fill(
      this.#list,
      documents.map((doc, index) => this.#row(doc, index)),
    ).scrollTop = scrollTop;
    fill(
      this.#notes,
      unsure > 0 && warning(`Saving confirms the pages and the kind of ${count(unsure, "unsure document")}.`),
      reviewed > 0 && warning(`Saving drops the values that a reviewer has set in ${count(reviewed, "document")}.`),
    );
    this.#nextUnsure.hidden = !unsure;
    this.#undo.ariaDisabled = String(!canUndo);
  }

  /**
   * @param {DraftDocument} doc
   * @param {number} index
   */
  #row(doc, index) {
    const saved = this.#draft.savedAs(doc);
    const pages = doc.pages.map((number) => {
      const attributes = { "data-page": number, "aria-label": `Page ${number}`, tabindex: -1 };
      return button(String(number), () => this.#goToPage(number), attributes);
    });
    return h(
      "li",
      {},
      h("b", {}, `${index + 1}. ${KIND_NAMES[doc.kind]}`),
      h("bdi", { class: "muted" }, saved && joinWithDots(...Object.values(keyValues(saved)))),
      saved
        ? this.#isUnsure(doc) && badge({ label: "Unsure", tone: "warning" })
        : badge({ label: "Changed", tone: "info" }),
      h("div", { class: "page-buttons" }, pages),
    );
  }

  /**
   * Marks the page in view in the list, and makes the tools act on it.
   * @param {number} number
   */
  #markPage(number) {
    const doc = documentAt(this.#draft.documents, number);
    const [previous, current] = [this.#pageButton(this.#number), this.#pageButton(number)];
    this.#number = number;
    previous?.removeAttribute("aria-current");
    previous?.setAttribute("tabindex", "-1");
    current?.setAttribute("aria-current", "page");
    current?.setAttribute("tabindex", "0");
    if (current) scrollWithin(current, this.#list);
    if (this.#list.contains(document.activeElement)) this.#focusPage();
    this.#kind.value = doc.kind;
    this.#split.ariaDisabled = String(doc.pages.indexOf(number) < 1);
    this.#join.ariaDisabled = String(doc === this.#draft.documents[0]);
  }

  /** @param {number} number */
  #pageButton = (number) => this.#list.querySelector(`[data-page="${number}"]`);

  #focusPage = () => focusOn(this.#pageButton(this.#number));

  /** @param {number} [number] */
  #goToPage(number) {
    if (number) this.#page.showRegion(number);
    this.#focusPage();
  }

  #goToUnsure() {
    const starts = this.#draft.documents.filter(this.#isUnsure).map(({ pages }) => pages[0]);
    this.#goToPage(starts.find((start) => start > this.#number) ?? starts[0]);
  }

  /** @param {KeyboardEvent} event */
  #onArrow(event) {
    const { documents } = this.#draft;
    const pages = documents.flatMap((doc) => doc.pages);
    const [at, index] = [pages.indexOf(this.#number), documents.indexOf(documentAt(documents, this.#number))];
    /** @type {Partial<Record<string, number>>} */
    const targets = {
      ArrowLeft: pages[at - 1],
      ArrowRight: pages[at + 1],
      ArrowUp: documents[index - 1]?.pages[0],
      ArrowDown: documents[index + 1]?.pages[0],
      Home: pages[0],
      End: pages.at(-1),
    };
    if (!(event.key in targets) || event.altKey) return;
    event.preventDefault();
    this.#goToPage(targets[event.key]);
  }

  /** @param {KeyboardEvent} event */
  #onShortcut(event) {
    const modifier = event.altKey ? "Alt" : event.ctrlKey || event.metaKey ? "Ctrl" : "";
    /** @type {Partial<Record<string, () => unknown>>} */
    const actions = {
      "Alt s": () => this.#split.click(),
      "Alt j": () => this.#join.click(),
      "Alt k": () => this.#kind.focus(),
      "Alt n": () => this.#goToUnsure(),
      "Ctrl z": () => this.#undo.click(),
      "Ctrl enter": () => this.#modal.run(() => this.#save()),
    };
    const action = actions[`${modifier} ${event.key.toLowerCase()}`];
    if (!action) return;
    event.preventDefault();
    action();
  }

  async #save() {
    const { job, result, onSaved } = this.#options;
    const etag = await setDocuments(job.id, this.#etag, this.#draft.documents).catch(async (error) => {
      if (!isStaleRevision(error)) throw error;
      const newest = await getResult(job.id);
      if (!areSameDocuments(newest.documents, result.documents)) throw error;
      this.#etag = newest.etag;
      throw new Error("Someone else has changed the job, but not its pages or kinds. Press Save again to go on.");
    });
    this.#modal.close();
    await onSaved(etag);
  }
}
