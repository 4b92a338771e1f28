// Starts the viewer's larger corrections: reshaping or marking a table, typing unread writing, and changing documents.

import { intersectionArea } from "./boxes.js";
import { addTable, addWriting, getResult, isStaleRevision } from "./corrections.js";
import { openDocumentsEditor } from "./documents-editor.js";
import { button, h } from "./dom.js";
import { Modal } from "./modal.js";
import { notifyError } from "./notifications.js";
import { PageView } from "./page-view.js";
import { pendingSaves, saveUnsentText, trackSave } from "./pending-saves.js";
import { openTableEditor } from "./table-editor.js";

/** @import { BBox } from "./boxes.js" */
/** @import { TaggedResult } from "./corrections.js" */
/** @import { ImageCache } from "./image-cache.js" */

export class PageEdits {
  #jobId;
  #images;
  #shownResult;
  #reload;

  /**
   * @param {string} jobId
   * @param {ImageCache} images
   * @param {() => TaggedResult | undefined} shownResult
   * @param {() => Promise<void>} reload It shows the newest result.
   */
  constructor(jobId, images, shownResult, reload) {
    this.#jobId = jobId;
    this.#images = images;
    this.#shownResult = shownResult;
    this.#reload = () => trackSave(reload());
  }

  /** @type {(page: number, what: {tableId: string} | {bbox: BBox}) => Promise<void>} */
  editTable = (page, what) =>
    this.#start("The table could not be opened", (result) =>
      openTableEditor({ jobId: this.#jobId, result, page, ...what, onSaved: this.#reload }),
    );

  /** @type {(job: Api.Job, page: number) => Promise<void>} */
  editDocuments = (job, page) =>
    this.#start("The documents could not be opened", (result) =>
      openDocumentsEditor({ job, result, page, onSaved: this.#reload }),
    );

  /**
   * Makes a table of the words in a box. If none were read there, the table is typed.
   * @param {Api.Page} page
   * @param {BBox} bbox
   */
  markTable(page, bbox) {
    const hasWords = page.elements.some((one) => (one.text || one.table_id) && intersectionArea(one.bbox, bbox) > 0);
    if (!hasWords) return this.editTable(page.number, { bbox });
    return this.#send("The table was not added", (etag) => addTable(this.#jobId, etag, { page: page.number, bbox }));
  }

  /** @type {(page: Api.Page, bbox: BBox) => Promise<void>} */
  markBlank = (page, bbox) =>
    this.#send("The region was not marked", (etag) => addWriting(this.#jobId, etag, page.number, bbox, ""));

  /** @type {(page: Api.Page, bbox: BBox) => Promise<void>} */
  typeWriting = (page, bbox) =>
    this.#start("The region could not be opened", ({ etag }) => this.#askForWriting(page, bbox, etag));

  /**
   * @param {Api.Page} page
   * @param {BBox} bbox
   * @param {string} shownEtag
   */
  #askForWriting(page, bbox, shownEtag) {
    let etag = shownEtag;
    const pageView = new PageView(this.#images);
    const box = h("textarea", { rows: 8, dir: "auto" });
    const modal = new Modal(`Type what was not read on page ${page.number}`, "beside-page", () => Boolean(box.value));
    const save = async () => {
      if (!box.value.trim()) throw new Error("Type the writing first.");
      try {
        await addWriting(this.#jobId, etag, page.number, bbox, box.value);
      } catch (error) {
        if (!isStaleRevision(error)) throw error;
        const newest = await getResult(this.#jobId);
        const { unread = [] } = newest.pages.find(({ number }) => number === page.number) ?? {};
        if (JSON.stringify(unread) !== JSON.stringify(page.unread)) throw error;
        etag = newest.etag;
        throw new Error("Someone else has changed the job, but not this region. Press Save again to go on.");
      }
      modal.close();
      await this.#reload();
    };
    box.onkeydown = ({ key, ctrlKey, metaKey }) => void (key === "Enter" && (ctrlKey || metaKey) && modal.run(save));
    const label = h("label", { class: "writing" }, "All the writing in the box", box);
    modal.open(
      h("div", { class: "panes" }, h("div", { class: "pane" }, pageView.node), h("div", { class: "pane" }, label)),
      button("Save", () => modal.run(save), { class: "primary" }),
    );
    pageView.show({ page, tableParts: [], doubts: [], unread: [] });
    pageView.zoomTo(bbox);
    box.focus();
  }

  /** @type {(failure: string, change: (etag: string) => Promise<string>) => Promise<void>} */
  #send = (failure, change) => this.#start(failure, ({ etag }) => trackSave(change(etag).finally(this.#reload)));

  /**
   * Acts on the result that is shown once all that was typed is saved.
   * @param {string} failure
   * @param {(result: TaggedResult) => unknown} act
   */
  async #start(failure, act) {
    saveUnsentText();
    await pendingSaves();
    const result = this.#shownResult();
    try {
      if (result && !document.querySelector(".modal[open]")) await act(result);
    } catch (error) {
      notifyError(failure, error);
    }
  }
}
