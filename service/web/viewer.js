// Shows a result one page at a time: the page's image on one side, and what was read from it on the other.

import { isUnfinished } from "./api.js";
import { CorrectionQueue } from "./correction-queue.js";
import { DocumentList } from "./document-list.js";
import { documentAt, documentsOf } from "./documents.js";
import { fill, h } from "./dom.js";
import { downloadResult } from "./downloads.js";
import { FlaggedButton } from "./flagged-button.js";
import { Highlighter } from "./highlighter.js";
import { openHistory } from "./history-dialog.js";
import { ImageCache } from "./image-cache.js";
import { contentsOf, flaggedItems, groupByPage } from "./page-contents.js";
import { PageEdits } from "./page-edits.js";
import { PageToolbar } from "./page-toolbar.js";
import { PageView } from "./page-view.js";
import { saveUnsentText } from "./pending-saves.js";
import { RecoveryView } from "./recovery-view.js";
import { availableTabs, tabContents } from "./result-panel.js";
import { Tabs } from "./tabs.js";
import { ViewerTools } from "./viewer-tools.js";

/** @import { TaggedResult } from "./corrections.js" */
/** @import { FileDocument } from "./documents.js" */
/** @import { Target } from "./highlighter.js" */
/** @import { FlaggedItem, PageContents } from "./page-contents.js" */
/** @import { PanelContext } from "./result-panel.js" */
/** @typedef {{page: number, document: number}} Start It is a page's number, or else a document's, from 1. */

export class Viewer {
  /** @type {{job: Api.Job, result: Api.Result} | null} It is null before the first result, and after closing. */
  #shown = null;
  /** @type {TaggedResult | undefined} This is the newest result. It is the one shown, unless the original is. */
  #newest;
  /** @type {Map<number, PageContents>} */
  #pages = new Map();
  /** @type {FileDocument[]} */
  #documents = [];
  #start;
  #onPageChange;
  #images;
  #highlighter;
  #corrections;
  #edits;
  #tools;
  #toolbar = new PageToolbar({
    goToPage: (number) => this.#goToPage(number),
    turnPage: (direction) => this.turnPage(direction),
    zoom: (levels) => this.pageView.zoom(levels),
  });
  #tabs = new Tabs(() => this.#renderPanel());
  #panel = h("div", { class: "panel", role: "tabpanel", "aria-label": "What was read", tabindex: -1 });
  documentList = new DocumentList(
    (doc) => this.#goToPage(doc.pages[0]),
    () => this.#editDocuments(),
  );
  flagged = new FlaggedButton((item) => this.#goToFlagged(item));
  pageView;
  recovery;
  pageNumber;
  node;

  /**
   * @param {string} jobId
   * @param {Start} start
   * @param {object} callbacks
   * @param {(pageNumber: number) => void} callbacks.onPageChange
   * @param {() => void} callbacks.onJobChange It is called when the viewer has corrected or approved the job.
   */
  constructor(jobId, start, { onPageChange, onJobChange }) {
    const caption = h("p", { class: "caption", role: "status" });
    const reload = () => this.#corrections.reload();
    this.pageNumber = start.page;
    this.#start = start;
    this.#onPageChange = onPageChange;
    this.#images = new ImageCache(jobId);
    this.#corrections = new CorrectionQueue(jobId, (job, result) => {
      if (this.#shown) this.show(job, result);
      onJobChange();
    });
    this.#edits = new PageEdits(jobId, this.#images, () => this.#newest, reload);
    this.#highlighter = new Highlighter(this.#panel, caption, {
      onHighlight: (target, shouldScroll) => this.#highlightOnPage(target, shouldScroll),
      onEdge: (direction, from) => {
        if (this.#tabs.selected !== "fields" && this.turnPage(direction))
          this.#highlighter.continueFrom(direction, from);
      },
    });
    this.pageView = new PageView(this.#images, (point, isClick) => {
      this.#highlighter.highlightAt(this.pageNumber, point, isClick);
    });
    this.recovery = new RecoveryView(this.#images, this.pageView, () => this.#renderPanel());
    this.#tools = new ViewerTools(this.pageView, {
      markTable: (bbox) => {
        this.#tabs.open("tables");
        this.#edits.markTable(contentsOf(this.#pages, this.pageNumber).page, bbox);
      },
      openHistory: () => openHistory(jobId, { onReverted: reload, onShowOriginal: (first) => this.#switchTo(first) }),
      leaveOriginal: () => this.#switchTo(this.#newest),
      approve: () => this.#corrections.approve(),
    });
    const tabBar = h("div", { class: "toolbar" }, this.#tabs.node, this.flagged.node);
    const left = h("div", { class: "pane" }, this.#toolbar.node, this.pageView.node);
    const right = h("div", { class: "pane" }, this.documentList.node, tabBar, this.#panel, caption);
    const header = h("div", { class: "viewer-header" }, this.recovery.node, this.#tools.buttons);
    const panes = h("div", { class: "panes" }, left, right);
    this.node = h("div", { class: "viewer", hidden: true }, header, this.#tools.banners, panes);
  }

  /**
   * @param {Api.Job} job
   * @param {TaggedResult} result
   */
  show(job, result) {
    const staysAtOriginal = this.#isOriginal && result.etag === this.#newest?.etag;
    if (staysAtOriginal) return;
    this.#newest = result;
    this.#corrections.setShown(job.file.name, result.etag);
    this.#render(job, result);
  }

  close() {
    saveUnsentText();
    this.#tools.stopMarking();
    this.#shown = null;
    this.#newest = undefined;
    this.#images.close();
  }

  /**
   * Goes to the previous (-1) or next (1) page, and returns whether there was one.
   * @param {number} direction
   */
  turnPage(direction) {
    const number = this.#shown && this.#toolbar.adjacentPage(direction);
    if (number) this.#goToPage(number);
    return Boolean(number);
  }

  get #document() {
    return documentAt(this.#documents, this.pageNumber);
  }

  get #isOriginal() {
    return Boolean(this.#shown) && this.#shown?.result !== this.#newest;
  }

  /** @param {Api.Result} [result] It is the newest result, or the one that was first read. */
  #switchTo(result) {
    if (this.#shown && result) this.#render(this.#shown.job, result);
  }

  #editDocuments() {
    if (this.#shown) this.#edits.editDocuments(this.#shown.job, this.pageNumber);
  }

  /** @param {FlaggedItem} flagged */
  #goToFlagged({ item, pageNumber, tab }) {
    this.#tabs.select(tab ?? (this.#tabs.selected === "text" ? "text" : "tables"));
    this.#setPage(pageNumber);
    this.#renderPanel();
    this.#highlighter.focusItem(item);
  }

  /** @param {number} number */
  #goToPage(number) {
    const [hadStep, previous] = [this.recovery.step, this.#document];
    this.#setPage(number);
    const keepsFields = this.#tabs.selected === "fields" && !hadStep && this.#document === previous;
    if (!keepsFields) this.#renderPanel();
  }

  /** @param {number} number It becomes the page in view, and the panel stays as it is. */
  #setPage(number) {
    this.pageNumber = number;
    this.#renderPage();
    this.#onPageChange(number);
  }

  /**
   * Highlights a target's box. It may change the page first, since a field can cite any page of its document.
   * @param {Target | null} target
   * @param {boolean} shouldScroll
   */
  #highlightOnPage(target, shouldScroll) {
    if (shouldScroll && target?.page && target.page !== this.pageNumber && this.#document.pages.includes(target.page)) {
      this.#panel.querySelector(".step-card")?.remove();
      this.#setPage(target.page);
    }
    this.pageView.highlight(target?.page === this.pageNumber ? target.bbox : null, shouldScroll);
  }

  /**
   * @param {Api.Job} job
   * @param {Api.Result} result
   */
  #render(job, result) {
    const { scrollTop, scrollLeft } = this.#panel;
    const restoreFocus = this.#highlighter.saveFocus();
    this.#shown = { job, result };
    this.#pages = groupByPage(result);
    this.#documents = documentsOf(result, job.options.schema);
    const firstPage = this.#documents[this.#start.document - 1]?.pages[0] ?? result.pages[0].number;
    if (!this.#pages.has(this.pageNumber)) this.pageNumber = firstPage;
    this.node.hidden = false;
    this.#toolbar.setPages(result.pages);
    const hasValues = this.#documents.some(({ extraction }) => extraction);
    const hasFlags = this.#documents.some(({ problems }) => problems.length);
    const defaultTab = hasValues ? "fields" : result.tables.length || isUnfinished(job) ? "tables" : "text";
    this.#tabs.setTabs(availableTabs(hasValues || hasFlags || result.fields.length > 0), defaultTab);
    this.#tools.show(job, result, this.#isOriginal);
    this.documentList.show(this.#documents, isUnfinished(job) || this.#isOriginal);
    this.flagged.setItems(flaggedItems(this.#pages, this.#documents), Boolean(result.review.approved_at));
    this.#renderPage();
    this.#renderPanel();
    this.#panel.scrollTo(scrollLeft, scrollTop);
    restoreFocus();
  }

  #renderPage() {
    this.#tools.stopMarking();
    this.#toolbar.setCurrent(this.pageNumber);
    this.documentList.setCurrent(this.#document);
    this.pageView.highlight(null);
    this.recovery.showPage(contentsOf(this.#pages, this.pageNumber));
  }

  #renderPanel() {
    if (!this.#shown) return;
    saveUnsentText();
    const { job, result } = this.#shown;
    const hadFocus = this.#panel.contains(document.activeElement);
    const isReadOnly = isUnfinished(job) || this.#isOriginal;
    const markItem = this.recovery.itemMarker();
    /** @type {PanelContext} */
    const context = {
      link: (node, target) => {
        markItem(node, target.item);
        return this.#highlighter.link(node, target);
      },
      goToPage: (number) => this.#goToPage(number),
      showTextTab: () => this.#tabs.open("text"),
      editDocuments: () => this.#editDocuments(),
      download: isReadOnly ? null : (format, tableId) => downloadResult(job, format, tableId),
      doc: this.#document,
      corrections: isReadOnly ? null : this.#corrections,
      edits: isReadOnly ? null : this.#edits,
    };
    this.#highlighter.clear();
    this.pageView.showImage();
    const contents = tabContents(this.#tabs.selected, result, this.#pages, this.pageNumber, context);
    fill(this.#panel, this.recovery.card(), contents).scrollTo(0, 0);
    if (hadFocus) this.#panel.focus();
  }
}
